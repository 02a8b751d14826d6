// Runs a lowered module on the CPU, linked with real libraries.
#pragma once

#include "driver/module_io.h"
#include "link/lowering.h"
#include "os/process.h"
#include "resolver/engine.h"
#include "testing.h"

#include <llvm/IR/Module.h>

#include <cstring>

namespace bcresolve::test {

constexpr size_t groupSize = 256;

/// Lowers as for LLVM 15, whose back end needs the most, links, and runs `k` over `buffer`.
template <typename Element>
void runOnCpu(const std::string &source, const std::string &release, size_t items,
              std::vector<Element> &buffer) {
  Expected<ParsedModule> module = ParsedModule::parse(source, "kernel");
  if (!module)
    FAIL(takeDiagnostic(module.takeError()).render());
  Settings settings;
  settings.target.processor = *findProcessor("gfx906");
  lower(module->get(), settings, {/*lowersIntrinsics=*/true, /*suppliesCNames=*/true, 15});
  // The CPU's own libm must not get the chance to answer.
  for (const llvm::Function &function : module->get())
    if (function.isDeclaration() && !startsWith(function.getName(), "llvm.amdgcn.") &&
        !startsWith(function.getName(), "llvm.mem") && function.getName() != "llvm.smin.i64" &&
        function.getName() != "llvm.smax.i64")
      CHECK_THAT(function.getName().str(), mentions("__ocml_"));

  Request request;
  request.daz = false;
  Journal journal;
  const Engine engine(System({}), {deviceLibraries(release), ""}, request);
  if (Error error = engine.link(module->get(), "gfx906", ForeignSymbols::Warn, journal).takeError())
    FAIL(takeDiagnostic(std::move(error)).render());
  const StringRef bytes(reinterpret_cast<const char *>(buffer.data()),
                        buffer.size() * sizeof(Element));
  const size_t size = std::min(items, groupSize);
  Expected<Records> reply =
      runChild({parentPath(childProgram("bcresolve-worker")), {}},
               {"bcresolve-worker",
                {"run", "k", std::to_string(items / size), std::to_string(size)},
                {module->bitcode(), bytes},
                Seconds(300),
                "the run",
                ""});
  if (!reply)
    FAIL(takeDiagnostic(reply.takeError()).render());
  if (const std::string *problem = reply->first("error"))
    FAIL(*problem);
  std::memcpy(buffer.data(), reply->first("buffer")->data(), bytes.size());
}

} // namespace bcresolve::test
