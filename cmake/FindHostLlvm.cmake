# The LLVM of an enclosing project, else the one that LLVM_DIR names, else 22.
if(NOT LLVM_INCLUDE_DIRS)
  if(LLVM_DIR OR NOT PROJECT_IS_TOP_LEVEL)
    find_package(LLVM REQUIRED CONFIG)
  else()
    # LLVM's package accepts only an exact major.minor, and from 18 on every release is MAJOR.1.
    find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22 /usr/lib64/llvm22)
  endif()
endif()
