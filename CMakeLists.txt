cmake_minimum_required(VERSION 3.25)
project(bcresolve VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Finds, links and verifies AMD's ROCm device libraries")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BCRESOLVE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/LlvmLibrary.cmake)

add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Install.cmake)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(test)
endif()
