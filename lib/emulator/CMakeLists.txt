# Whoever links this also links LLVM, shared or as BCRESOLVE_EMULATOR_LLVM_ARCHIVES.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bcresolve_emulator STATIC ${sources})
bcresolve_enable_warnings(bcresolve_emulator)
target_include_directories(bcresolve_emulator PUBLIC ..)
target_link_libraries(bcresolve_emulator PRIVATE bcresolve_llvm_headers Threads::Threads)
set_target_properties(bcresolve_emulator PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Unoptimised, it is too slow to use. A multiply and an add must stay two roundings.
target_compile_options(bcresolve_emulator PRIVATE -fno-rtti -ffp-contract=off -fno-math-errno
  $<IF:$<BOOL:${BCRESOLVE_SANITIZE}>,-O1,-O2>)
bcresolve_compile_by_folder(bcresolve_emulator)

set(BCRESOLVE_EMULATOR_LLVM_ARCHIVES
  LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo LLVMDebugInfoDWARF LLVMMCDisassembler
  CACHE INTERNAL "")
