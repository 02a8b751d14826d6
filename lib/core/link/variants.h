// The functions of one module may differ in their settings. Each set of them is a variant, and gets
// a copy of the libraries of its own.
//
// A kernel's settings are what it says, else the defaults. The wave size and the floating-point
// modes are set when a kernel starts, so a function that is silent on them follows its callers.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Function;
class Module;
class Use;
} // namespace llvm

namespace bcresolve {

/// At least one, the first kernel's first. Fails if a call joins functions that cannot run
/// together.
Expected<std::vector<FunctionChoices>> findVariants(const llvm::Module &module,
                                                    const Settings &defaults);

/// Marks each function with its place in what `findVariants` gave. One that has callers of several
/// variants is copied for each.
void separateVariants(llvm::Module &module, const Settings &defaults);

/// 0 for one that has no mark, and for a use outside a function.
unsigned variantOf(const llvm::Function &function);
unsigned variantOf(const llvm::Use &use);

void removeVariantMarks(llvm::Module &module);

} // namespace bcresolve
