// Relocatable objects among a job's inputs. Their kernels' register counts are already fixed, so a
// call between an object and another input needs more care than a linker takes.
#pragma once

#include "object/code_object.h"
#include "protocol/messages.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

struct ObjectInput {
  static Expected<ObjectInput> read(const Input &file);

  ModuleFacts settings() const;

  Input file;
  CodeObjectFacts facts;
};

Error checkNoDuplicates(ArrayRef<ObjectInput> objects, ArrayRef<const llvm::Module *> modules);

/// Turns what an object defines into a declaration.
void yieldToObjects(llvm::Module &module, ArrayRef<ObjectInput> objects);

/// Makes `module` state the objects' settings, and keep the symbols that they use.
void recordObjectsIn(llvm::Module &module, ArrayRef<ObjectInput> objects);

/// For the steps after the link.
std::vector<InputObject> describeObjects(ArrayRef<ObjectInput> objects, const llvm::Module &module);

/// Fails if a kernel of `caller` may call into the input `name`, and declares fewer registers than
/// are `needed` there.
Error checkCalls(const InputObject &caller, const CodeObjectFacts &facts, StringRef name,
                 const Registers &needed);

} // namespace bcresolve::worker
