# bcresolve::llvm must be compiled against its host's LLVM, so an installed package carries its
# sources and this file, and the host's own build compiles them.

set(BCRESOLVE_CORE_SOURCES
  support/diagnostic.cpp
  support/system.cpp
  support/text.cpp
  target/machine.cpp
  target/processor.cpp
  target/target_id.cpp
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
  link/import.cpp
  link/library_cache.cpp
  link/library_set.cpp
  link/llvm_compat.cpp
  link/module_facts.cpp
  link/target_attributes.cpp)
