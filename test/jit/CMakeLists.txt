# The test helpers hold a static LLVM, so this takes the core's own archive and not bcresolve::llvm.
bcresolve_add_tests(jit-tests SOME_SLOW
  copier_test.cpp embedding_test.cpp
  equivalence_test.cpp kernel.cpp linker_test.cpp translation_test.cpp
  ../benchmark/kernels.cpp ../benchmark/plain_link.cpp)
target_include_directories(jit-tests PRIVATE ../benchmark)
target_compile_definitions(jit-tests PRIVATE CHILD_DIR="${BCRESOLVE_CHILD_DIR}")
target_link_libraries(jit-tests PRIVATE bcresolve_insides LLVMipo LLVMLinker)

if(BCRESOLVE_SANITIZE)
  return()
endif()

add_subdirectory(host)
foreach(program example-jit compare-links link-in-threads link-kernels llvm-tool own-llvm-shared
    own-llvm-static)
  bcresolve_enable_warnings(${program})
endforeach()

add_executable(host-tests hosts_test.cpp later_host_test.cpp lowering_hosts_test.cpp)
bcresolve_enable_warnings(host-tests)
target_compile_definitions(host-tests PRIVATE LIB_DIR="${BCRESOLVE_LIBDIR}")
target_link_libraries(host-tests PRIVATE bcresolve_test_support)
add_dependencies(host-tests bcresolve-program)

# Each other host is built once, by a fixture, for the tests that have its name as a tag.
set(slow_test SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS slow)
foreach(host llvm-15 llvm-19 llvm-23 thread-sanitizer)
  add_test(NAME "the ${host} host builds"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-host" "${PROJECT_BINARY_DIR}" ${host})
  # The lock is for those that install this build, which writes a manifest into it.
  set_tests_properties("the ${host} host builds" PROPERTIES ${slow_test}
    FIXTURES_SETUP ${host} RESOURCE_LOCK host-build
    ENVIRONMENT "CMAKE=${CMAKE_COMMAND};PARTS=${BCRESOLVE_TEST_PARTS}")
  catch_discover_tests(host-tests TEST_SPEC "[${host}]"
    PROPERTIES ${slow_test} FIXTURES_REQUIRED ${host})
endforeach()
# One test needs two hosts, and a property's list would not survive the discovery.
set_property(TEST "the llvm-19 host builds" "the llvm-23 host builds"
  APPEND PROPERTY FIXTURES_SETUP llvm-19-and-23)
catch_discover_tests(host-tests TEST_SPEC "[llvm-19-and-23]"
  PROPERTIES ${slow_test} FIXTURES_REQUIRED llvm-19-and-23)
catch_discover_tests(host-tests TEST_SPEC "[llvm-22]" PROPERTIES ${slow_test})
catch_discover_tests(host-tests TEST_SPEC "[wheel]" PROPERTIES ${slow_test} FIXTURES_REQUIRED wheel)
