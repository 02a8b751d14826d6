/* probe-hip LIBRARY [FILE KERNEL]: prints HIP's GPUs, or has it load a kernel. In C, as the
 * launcher is. */
#include "hip_runtime.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static char buffer[1 << 20];
  struct hip_runtime hip;
  if (!hip_runtime_load(&hip, argv[1], buffer, sizeof buffer))
    return puts(buffer), 2;
  int count = 0;
  hip.hipGetDeviceCount(&count);
  for (int device = 0; argc == 2 && device < count; ++device)
    if (hip.hipGetDeviceProperties(buffer, device) == HIP_SUCCESS)
      puts(buffer + hip.target_id_offset);
  FILE *file = argc == 4 ? fopen(argv[2], "rb") : NULL;
  if (file && fread(buffer, 1, sizeof buffer, file) > 0) {
    void *module = NULL, *kernel = NULL;
    const bool loads = hip.hipModuleLoadData(&module, buffer) == HIP_SUCCESS &&
                       hip.hipModuleGetFunction(&kernel, module, argv[3]) == HIP_SUCCESS;
    puts(loads ? "loaded" : "refused");
  }
  fflush(stdout);
  /* HIP's exit handlers can crash. */
  _Exit(0);
}
