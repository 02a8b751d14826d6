bcresolve_add_child_program(bcresolve-launcher hip_runtime.c main.c)
target_compile_definitions(bcresolve-launcher PRIVATE _GNU_SOURCE)
target_link_libraries(bcresolve-launcher PRIVATE ${CMAKE_DL_LIBS})
