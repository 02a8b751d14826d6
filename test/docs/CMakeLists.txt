foreach(name compile run)
  add_executable(example-${name} "${PROJECT_SOURCE_DIR}/docs/examples/${name}.c")
  bcresolve_enable_warnings(example-${name})
  set_target_properties(example-${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_link_libraries(example-${name} PRIVATE bcresolve::bcresolve)
endforeach()

# The manual's own command builds this. Here it only gives clang-tidy its flags.
add_library(example-load OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/docs/examples/load.c")

bcresolve_add_tests(docs-tests examples_test.cpp)
target_compile_definitions(docs-tests PRIVATE
  CXX_COMPILER="${CMAKE_CXX_COMPILER}" LLVM_INCLUDE_DIR="${LLVM_INCLUDE_DIR}")
add_dependencies(docs-tests example-compile example-jit)
