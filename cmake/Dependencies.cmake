# LLVM's package accepts only an exact major.minor, and from 18 on every release is MAJOR.1.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22 /usr/lib64/llvm22)
find_package(LLD REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/lld" NO_DEFAULT_PATH)
find_package(fmt REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(Threads REQUIRED)

# LLVM's headers and definitions without its libraries: each binary picks static or shared ones.
add_library(bcresolve_llvm_headers INTERFACE)
target_include_directories(bcresolve_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_definitions(bcresolve_llvm_headers INTERFACE ${llvm_definitions})
