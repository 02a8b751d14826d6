if(LLVM_VERSION_MAJOR LESS 22 OR LLVM_VERSION_MAJOR GREATER 23)
  message(FATAL_ERROR "BCRESOLVE_BUILD_TOOLS needs LLVM 22 or 23, and this is ${LLVM_VERSION_MAJOR}. "
                      "Set LLVM_DIR to such an LLVM's lib/cmake/llvm in a new build folder.")
endif()
find_package(LLD REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/lld" NO_DEFAULT_PATH)
find_package(fmt REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(Threads REQUIRED)

# LLVM's headers and definitions without its libraries: each binary picks static or shared ones.
add_library(bcresolve_llvm_headers INTERFACE)
target_include_directories(bcresolve_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_definitions(bcresolve_llvm_headers INTERFACE ${llvm_definitions})

# Debian's libLLVM is in a system folder, and LLVM's own has a link to it from the -dev package.
# With a run path to that link, dpkg-shlibdeps at random leaves libLLVM out of the dependencies.
function(bcresolve_find_system_llvm_unaided target)
  get_target_property(llvm_file LLVM LOCATION)
  file(REAL_PATH "${llvm_file}" llvm_file)
  cmake_path(GET llvm_file PARENT_PATH llvm_folder)
  if(llvm_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES AND llvm_folder MATCHES "^/usr/lib")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
  endif()
endfunction()
