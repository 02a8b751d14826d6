add_executable(sweep
  code_sweep.cpp functions.cpp main.cpp maths_functions.cpp maths_kernel.cpp maths_sweep.cpp toolchain.cpp)
bcresolve_enable_warnings(sweep)
target_compile_options(sweep PRIVATE -O0 -fno-rtti)
target_compile_definitions(sweep PRIVATE
  BCRESOLVE_PROGRAM="$<TARGET_FILE:bcresolve-program>"
  CHILD_FOLDER="$<TARGET_FILE_DIR:bcresolve-worker>")
target_link_libraries(sweep PRIVATE bcresolve_insides)
add_dependencies(sweep bcresolve-program link-kernels)
