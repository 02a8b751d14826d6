# bcresolve::llvm must be compiled against its host's LLVM, so an installed package carries its
# sources and this file, and the host's own build compiles them.

set(BCRESOLVE_CORE_SOURCES
  support/diagnostic.cpp
  support/reading_note.cpp
  support/system.cpp
  support/text.cpp
  target/machine.cpp
  target/processor.cpp
  target/target_id.cpp
  target/visible_devices.cpp
  search/advice.cpp
  search/bitcode_summary.cpp
  search/cmake_package.cpp
  search/install.cpp
  search/layouts.cpp
  search/search.cpp
  search/sources.cpp
  search/variable_value.cpp
  plan/controls.cpp
  plan/explain.cpp
  plan/plan.cpp
  plan/settings.cpp
  link/closure.cpp
  link/context_mapper.cpp
  link/engine.cpp
  link/fold_controls.cpp
  link/function_copier.cpp
  link/host_llvm.cpp
  link/import.cpp
  link/install_checks.cpp
  link/instruction_gaps.cpp
  link/library_cache.cpp
  link/library_set.cpp
  link/llvm_compat.cpp
  link/module_facts.cpp
  link/signature.cpp
  link/target_attributes.cpp)

# Defines bcresolve::llvm from the sources in `source_dir`, against the LLVM that find_package(LLVM)
# has found or, where LLVM is part of the same build, that LLVM_INCLUDE_DIRS names.
function(bcresolve_add_llvm_library source_dir include_dir)
  if(LLVM_VERSION_MAJOR AND (LLVM_VERSION_MAJOR LESS 15 OR LLVM_VERSION_MAJOR GREATER 22))
    message(WARNING "bcresolve::llvm supports LLVM 15 to 22, and this is ${LLVM_VERSION_MAJOR}")
  endif()
  set(sources ${BCRESOLVE_CORE_SOURCES} jit/linker.cpp)
  list(TRANSFORM sources PREPEND "${source_dir}/")
  add_library(bcresolve_llvm STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(bcresolve::llvm ALIAS bcresolve_llvm)
  set_target_properties(bcresolve_llvm PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(bcresolve_llvm PUBLIC cxx_std_17)
  target_compile_options(bcresolve_llvm PRIVATE -fno-rtti -fno-exceptions)
  # Before the host's own folders, which may also have a support/ or a link/.
  target_include_directories(bcresolve_llvm BEFORE PRIVATE "${source_dir}")
  target_include_directories(bcresolve_llvm PUBLIC "${include_dir}")
  target_include_directories(bcresolve_llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
  target_compile_definitions(bcresolve_llvm PUBLIC ${definitions})

  # A process must hold LLVM once, so this has to be the form that the host links.
  if(NOT DEFINED BCRESOLVE_LLVM_LIBRARIES)
    if(LLVM_LINK_LLVM_DYLIB)
      set(BCRESOLVE_LLVM_LIBRARIES LLVM)
    else()
      set(BCRESOLVE_LLVM_LIBRARIES LLVMBitReader LLVMTransformUtils)
    endif()
  endif()
  find_package(Threads REQUIRED)
  target_link_libraries(bcresolve_llvm PUBLIC ${BCRESOLVE_LLVM_LIBRARIES} Threads::Threads)
endfunction()
