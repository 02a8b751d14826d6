#include "source/finish.h"

#include "source/files.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::source {
namespace {

std::string markerOf(size_t index) {
  return "__bcresolve_name_" + std::to_string(index);
}

/// The first names the file for a host's code, and would clash between two sources.
bool isOnlyOurs(const llvm::Value &global) {
  return global.getName().starts_with("__hip_cuid_") ||
         global.getName().starts_with("__bcresolve_name_");
}

void findSymbols(llvm::Module &module, ArrayRef<std::string> names, CompiledSource &result) {
  for (const auto &[index, name] : llvm::enumerate(names)) {
    llvm::GlobalVariable *marker = module.getNamedGlobal(markerOf(index));
    auto *named = llvm::dyn_cast_or_null<llvm::GlobalValue>(
        marker && marker->hasInitializer() ? marker->getInitializer()->stripPointerCasts()
                                           : nullptr);
    if (!named)
      continue;
    result.symbols[name] = named->getName().str();
    // Nothing else may refer to it.
    if (named->isDiscardableIfUnused()) {
      named->setLinkage(llvm::GlobalValue::WeakODRLinkage);
      named->setVisibility(llvm::GlobalValue::ProtectedVisibility);
    }
  }
}

/// Exported, each would be generated for every source: the header's stubs for virtual functions,
/// and the twin that lets one OpenCL kernel call another.
void hideWhatNoHostCalls(llvm::Module &module) {
  for (llvm::Function &function : module) {
    const bool isStub =
        isOneOf(function.getName(), {"__cxa_pure_virtual", "__cxa_deleted_virtual"});
    if (!function.isDeclaration() && !function.hasLocalLinkage() &&
        (isStub || function.getName().starts_with("__clang_ocl_kern_imp_")))
      function.setVisibility(llvm::GlobalValue::HiddenVisibility);
    if (isStub && !function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

} // namespace

std::string referToNames(ArrayRef<std::string> names) {
  std::string text = compose("#line 1 \"{0}\"\n", namesFile);
  for (const auto &[index, name] : llvm::enumerate(names))
    text += compose("extern \"C\" {{ __attribute__((device)) auto {0} = &{1}; }\n", markerOf(index),
                    StringRef(name).ltrim("& "));
  return text;
}

void finishModule(llvm::Module &module, const Input &file, CompiledSource &result) {
  findSymbols(module, file.source->names, result);
  llvm::removeFromUsedLists(module, [](const llvm::Constant *kept) { return isOnlyOurs(*kept); });
  for (llvm::GlobalVariable &variable : llvm::make_early_inc_range(module.globals()))
    if (isOnlyOurs(variable)) {
      variable.removeDeadConstantUsers();
      if (variable.use_empty())
        variable.eraseFromParent();
    }
  hideWhatNoHostCalls(module);
  module.setSourceFileName(file.name);
  llvm::raw_string_ostream stream(result.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
}

} // namespace bcresolve::source
