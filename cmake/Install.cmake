include(CMakePackageConfigHelpers)

set(package_dir "${BCRESOLVE_LIBDIR}/cmake/bcresolve")
set(BCRESOLVE_SOURCE_INSTALL_DIR "${CMAKE_INSTALL_DATADIR}/bcresolve/src")

install(DIRECTORY include/bcresolve TYPE INCLUDE)
if(BCRESOLVE_BUILD_TOOLS)
  install(TARGETS bcresolve EXPORT bcresolveTargets LIBRARY DESTINATION "${BCRESOLVE_LIBDIR}")
  install(EXPORT bcresolveTargets NAMESPACE bcresolve:: DESTINATION "${package_dir}")
endif()

# What the host's build compiles into bcresolve::llvm.
install(DIRECTORY lib/core/ DESTINATION "${BCRESOLVE_SOURCE_INSTALL_DIR}")
install(FILES cmake/LlvmLibrary.cmake DESTINATION "${package_dir}")

configure_package_config_file(cmake/bcresolveConfig.cmake.in package/bcresolveConfig.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS BCRESOLVE_BUILT_IN_DIR BCRESOLVE_SOURCE_INSTALL_DIR CMAKE_INSTALL_INCLUDEDIR)
# A program written against one release keeps working with every later one.
write_basic_package_version_file(package/bcresolveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")

bcresolve_install_built_in("")
include(cmake/Notices.cmake)
bcresolve_install_notices("${CMAKE_INSTALL_DATADIR}/doc/bcresolve")

if(NOT BCRESOLVE_BUILD_TOOLS)
  return()
endif()

# Relative to the file itself, so that the tree can be moved.
file(RELATIVE_PATH pkgconfig_to_prefix "/${BCRESOLVE_LIBDIR}/pkgconfig" "/")
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix "${pkgconfig_to_prefix}")
file(RELATIVE_PATH include_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/bcresolve.pc.in bcresolve.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/bcresolve.pc" DESTINATION "${BCRESOLVE_LIBDIR}/pkgconfig")

install(FILES docs/man/bcresolve.1 docs/man/bcresolve-ls.1
  DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
# bash-completion loads a file by the command's name.
foreach(command bcresolve bcresolve-ls)
  install(FILES tools/completion/bcresolve.bash RENAME ${command}
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endforeach()
# Debian's zsh looks in site-functions under /usr/local, but in vendor-completions under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES tools/completion/bcresolve.zsh RENAME _bcresolve
    DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(lib/python)
  include(cmake/DebianPackage.cmake)
endif()
