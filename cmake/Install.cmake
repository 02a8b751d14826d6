include(CMakePackageConfigHelpers)

set(package_dir "${BCRESOLVE_LIBDIR}/cmake/bcresolve")
set(BCRESOLVE_SOURCE_INSTALL_DIR "${CMAKE_INSTALL_DATADIR}/bcresolve/src")

install(DIRECTORY include/bcresolve TYPE INCLUDE)
if(BCRESOLVE_BUILD_TOOLS)
  install(TARGETS bcresolve EXPORT bcresolveTargets LIBRARY DESTINATION "${BCRESOLVE_LIBDIR}")
  install(EXPORT bcresolveTargets NAMESPACE bcresolve:: DESTINATION "${package_dir}")
endif()

# What the host's build compiles into bcresolve::llvm.
install(DIRECTORY lib/support lib/target lib/search lib/plan lib/link lib/jit
  DESTINATION "${BCRESOLVE_SOURCE_INSTALL_DIR}")
install(FILES cmake/LlvmLibrary.cmake DESTINATION "${package_dir}")

configure_package_config_file(cmake/bcresolveConfig.cmake.in package/bcresolveConfig.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS BCRESOLVE_SOURCE_INSTALL_DIR CMAKE_INSTALL_INCLUDEDIR)
# A program written against one release keeps working with every later one.
write_basic_package_version_file(package/bcresolveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
