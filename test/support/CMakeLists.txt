add_library(bcresolve_test_support STATIC
  json.cpp machine.cpp main.cpp parts.cpp process.cpp scratch.cpp)
bcresolve_enable_warnings(bcresolve_test_support)
target_include_directories(bcresolve_test_support PUBLIC .)
target_link_libraries(bcresolve_test_support
  PUBLIC Catch2::Catch2 fmt::fmt bcresolve_llvm_headers LLVMSupport)
target_compile_definitions(bcresolve_test_support
  PUBLIC BCRESOLVE_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
  PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    BUILD_DIR="${PROJECT_BINARY_DIR}"
    BIN_DIR="${BCRESOLVE_BINDIR}"
    CHILD_DIR="${BCRESOLVE_CHILD_DIR}"
    PARTS_DIR="${BCRESOLVE_TEST_PARTS}"
    DEBIAN_LIB_DIR="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
# Tests spend their time in other programs, so optimising them only slows the build.
target_compile_options(bcresolve_test_support PUBLIC -O0)

# A program of Catch2 tests, each of which CTest runs in a process of its own.
function(bcresolve_add_tests target)
  add_executable(${target} ${ARGN})
  bcresolve_enable_warnings(${target})
  target_link_libraries(${target} PRIVATE bcresolve_test_support)
  add_dependencies(${target} bcresolve-program bcresolve-ls-program)
  if(TARGET mock-driver)
    add_dependencies(${target} mock-driver mock-plugin-reference)
  endif()
  # The tag is for a test that a sanitizer's runtime would disturb, or that crashes LLVM on purpose.
  if(BCRESOLVE_SANITIZE)
    set(selection TEST_SPEC "~[uninstrumented]")
  endif()
  catch_discover_tests(${target} ${selection} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()
