cmake_minimum_required(VERSION 3.25)
file(STRINGS include/bcresolve/version.h version_line REGEX "define BCRESOLVE_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(bcresolve VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Finds, links and verifies AMD's ROCm device libraries")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/FindHostLlvm.cmake)

set(build_all_by_default OFF)
if(PROJECT_IS_TOP_LEVEL AND (LLVM_VERSION_MAJOR EQUAL 22 OR
   (LLVM_VERSION_MAJOR EQUAL 23 AND EXISTS "${LLVM_LIBRARY_DIR}/cmake/lld")))
  set(build_all_by_default ON)
elseif(PROJECT_IS_TOP_LEVEL)
  message(WARNING "With LLVM ${LLVM_VERSION_MAJOR} only bcresolve::llvm is built. "
                  "The shared library and the commands need LLVM 22 or 23, with its lld.")
endif()
option(BCRESOLVE_BUILD_TOOLS
  "Build libbcresolve.so, the shim and the commands, and not only bcresolve::llvm"
  ${build_all_by_default})
option(BCRESOLVE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(BCRESOLVE_UNITY "Compile each folder as one unit: a quicker build, and slower rebuilds" ON)
option(BCRESOLVE_SANITIZE "Build with AddressSanitizer and UBSan; needs clang" OFF)
option(BCRESOLVE_PORTABLE "Link everything but glibc statically" OFF)

include(cmake/BuildSettings.cmake)
if(BCRESOLVE_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()
include(cmake/BuiltIn.cmake)
include(cmake/LlvmLibrary.cmake)
bcresolve_add_llvm_library("${PROJECT_SOURCE_DIR}/lib/core" "${PROJECT_SOURCE_DIR}/include"
  "${built_in_root}")
bcresolve_enable_warnings(bcresolve_llvm)

if(BCRESOLVE_BUILD_TOOLS)
  include(cmake/Dependencies.cmake)
  include(cmake/FolderUnits.cmake)
  include(cmake/Source.cmake)
  # Afterwards, because lld's package reads LLVM's again, and so would undo it.
  if(BCRESOLVE_PORTABLE)
    include(cmake/Portable.cmake)
  endif()
  add_subdirectory(lib)
  target_compile_definitions(bcresolve PRIVATE BCRESOLVE_HAS_BUILT_IN=$<BOOL:${BCRESOLVE_BUILT_IN}>
    BCRESOLVE_LIB_TO_BUILT_IN="${BCRESOLVE_LIB_TO_BUILT_IN}")
  # Other targets have the same sources, and the linter should read each once.
  set_target_properties(bcresolve_llvm PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_subdirectory(tools)
else()
  set_target_properties(bcresolve_llvm PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

if(PROJECT_IS_TOP_LEVEL OR BCRESOLVE_BUILD_TOOLS)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(BUILD_TESTING AND BCRESOLVE_BUILD_TOOLS)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()
