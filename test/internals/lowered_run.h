// Runs a lowered module on the emulator, linked with real libraries.
#pragma once

#include "emulated_run.h"
#include "link/lowering.h"
#include "testing.h"
#include "worker/link/module_io.h"

#include <llvm/IR/Module.h>

namespace bcresolve::test {

constexpr size_t groupSize = 256;

/// Lowers as for LLVM 15, whose back end needs the most, links, and runs `k` over `buffer`.
template <typename Element>
void runLowered(const std::string &source, const std::string &release, size_t items,
                std::vector<Element> &buffer) {
  Expected<worker::ParsedModule> module = worker::ParsedModule::parse(source, "kernel");
  if (!module)
    FAIL(takeDiagnostic(module.takeError()).render());
  Settings settings;
  settings.target.processor = *findProcessor("gfx906");
  lower(module->get(), settings, {/*lowersIntrinsics=*/true, /*suppliesCNames=*/true, 15});
  // Nothing may be left for the compile to lower.
  for (const llvm::Function &function : module->get())
    if (function.isDeclaration() && !startsWith(function.getName(), "llvm.amdgcn.") &&
        !startsWith(function.getName(), "llvm.mem") && function.getName() != "llvm.smin.i64" &&
        function.getName() != "llvm.smax.i64")
      CHECK_THAT(function.getName().str(), mentions("__ocml_"));

  Request request;
  request.daz = false;
  const Emulated emulated(parentPath(childProgram("bcresolve-worker")), deviceLibraries(release),
                          request);
  Expected<Input> object = emulated.compile(module->bitcode(), "gfx906");
  const size_t size = std::min(items, groupSize);
  if (Error error =
          object ? emulated.run(*object, "k", items / size, size, buffer) : object.takeError())
    FAIL(takeDiagnostic(std::move(error)).render());
}

} // namespace bcresolve::test
