/* Has HIP load a code object and find a kernel in it:  load FILE KERNEL */
#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier): HIP's headers ask for it. */
#include <hip/hip_runtime_api.h>

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: load FILE KERNEL\n", stderr);
    return 2;
  }
  hipModule_t module = NULL;
  hipFunction_t kernel = NULL;
  /* With no GPU, HIP 5.2 would crash in hipModuleLoad. */
  int gpus = 0;
  hipError_t status = hipGetDeviceCount(&gpus);
  if (status == hipSuccess)
    status = hipModuleLoad(&module, argv[1]);
  if (status == hipSuccess)
    status = hipModuleGetFunction(&kernel, module, argv[2]);
  if (status != hipSuccess) {
    fprintf(stderr, "error: %s\n", hipGetErrorName(status));
    return 1;
  }
  printf("HIP loaded %s and found the kernel %s\n", argv[1], argv[2]);
  return 0;
}
