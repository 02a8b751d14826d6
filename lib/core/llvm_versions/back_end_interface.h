// The parts of the back end's interface that differ between LLVM 22 and 23.
#pragma once

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 23
#include <llvm/TargetParser/AMDGPUTargetParser.h>
#else
#include <llvm/TargetParser/TargetParser.h>
#endif

namespace bcresolve {

/// A TargetMachine gives its tables by pointer in 22, and by reference from 23 on.
template <typename Table> const Table &tableOf(const Table *table) {
  return *table;
}
template <typename Table> const Table &tableOf(const Table &table) {
  return table; // NOLINT(bugprone-return-const-ref-from-parameter): the machine owns it.
}

} // namespace bcresolve
