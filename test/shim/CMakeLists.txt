add_executable(shim-probe probe.c probe_calls.c)
target_link_libraries(shim-probe PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Reads a library in its constructor.
add_library(shim-early-reader MODULE early_reader.c)

# Mocks of a statically linked LLVM: nothing but its version, in one of the forms that LLVM has.
add_library(shim-mock-llvm-15 MODULE mock_llvm.c)
target_compile_definitions(shim-mock-llvm-15 PRIVATE VERSION_TEXT="LLVM version 15.0.0git")
add_library(shim-mock-llvm-19 MODULE mock_llvm.c)
target_compile_definitions(shim-mock-llvm-19 PRIVATE VERSION_TEXT="LLVM19.1.7")
# This one also reads a library, and mentions another version before its own.
add_library(shim-mock-llvm-reader MODULE early_reader.c mock_llvm.c)
target_compile_definitions(shim-mock-llvm-reader PRIVATE
  VERSION_TEXT="since LLVM version 3.5, Reader: 'LLVM 19.1.7'")

add_executable(shim-benchmark benchmark.c)
target_link_libraries(shim-benchmark PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(shim-benchmark PRIVATE SHIM="$<TARGET_FILE:bcresolve-shim>")
add_dependencies(shim-benchmark bcresolve-shim)

set(helpers shim-probe shim-early-reader shim-mock-llvm-15 shim-mock-llvm-19 shim-mock-llvm-reader)
foreach(target IN LISTS helpers ITEMS shim-benchmark)
  bcresolve_enable_warnings(${target})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Each call must reach the function that it names.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE)
endforeach()
if(BCRESOLVE_SANITIZE)
  # It calls several functions through one type of pointer.
  target_compile_options(shim-probe PRIVATE -fno-sanitize=function)
endif()

bcresolve_add_tests(shim-tests SOME_SLOW choice_test.cpp hooks_test.cpp machine.cpp safety_test.cpp)
if(NOT BCRESOLVE_SANITIZE)
  target_sources(shim-tests PRIVATE consumers_test.cpp run_test.cpp writers_test.cpp)
endif()
target_compile_definitions(shim-tests PRIVATE
  SHIM="$<TARGET_FILE:bcresolve-shim>" RESOLVER="$<TARGET_SONAME_FILE:bcresolve>")
add_dependencies(shim-tests ${helpers})
