#include "llvm_versions/target_spelling.h"

#include "llvm_versions/bitcode_differences.h"
#include "llvm_versions/llvm_compat.h"

#include <llvm/IR/Module.h>

namespace bcresolve {

std::string processorInTriple(StringRef triple) {
  StringRef version = triple.split('-').first;
  if (!version.consume_front("amdgpu") || version.empty())
    return "";
  const bool isStrict = version.consume_back("s");
  const auto [major, rest] = version.split('.');
  if (rest.size() < 2)
    return compose("gfx{0}{1}{2}-generic", major, rest.empty() ? "" : "-", rest);
  return compose("gfx{0}{1}{2}", major, rest, isStrict ? "-strict" : "");
}

void completeTriple(llvm::Module &module) {
  const std::string triple = tripleOf(module);
  if (!StringRef(triple).contains("amdhsa") ||
      (LLVM_VERSION_MAJOR < since::chipInTriple && startsWith(triple, "amdgpu")))
    setTriple(module, hsaTriple);
}

void addTargetIdFlags(llvm::Module &module, const TargetId &target) {
  const auto add = [&](StringRef flag, std::optional<bool> on) {
    if (on && !module.getModuleFlag(flag))
      module.addModuleFlag(llvm::Module::Error, flag, *on ? 1 : 0);
  };
  add(sramEccFlag, target.sramEcc);
  add(xnackFlag, target.xnack);
}

} // namespace bcresolve
