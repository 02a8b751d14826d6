#include "llvm_versions/llvm_compat.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Module.h>

#if LLVM_VERSION_MAJOR >= 23
#include <llvm/TargetParser/AMDGPUTargetParser.h>
#elif LLVM_VERSION_MAJOR >= 17
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/TargetParser/Triple.h>
#else
#include <llvm/ADT/Triple.h>
#include <llvm/Support/TargetParser.h>
#endif

namespace bcresolve {

bool knowsHsaTriple() {
  const llvm::Triple triple(hsaTriple);
  return triple.isAMDGCN() && triple.getOS() == llvm::Triple::AMDHSA;
}

std::string tripleOf(const llvm::Module &module) {
#if LLVM_VERSION_MAJOR >= 21
  return module.getTargetTriple().str();
#else
  return module.getTargetTriple();
#endif
}

void setTriple(llvm::Module &module, StringRef triple) {
#if LLVM_VERSION_MAJOR >= 21
  module.setTargetTriple(llvm::Triple(triple));
#else
  module.setTargetTriple(triple);
#endif
}

bool assemblyMentions(const llvm::Module &module, StringRef text) {
#if LLVM_VERSION_MAJOR >= 23
  return llvm::any_of(module.getModuleInlineAsm(),
                      [&](const auto &part) { return StringRef(part.Asm).contains(text); });
#else
  return StringRef(module.getModuleInlineAsm()).contains(text);
#endif
}

const std::string &amdgpuDataLayout() {
#if LLVM_VERSION_MAJOR >= 22
  static const std::string layout = llvm::Triple(hsaTriple).computeDataLayout();
#else
  // Before 22 only a TargetMachine could say, and that takes the whole back end.
  static const std::string layout = amdgpuDataLayoutOf(LLVM_VERSION_MAJOR);
#endif
  return layout;
}

std::string amdgpuDataLayoutOf(unsigned major) {
  return std::string(major >= 22 ? "e-m:e" : "e") +
         "-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32" +
         (major >= 17 ? "-p7:160:256:256:32-p8:128:128" : "") + (major >= 21 ? ":128:48" : "") +
         (major >= 18 ? "-p9:192:256:256:32" : "") +
         "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
         "-v2048:2048-n32:64-S32-A5-G1-ni:7" +
         (major >= 17 ? ":8" : "") + (major >= 18 ? ":9" : "");
}

std::unique_ptr<llvm::LLVMContext> makeQuietContext() {
  struct Quiet : llvm::DiagnosticHandler {
    bool handleDiagnostics(const llvm::DiagnosticInfo &) override { return true; }
  };
  auto context = std::make_unique<llvm::LLVMContext>();
  context->setDiagnosticHandler(std::make_unique<Quiet>());
#if LLVM_VERSION_MAJOR < 17
  context->setOpaquePointers(true);
#endif
  return context;
}

Expected<std::unique_ptr<llvm::Module>> loadLazily(llvm::MemoryBufferRef bitcode,
                                                   llvm::LLVMContext &context,
                                                   [[maybe_unused]] std::string *statedLayout) {
#if LLVM_VERSION_MAJOR >= 16
  const auto replaceLayout = [statedLayout](StringRef /*triple*/, StringRef layout) {
    if (statedLayout)
      *statedLayout = layout.str();
    return amdgpuDataLayout();
  };
  return llvm::getLazyBitcodeModule(bitcode, context, /*ShouldLazyLoadMetadata=*/true,
                                    /*IsImporting=*/false, llvm::ParserCallbacks(replaceLayout));
#else
  return llvm::getLazyBitcodeModule(bitcode, context, /*ShouldLazyLoadMetadata=*/true);
#endif
}

bool llvmKnowsProcessor(StringRef processor) {
  return llvm::AMDGPU::parseArchAMDGCN(processor) != llvm::AMDGPU::GK_NONE;
}

std::vector<std::string> processorFeatures([[maybe_unused]] StringRef processor) {
  std::vector<std::string> names;
#if LLVM_VERSION_MAJOR >= 17
  if (!llvmKnowsProcessor(processor))
    return names;
  llvm::StringMap<bool> features;
  llvm::AMDGPU::fillAMDGPUFeatureMap(processor, llvm::Triple(hsaTriple), features);
  for (const auto &feature : features)
    if (feature.getValue() && !startsWith(feature.getKey(), "wavefrontsize"))
      names.push_back(feature.getKey().str());
#endif
  return names;
}

std::optional<unsigned> integerValueOf(const llvm::GlobalValue *global) {
  const auto *variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(global);
  if (!variable || !variable->hasInitializer())
    return std::nullopt;
  if (const auto *value = llvm::dyn_cast<llvm::ConstantInt>(variable->getInitializer()))
    return static_cast<unsigned>(value->getLimitedValue(~0U));
  return std::nullopt;
}

StringRef codeObjectVersionFlag() {
  return LLVM_VERSION_MAJOR >= 19 ? newVersionFlag : oldVersionFlag;
}

} // namespace bcresolve
