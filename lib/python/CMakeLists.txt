# The native half of the wheel: the target bcresolve-wheel-files and the install component "wheel".

# The worker with LLVM inside it, since pip cannot install libLLVM.
set(static_worker bcresolve-worker)
if(LLVM_LINK_LLVM_DYLIB)
  set(static_worker bcresolve-static-worker)
  add_executable(${static_worker} EXCLUDE_FROM_ALL)
  bcresolve_enable_warnings(${static_worker})
  bcresolve_link_static_worker(${static_worker})
endif()

add_custom_target(bcresolve-wheel-files)
add_dependencies(bcresolve-wheel-files
  bcresolve-program bcresolve-ls-program ${static_worker})

set(prefix bcresolve/_prefix)
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS bcresolve-program bcresolve-ls-program
  DESTINATION "${prefix}/${BCRESOLVE_BINDIR}" ${in_wheel})
install(TARGETS bcresolve-shim DESTINATION "${prefix}/${BCRESOLVE_LIBDIR}" ${in_wheel})
install(TARGETS bcresolve-launcher DESTINATION "${prefix}/${BCRESOLVE_CHILD_DIR}" ${in_wheel})
# A wheel cannot hold symbolic links.
install(PROGRAMS $<TARGET_FILE:bcresolve> RENAME $<TARGET_SONAME_FILE_NAME:bcresolve>
  DESTINATION "${prefix}/${BCRESOLVE_LIBDIR}" ${in_wheel})
install(PROGRAMS $<TARGET_FILE:${static_worker}> RENAME bcresolve-worker
  DESTINATION "${prefix}/${BCRESOLVE_CHILD_DIR}" ${in_wheel})
if(BCRESOLVE_SOURCE)
  set(static_source bcresolve-source)
  if(LLVM_LINK_LLVM_DYLIB)
    set(static_source bcresolve-static-source)
    add_executable(${static_source} EXCLUDE_FROM_ALL)
    bcresolve_link_static_source(${static_source})
  endif()
  add_dependencies(bcresolve-wheel-files ${static_source})
  install(PROGRAMS $<TARGET_FILE:${static_source}> RENAME bcresolve-source
    DESTINATION "${prefix}/${BCRESOLVE_CHILD_DIR}" ${in_wheel})
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${BCRESOLVE_CHILD_DIR}/include"
    DESTINATION "${prefix}/${BCRESOLVE_CHILD_DIR}" ${in_wheel})
  set(source_program "${BCRESOLVE_CHILD_DIR}/bcresolve-source")
endif()
# CMake strips only what it installs as a target.
install(CODE "
  if(CMAKE_INSTALL_DO_STRIP)
    execute_process(COMMAND \"${CMAKE_STRIP}\"
      \"${BCRESOLVE_LIBDIR}/$<TARGET_SONAME_FILE_NAME:bcresolve>\"
      \"${BCRESOLVE_CHILD_DIR}/bcresolve-worker\" ${source_program}
      WORKING_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${prefix}\"
      COMMAND_ERROR_IS_FATAL ANY)
  endif()" ${in_wheel})
bcresolve_install_built_in("${prefix}/" ${in_wheel})
bcresolve_install_notices("${prefix}/share/doc/bcresolve" ${in_wheel})
