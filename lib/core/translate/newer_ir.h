// What a later LLVM's module may hold that this one parses, and then rejects or misreads.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace bcresolve {

/// For a user's module, once it is read whole.
void respellNewerIr(llvm::Module &module);

/// From LLVM 23 on, a load into LDS on gfx9 or gfx10 can leave its waits to marks in the code. The
/// instruction is the same, so each wait for a mark becomes one for all loads.
void replaceAsyncLoads(llvm::Module &module);

/// For a library's function: gives it stand-ins for intrinsics that this LLVM lacks.
void replaceNewerIntrinsics(llvm::Function &function, const Settings &settings);

/// The name of an intrinsic that `function` calls with other types than this LLVM has for it; empty
/// if there is none. An intrinsic can keep its name and change its type.
StringRef findMistypedIntrinsic(llvm::Function &function);

/// Makes each such intrinsic an unknown one, as in intrinsic_names.h.
void disguiseMistypedIntrinsics(llvm::Module &module);

} // namespace bcresolve
