# `cpack` in the build folder makes the .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION
  "A C library, two commands and a preload shim that give a JIT compiler the
ROCm bitcode libraries that suit its GPU and its LLVM.")
# Debian requires the field. It is for whoever publishes the package to fill in.
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "unspecified" CACHE STRING "The .deb's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Not a dependency: the libraries may as well come from /opt/rocm, conda or a wheel.
if(NOT BCRESOLVE_BUILT_IN)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS rocm-device-libs)
endif()
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# Where Debian's tools look for a package's licence.
install(FILES cmake/debian-copyright RENAME copyright
  DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/bcresolve")
include(CPack)
