# Tests use it too.
add_library(bcresolve_module_io STATIC link/module_io.cpp)
bcresolve_enable_warnings(bcresolve_module_io)
target_include_directories(bcresolve_module_io PUBLIC ..)
target_compile_options(bcresolve_module_io PRIVATE -fno-rtti)
target_link_libraries(bcresolve_module_io PUBLIC bcresolve_services)

# Apart from the program, because the wheel links the same objects with a static LLVM.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(unused_back_ends|module_io)\\.cpp$")
add_library(bcresolve_worker_objects OBJECT ${sources})
bcresolve_enable_warnings(bcresolve_worker_objects)
target_include_directories(bcresolve_worker_objects SYSTEM PUBLIC ${LLD_INCLUDE_DIRS})
target_link_libraries(bcresolve_worker_objects PUBLIC bcresolve_module_io bcresolve_emulator)
target_compile_options(bcresolve_worker_objects PUBLIC -fno-rtti)

# lld would initialise them all at each link.
function(bcresolve_leave_out_back_ends target)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/unused_back_ends.cpp")
  set(unused_back_ends ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM unused_back_ends AMDGPU)
  foreach(back_end IN LISTS unused_back_ends)
    foreach(part Target TargetInfo TargetMC AsmParser AsmPrinter)
      target_link_options(${target} PRIVATE
        LINKER:--defsym=LLVMInitialize${back_end}${part}=initializeNoBackEnd)
    endforeach()
  endforeach()
endfunction()

# Gives `target` the worker's code, and lld and LLVM inside it.
function(bcresolve_link_static_worker target)
  bcresolve_leave_out_back_ends(${target})
  llvm_map_components_to_libnames(llvm_archives
    AMDGPU AsmParser BitReader BitWriter DebugInfoDWARF DTLTO ipo Linker LTO MCDisassembler Object Option Passes)
  # lld's archives by path, because their targets would bring libLLVM along.
  target_link_libraries(${target} PRIVATE
    bcresolve_worker_objects bcresolve_module_io bcresolve_services bcresolve_core bcresolve_emulator
    $<TARGET_FILE:lldELF> $<TARGET_FILE:lldCommon> ${llvm_archives})
  target_link_options(${target} PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)

  # Without Polly, which unused_back_ends.cpp stands in for.
  set_property(TARGET LLVMExtensions PROPERTY INTERFACE_LINK_LIBRARIES LLVMSupport)
endfunction()

bcresolve_add_child_program(bcresolve-worker)
if(NOT LLVM_LINK_LLVM_DYLIB)
  bcresolve_link_static_worker(bcresolve-worker)
  return()
endif()
target_link_libraries(bcresolve-worker PRIVATE bcresolve_worker_objects lldELF lldCommon LLVM)
bcresolve_leave_out_back_ends(bcresolve-worker)
bcresolve_find_system_llvm_unaided(bcresolve-worker)
