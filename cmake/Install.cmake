include(CMakePackageConfigHelpers)

set(package_dir "${BCRESOLVE_LIBDIR}/cmake/bcresolve")

install(TARGETS bcresolve EXPORT bcresolveTargets LIBRARY DESTINATION "${BCRESOLVE_LIBDIR}")
install(DIRECTORY include/bcresolve TYPE INCLUDE)
install(EXPORT bcresolveTargets NAMESPACE bcresolve:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/bcresolveConfig.cmake.in package/bcresolveConfig.cmake
  INSTALL_DESTINATION "${package_dir}")
# A program written against one release keeps working with every later one.
write_basic_package_version_file(package/bcresolveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
