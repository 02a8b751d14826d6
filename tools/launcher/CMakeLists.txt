bcresolve_add_child_program(bcresolve-launcher hip_runtime.c main.c wire.c)
target_compile_definitions(bcresolve-launcher PRIVATE _GNU_SOURCE)
target_include_directories(bcresolve-launcher PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(bcresolve-launcher PRIVATE ${CMAKE_DL_LIBS})
if(BCRESOLVE_SANITIZE)
  # AddressSanitizer cannot follow HIP's exceptions in a program that starts without libstdc++.
  target_compile_options(bcresolve-launcher PRIVATE -fno-sanitize=address)
  target_link_options(bcresolve-launcher PRIVATE -fno-sanitize=address)
endif()
