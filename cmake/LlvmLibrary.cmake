# bcresolve::llvm must be compiled against its host's LLVM, so an installed package carries its
# sources and this file, and the host's own build compiles them.

# Defines bcresolve::llvm from the sources in `source_dir`, against the LLVM that find_package(LLVM)
# has found or, where LLVM is part of the same build, that LLVM_INCLUDE_DIRS names. It looks for
# the built-in libraries at BCRESOLVE_BUILT_IN_PATH if the host has set that, else in `built_in`.
function(bcresolve_add_llvm_library source_dir include_dir built_in)
  if(LLVM_VERSION_MAJOR AND (LLVM_VERSION_MAJOR LESS 15 OR LLVM_VERSION_MAJOR GREATER 23))
    message(WARNING "bcresolve::llvm is tested with LLVM 15 to 23, and this is ${LLVM_VERSION_MAJOR}")
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${source_dir}/*.cpp")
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

  if(DEFINED BCRESOLVE_BUILT_IN_PATH)
    set(built_in "${BCRESOLVE_BUILT_IN_PATH}")
  elseif(NOT EXISTS "${built_in}")
    set(built_in "")
  endif()
  target_compile_definitions(bcresolve_llvm PRIVATE "BCRESOLVE_BUILT_IN_PATH=\"${built_in}\"")

  # A process must hold LLVM once, so this has to be the form that the host links.
  if(NOT DEFINED BCRESOLVE_LLVM_LIBRARIES)
    if(LLVM_LINK_LLVM_DYLIB)
      set(BCRESOLVE_LLVM_LIBRARIES LLVM)
    else()
      set(BCRESOLVE_LLVM_LIBRARIES LLVMBitReader LLVMLinker LLVMTransformUtils)
    endif()
  endif()
  find_package(Threads REQUIRED)
  target_link_libraries(bcresolve_llvm PUBLIC ${BCRESOLVE_LLVM_LIBRARIES} Threads::Threads)
endfunction()
