#include "functions.h"

#include "llvm_versions/llvm_compat.h"
#include "search/install.h"
#include "sweep.h"
#include "translate/newer_bitcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace bcresolve::sweep {
namespace {

/// A named struct is spelt out, since the kernels' module does not have the name.
std::string spell(const llvm::Type &type) {
  if (!type.isStructTy())
    return compose("{0}", type);
  std::vector<std::string> members;
  for (const llvm::Type *member : type.subtypes())
    members.push_back(spell(*member));
  return "{" + llvm::join(members, ", ") + "}";
}

Parameter describe(const llvm::Type &type, llvm::AttributeSet attributes) {
  return {spell(type), attributes.hasAttribute(llvm::Attribute::ZExt)   ? " zeroext"
                       : attributes.hasAttribute(llvm::Attribute::SExt) ? " signext"
                                                                        : ""};
}

Function describe(const llvm::Function &function) {
  const llvm::AttributeList attributes = function.getAttributes();
  Function described{
      function.getName().str(), describe(*function.getReturnType(), attributes.getRetAttrs()), {}};
  for (const llvm::Argument &argument : function.args())
    described.parameters.push_back(
        describe(*argument.getType(), attributes.getParamAttrs(argument.getArgNo())));
  return described;
}

std::string kernelCalling(const Function &function) {
  std::string loads;
  std::vector<std::string> types;
  std::vector<std::string> arguments;
  for (const auto &[index, parameter] : llvm::enumerate(function.parameters)) {
    // Pointers to constant memory are image descriptors, which must be the same in every lane.
    loads += compose("  %a{0} = load volatile {1}, ptr addrspace(1) {2}\n", index, parameter.type,
                     parameter.type == "ptr addrspace(4)" ? "%memory" : "%own");
    types.push_back(parameter.type + parameter.extension);
    arguments.push_back(compose("{0} %a{1}", types.back(), index));
  }
  const std::string &type = function.result.type;
  const std::string callee =
      compose("{0} {1} @{2}", function.result.extension, type, function.name);
  std::string call = compose("call {0}({1})", callee, llvm::join(arguments, ", "));
  if (type != "void")
    call = compose("%r = {0}\n  store volatile {1} %r, ptr addrspace(1) %own", call, type);
  return compose(R"(declare {0}({1})
define amdgpu_kernel void @k.{2}(ptr addrspace(1) %memory) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [64 x i8], ptr addrspace(1) %memory, i32 %lane
{3}  {4}
  store volatile i32 {5}, ptr addrspace(1) %own
  ret void
}
)",
                 callee, llvm::join(types, ", "), function.name, loads, call, markerOf(function));
}

} // namespace

std::vector<Function> publicFunctions(const std::string &folder) {
  const System system({});
  const auto install = orExit(llvm::errorOrToExpected(openInstall(system, folder)));
  if (!install)
    orExit(llvm::createStringError("no device libraries in " + folder));
  std::vector<Function> functions;
  for (const char *stem : {"ocml", "ockl"}) {
    const LibraryFile file = orExit(readLibraryFile(system, install->pathOf(stem)));
    const auto context = makeQuietContext();
    const LazyModule library = orExit(loadTranslated(file.contents->getBuffer(), stem, *context));
    for (const llvm::GlobalValue &global : library.module->global_values())
      if (const auto *function = llvm::dyn_cast<llvm::Function>(global.getAliaseeObject());
          function && !global.isDeclaration() && !global.hasLocalLinkage() &&
          startsWith(global.getName(), compose("__{0}_", stem))) {
        functions.push_back(describe(*function));
        functions.back().name = global.getName();
      }
  }
  return functions;
}

std::string kernelsCalling(ArrayRef<Function> functions) {
  std::string text =
      "target triple = \"amdgcn-amd-amdhsa\"\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n";
  for (const Function &function : functions)
    text += kernelCalling(function);
  return text;
}

uint32_t markerOf(const Function &function) {
  return static_cast<uint32_t>(llvm::xxh3_64bits(function.name)) >> 1;
}

} // namespace bcresolve::sweep
