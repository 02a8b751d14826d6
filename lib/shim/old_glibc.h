/* <dlfcn.h>, bound to the symbol versions that every glibc has. glibc 2.34 gave the same functions
 * new versions, which would keep a shim built there from loading on anything older. */
#pragma once

#include <dlfcn.h>

#if defined(__x86_64__)
#define OLDEST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define OLDEST_GLIBC "GLIBC_2.17"
#endif

#ifdef OLDEST_GLIBC
__asm__(".symver dladdr, dladdr@" OLDEST_GLIBC);
__asm__(".symver dlerror, dlerror@" OLDEST_GLIBC);
__asm__(".symver dlopen, dlopen@" OLDEST_GLIBC);
__asm__(".symver dlsym, dlsym@" OLDEST_GLIBC);
__asm__(".symver dlvsym, dlvsym@" OLDEST_GLIBC);
#endif
