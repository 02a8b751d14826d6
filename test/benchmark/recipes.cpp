#include "recipes.h"

#include "plain_link.h"

#include <bcresolve/llvm.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <map>
#include <mutex>

namespace bcresolve::benchmark {
namespace {

using llvm::Module;
using llvm::StringRef;

bool leavesUndefined(const Module &module, StringRef prefix) {
  return llvm::any_of(module, [&](const llvm::Function &function) {
    return function.isDeclaration() && function.getName().starts_with(prefix);
  });
}

void defineControls(Module &module) {
  static constexpr std::pair<const char *, unsigned> values[] = {
      {"__oclc_daz_opt", 0},         {"__oclc_unsafe_math_opt", 0},
      {"__oclc_finite_only_opt", 0}, {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_wavefrontsize64", 1}, {"__oclc_wavefrontsize_log2", 6},
      {"__oclc_ISA_version", 9010},  {"__oclc_ABI_version", 500}};
  for (const auto &[name, value] : values)
    if (llvm::GlobalVariable *control = module.getNamedGlobal(name);
        control && control->isDeclaration()) {
      control->setInitializer(llvm::ConstantInt::get(control->getValueType(), value));
      control->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
}

/// Keeps the files' bytes in memory, which the recipes that it serves could also do.
class NamedLibraries {
public:
  explicit NamedLibraries(const std::string &folder)
      : ocml_(readBitcode(folder + "/ocml.bc")), ockl_(readBitcode(folder + "/ockl.bc")) {}

  void link(Module &module, Loading loading) const {
    if (leavesUndefined(module, "__ocml_"))
      linkBitcode(module, *ocml_, loading);
    if (leavesUndefined(module, "__ockl_"))
      linkBitcode(module, *ockl_, loading);
  }

private:
  std::shared_ptr<llvm::MemoryBuffer> ocml_, ockl_;
};

Link startXla(const std::string &folder) {
  std::vector<std::string> paths;
  for (const char *stem :
       {"opencl", "ocml", "ockl", "oclc_finite_only_off", "oclc_daz_opt_off",
        "oclc_correctly_rounded_sqrt_on", "oclc_unsafe_math_off", "oclc_wavefrontsize64_on",
        "oclc_abi_version_500", "oclc_isa_version_90a"})
    paths.push_back(folder + "/" + stem + ".bc");
  return [paths](Module &module) { linkFiles(module, paths); };
}

template <Loading loading> Link startNamedLibraries(const std::string &folder) {
  return [libraries = NamedLibraries(folder)](Module &module) {
    libraries.link(module, loading);
    defineControls(module);
  };
}

class SliceCache {
public:
  explicit SliceCache(const std::string &folder) : libraries_(folder) {}

  void link(Module &module) {
    std::vector<const std::string *> needed;
    for (const llvm::Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic())
        needed.push_back(&sliceFor(function));
    for (const std::string *slice : needed)
      linkBitcode(module, {*slice, "slice"}, Loading::Whole);
    defineControls(module);
  }

private:
  const std::string &sliceFor(const llvm::Function &wanted) {
    const std::lock_guard lock(mutex_);
    std::string &bitcode = slices_[wanted.getName().str()];
    if (!bitcode.empty())
      return bitcode;
    Module slice("slice", wanted.getContext());
    slice.setTargetTriple(wanted.getParent()->getTargetTriple());
    slice.setDataLayout(wanted.getParent()->getDataLayout());
    slice.getOrInsertFunction(wanted.getName(), wanted.getFunctionType());
    libraries_.link(slice, Loading::Lazy);
    slice.getFunction(wanted.getName())->setLinkage(llvm::GlobalValue::ExternalLinkage);
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(slice, stream);
    return bitcode;
  }

  NamedLibraries libraries_;
  std::mutex mutex_;
  std::map<std::string, std::string> slices_;
};

Link startCachedSlices(const std::string &folder) {
  return [cache = std::make_shared<SliceCache>(folder)](Module &module) { cache->link(module); };
}

/// The one-liner, with its search and all its checks, as a JIT would call it.
Link startBcresolve(const std::string &folder) {
  setenv("HIP_DEVICE_LIB_PATH", folder.c_str(), 1);
  return [](Module &module) { orExit(linkDeviceLibraries(module, processor)); };
}

} // namespace

const std::vector<Recipe> &recipes() {
  static const std::vector<Recipe> all = {
      {"XLA 2.x: lazily load three libraries and seven controls", startXla},
      {"parse the needed libraries whole", startNamedLibraries<Loading::Whole>},
      {"best known: lazily load the needed ones, controls in place",
       startNamedLibraries<Loading::Lazy>},
      {"cached bitcode for each symbol", startCachedSlices},
      {"bcresolve", startBcresolve}};
  return all;
}

} // namespace bcresolve::benchmark
