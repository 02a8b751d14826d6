add_library(bcresolve_test_support STATIC
  json.cpp machine.cpp main.cpp parts.cpp process.cpp scratch.cpp)
bcresolve_enable_warnings(bcresolve_test_support)
target_include_directories(bcresolve_test_support PUBLIC .)
target_link_libraries(bcresolve_test_support
  PUBLIC Catch2::Catch2 fmt::fmt bcresolve_llvm_headers LLVMSupport)
target_compile_definitions(bcresolve_test_support
  PUBLIC BCRESOLVE_CATCH_MAJOR=${Catch2_VERSION_MAJOR} HAS_SOURCE=$<BOOL:${BCRESOLVE_SOURCE}>
  PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    BUILD_DIR="${PROJECT_BINARY_DIR}"
    BIN_DIR="${BCRESOLVE_BINDIR}"
    CHILD_DIR="${BCRESOLVE_CHILD_DIR}"
    PARTS_DIR="${BCRESOLVE_TEST_PARTS}"
    DEBIAN_LIB_DIR="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
# Tests spend their time in other programs, so optimising them only slows the build.
target_compile_options(bcresolve_test_support PUBLIC -O0)

# Only for its precompiled header, which every program of tests uses.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(bcresolve_test_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
bcresolve_enable_warnings(bcresolve_test_headers)
target_link_libraries(bcresolve_test_headers PRIVATE bcresolve_test_support)
# As the programs are compiled, or the compiler would refuse the header.
set_target_properties(bcresolve_test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(bcresolve_test_headers PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIE})
target_precompile_headers(bcresolve_test_headers PRIVATE
  <filesystem> <regex> <set> <llvm/ADT/StringExtras.h> <llvm/Support/FormatVariadic.h> testing.h)

# A program of Catch2 tests, each of which CTest runs in a process of its own. With SOME_SLOW, those
# tagged [slow] are left out of the quick tier.
function(bcresolve_add_tests target)
  cmake_parse_arguments(given SOME_SLOW "" "" ${ARGN})
  add_executable(${target} ${given_UNPARSED_ARGUMENTS})
  bcresolve_enable_warnings(${target})
  target_link_libraries(${target} PRIVATE bcresolve_test_support)
  target_precompile_headers(${target} REUSE_FROM bcresolve_test_headers)
  add_dependencies(${target} bcresolve-program bcresolve-ls-program)
  if(TARGET mock-driver)
    add_dependencies(${target} mock-driver)
  endif()
  set(properties PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  if(BCRESOLVE_SANITIZE)
    # The tag is for a test that a sanitizer's runtime would disturb, that crashes LLVM on purpose,
    # or that is long and takes the same paths as a shorter one.
    catch_discover_tests(${target} TEST_SPEC "~[uninstrumented]" ${properties})
  elseif(given_SOME_SLOW)
    catch_discover_tests(${target} TEST_SPEC "~[slow]" ${properties} LABELS quick)
    catch_discover_tests(${target} TEST_SPEC "[slow]" ${properties} LABELS slow)
  else()
    catch_discover_tests(${target} ${properties} LABELS quick)
  endif()
endfunction()

# For the tests of the library's insides.
add_library(bcresolve_insides INTERFACE)
target_link_libraries(bcresolve_insides INTERFACE bcresolve_module_io bcresolve_static_services
  LLVMAsmParser LLVMBitWriter LLVMTargetParser)
target_link_options(bcresolve_insides INTERFACE ${BCRESOLVE_LEAN_LINK_OPTIONS})

add_executable(probe-hip probe_hip.c "${PROJECT_SOURCE_DIR}/tools/launcher/hip_runtime.c")
bcresolve_enable_warnings(probe-hip)
target_compile_definitions(probe-hip PRIVATE _GNU_SOURCE)
target_include_directories(probe-hip PRIVATE "${PROJECT_SOURCE_DIR}/tools/launcher")
target_link_libraries(probe-hip PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(probe-hip PRIVATE -fno-sanitize=all)
target_link_options(probe-hip PRIVATE -fno-sanitize=all)
add_dependencies(bcresolve_test_support probe-hip)
