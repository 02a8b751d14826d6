bcresolve_add_child_program(bcresolve-worker
  compile.cpp
  diagnostics.cpp
  dispatch.cpp
  elf_link.cpp
  intrinsic_models.cpp
  main.cpp
  optimise.cpp
  retarget.cpp
  run.cpp
  two_over_pi.cpp)

# lld's libraries were built for one form of LLVM, and a second copy would register options twice.
if(LLVM_LINK_LLVM_DYLIB)
  set(worker_llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(worker_llvm_libraries
    AMDGPU BitReader ipo native Object OrcJIT Passes)
endif()
target_link_libraries(bcresolve-worker PRIVATE
  bcresolve_llvm_headers lldELF lldCommon ${worker_llvm_libraries})
target_include_directories(bcresolve-worker SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(bcresolve-worker PRIVATE -fno-rtti)
endif()
