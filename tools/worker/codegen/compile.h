// From linked IR to a code object.
#pragma once

#include "codegen/back_end.h"
#include "codegen/elf_link.h"
#include "os/records.h"

namespace bcresolve::worker {

class Compiler {
public:
  /// Replies, but for the end mark. Returns false if the job failed.
  bool answer(const Records &request);

private:
  std::string generate(llvm::Module &module, const Records &request);

  BackEnds backEnds_;
  ElfLinker linker_;
};

} // namespace bcresolve::worker
