#include "worker/link/openmp_runtime.h"

#include "link/module_facts.h"
#include "search/layouts.h"
#include "search/variable_value.h"
#include "translate/newer_bitcode.h"

#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

bool callsRuntime(const llvm::Function &function) {
  const StringRef name = function.getName();
  return function.isDeclaration() && !function.use_empty() &&
         (name.starts_with("__kmpc_") || name.starts_with("omp_") || name.starts_with("ompx_") ||
          name.starts_with("__llvm_omp_"));
}

/// clang's own order: LIBRARY_PATH, and then beside the compiler.
std::vector<std::string> runtimeFolders(const System &system, unsigned clangMajor) {
  std::vector<std::string> folders =
      readPathVariable(system, system.variable("LIBRARY_PATH").value_or("")).paths;
  for (const std::string &folder : system.programFolders())
    for (const std::string &name :
         {compose("clang-{0}", clangMajor), std::string("clang"), std::string("amdclang")})
      if (const std::string path = joinPath(folder, name); system.isExecutable(path))
        if (const std::string root = parentPath(parentPath(system.realPath(path)));
            isWithin(root, system.builtIn("/")) || !isWithin(root, "/usr"))
          folders.push_back(joinPath(root, "lib"));
  const auto add = [&](StringRef base, const std::string &pattern) {
    llvm::append_range(folders, expandPattern(system, base, pattern));
  };
  for (const std::string &root :
       readPathVariable(system, system.variable("ROCM_PATH").value_or("")).paths)
    add(root, "{lib,}/llvm/lib");
  add(system.builtIn("/"), compose("usr/lib/llvm-{0}/lib", clangMajor));
  add(system.builtIn("/"), compose("usr/lib64/llvm{0}/lib64", clangMajor));
  add(system.builtIn("/"), "opt/rocm*/{lib,}/llvm/lib");
  return folders;
}

/// Of the LLVM that wrote the first bitcode in a file or an archive; 0 if there is none.
unsigned firstProducerIn(StringRef contents) {
  const StringRef rest = contents.substr(contents.find("BC\xC0\xDE"));
  return producerOf(rest.drop_back(rest.size() % 4));
}

} // namespace

bool isOpenMpModule(const llvm::Module &module) {
  return module.getModuleFlag("openmp-device") != nullptr;
}

Expected<std::optional<Input>> findOpenMpRuntime(const System &system, const llvm::Module &module,
                                                 StringRef target) {
  if (llvm::none_of(module, callsRuntime))
    return std::nullopt;
  Expected<ModuleFacts> facts = readModuleFacts(module);
  if (!facts)
    return facts.takeError();
  const auto id = llvm::expectedToOptional(parseTargetId(target));
  const std::string processor = id                 ? id->processor.name
                                : facts->processor ? facts->processor->value
                                                   : "";
  // Up to clang 19 there is one for each chip.
  const std::string names[] = {compose("libomptarget-amdgpu-{0}.bc", processor),
                               "libomptarget-amdgpu.bc", "amdgcn-amd-amdhsa/libomptarget-amdgpu.bc",
                               "amdgcn-amd-amdhsa/libompdevice.a"};
  for (const std::string &folder : runtimeFolders(system, facts->clangMajor))
    for (const std::string &name : names) {
      const std::string path = joinPath(folder, name);
      const auto file = llvm::expectedToOptional(system.read(path));
      if (!file ||
          (facts->clangMajor != 0 && firstProducerIn((*file)->getBuffer()) != facts->clangMajor))
        continue;
      Input runtime = Input::of(path, (*file)->getBuffer().str());
      runtime.path = path;
      return runtime;
    }
  return std::nullopt;
}

} // namespace bcresolve::worker
