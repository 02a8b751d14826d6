# For BCRESOLVE_SANITIZE, with clang. The vptr check needs RTTI, which much of the code is without.
set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
add_compile_options(${sanitizer_flags} -gline-tables-only)
add_link_options(${sanitizer_flags})
# A program must export the runtime to the libraries that it loads.
list(REMOVE_ITEM BCRESOLVE_LEAN_LINK_OPTIONS LINKER:--exclude-libs,ALL)

# Built into each program, because tests clear the environment. Reports go to files, where they are
# seen even if the test expected its program to fail. LLVM's headers poison memory that its
# libraries, which are not instrumented, then use.
set(options_source "${PROJECT_BINARY_DIR}/sanitizer_options.cpp")
file(CONFIGURE OUTPUT "${options_source}" CONTENT [[
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:log_path='@PROJECT_BINARY_DIR@/sanitizer-report'";
}
extern "C" const char *__ubsan_default_options() {
  return "log_path='@PROJECT_BINARY_DIR@/sanitizer-report'";
}
]] @ONLY)
add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${options_source}>")
