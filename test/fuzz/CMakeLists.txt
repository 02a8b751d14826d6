add_library(bcresolve_parsers STATIC parsers.cpp
  "${PROJECT_SOURCE_DIR}/lib/shim/paths.c" "${PROJECT_SOURCE_DIR}/lib/shim/version_text.c")
target_link_libraries(bcresolve_parsers PUBLIC bcresolve_insides)

bcresolve_add_tests(property-tests property_test.cpp)
target_link_libraries(property-tests PRIVATE bcresolve_parsers)

# Always compiled, so that it is kept in order; only clang can link it, which tools/dev/fuzz does.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC bcresolve_parsers)
add_executable(fuzzer EXCLUDE_FROM_ALL)
target_link_libraries(fuzzer PRIVATE fuzzer_entry)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

foreach(target bcresolve_parsers fuzzer_entry)
  bcresolve_enable_warnings(${target})
endforeach()
