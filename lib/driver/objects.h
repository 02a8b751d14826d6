// Relocatable objects among a job's inputs. Their kernels' register counts are already fixed, so a
// call between an object and another input needs more care than a linker takes.
#pragma once

#include "driver/job.h"
#include "object/code_object.h"
#include "os/records.h"

#include <llvm/ADT/STLExtras.h>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

struct ObjectInput {
  static Expected<ObjectInput> read(const Input &file);

  ModuleFacts settings() const;
  bool uses(StringRef symbol) const { return llvm::is_contained(facts.undefinedSymbols, symbol); }

  Input file;
  CodeObjectFacts facts;
};

Error checkNoDuplicates(ArrayRef<ObjectInput> objects, ArrayRef<const llvm::Module *> modules);

/// Turns what an object defines into a declaration.
void yieldToObjects(llvm::Module &module, ArrayRef<ObjectInput> objects);

/// Makes `module` state the objects' settings, and keep the symbols that they use.
void recordObjectsIn(llvm::Module &module, ArrayRef<ObjectInput> objects);

/// Adds the objects, and what the worker must do about calls to and from them.
void addObjects(Records &request, ArrayRef<ObjectInput> objects);

/// Fails if an object's kernel calls into another input, and declares too few registers for that.
Error checkCallsBetween(ArrayRef<ObjectInput> objects, const llvm::Module &module,
                        const Records &reply);

} // namespace bcresolve
