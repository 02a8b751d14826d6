// The functions of AMD's libraries that give wrong values, and their cures.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace bcresolve {

/// Does nothing unless `function` is known to be wrong in a library that LLVM `producer` has built.
/// It may then call other functions of its library.
void cureKnownFault(llvm::Function &function, unsigned producer);

} // namespace bcresolve
