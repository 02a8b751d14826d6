// LLVM takes whatever follows an intrinsic's name for a list of types, and corrects it on reading.
// So a later LLVM's llvm.X.clamp.i32 would silently become this one's llvm.X.i32. Such a name is
// disguised before LLVM sees it, and is then an unknown intrinsic like any other.
#pragma once

#include "support/text.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Whether `name` is of an intrinsic that this LLVM lacks, and would take for one that it has.
bool isMistakenForIntrinsic(StringRef name);

/// It keeps its length, and so the parser's columns.
std::string disguiseIntrinsic(StringRef name);

/// For a name or a message.
std::string undisguised(StringRef text);

/// For a module that is about to be written. LLVM's verifier may refuse it afterwards.
void undisguiseIntrinsics(llvm::Module &module);

} // namespace bcresolve
