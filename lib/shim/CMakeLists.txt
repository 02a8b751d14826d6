add_library(bcresolve-shim MODULE
  answer.c
  caller.c
  choice.c
  command_line.c
  folder_view.c
  gate.c
  hooks.c
  host_llvm.c
  listing.c
  log.c
  objects.c
  paths.c
  real.c
  redirect.c
  resolver.c
  translation.c
  version_text.c)
bcresolve_enable_warnings(bcresolve-shim)
target_include_directories(bcresolve-shim PRIVATE .. ../core "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(bcresolve-shim PRIVATE
  _GNU_SOURCE RESOLVER_NAME="$<TARGET_SONAME_FILE_NAME:bcresolve>")
# Otherwise libc's headers would rename or define the very functions that are hooked.
target_compile_options(bcresolve-shim PRIVATE -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS
  -D__NO_INLINE__ -fno-plt)
# libdl is the part of glibc that held dlopen before 2.34.
target_link_options(bcresolve-shim PRIVATE
  LINKER:--push-state,--no-as-needed,-l:libdl.so.2,--pop-state)
if(BCRESOLVE_SANITIZE)
  # It reads whole segments. The fuzzer checks it instead.
  set_source_files_properties(version_text.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
else()
  target_link_options(bcresolve-shim PRIVATE LINKER:-z,defs)
endif()
set_target_properties(bcresolve-shim PROPERTIES
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${BCRESOLVE_LIBDIR}")
add_dependencies(bcresolve-shim bcresolve)
install(TARGETS bcresolve-shim LIBRARY DESTINATION "${BCRESOLVE_LIBDIR}")
