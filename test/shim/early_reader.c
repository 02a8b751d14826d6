#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

__attribute__((constructor)) static void read_early(void) {
  struct stat status;
  if (fstat(open("/opt/rocm-5.4.0/amdgcn/bitcode/ocml.bc", O_RDONLY), &status) == 0)
    printf("%lld\n", (long long)status.st_size);
  else
    puts("not found");
}
