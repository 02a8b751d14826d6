#include "link/input_words.h"

#include "libraries/library_set.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "llvm_versions/denormal_modes.h"

#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

bool hasCode(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &each) { return !each.isDeclaration(); });
}

std::optional<bool> wordOn(Control control, const FunctionFacts &facts) {
  if (control == Control::Wave)
    return facts.waveSize ? std::optional(facts.waveSize->value == 64) : std::nullopt;
  const Stated<bool> &stated = control == Control::Daz          ? facts.daz
                               : control == Control::UnsafeMath ? facts.unsafeMath
                               : control == Control::FiniteOnly ? facts.finiteOnly
                                                                : facts.correctlyRoundedSqrt;
  return stated ? std::optional(stated->value) : std::nullopt;
}

void writeWord(llvm::Function &function, const FunctionWords &words, Control control, bool on) {
  if (control == Control::Daz) {
    // Code that allows for denormals may be called from anywhere.
    if (!words.daz && (on || isKernel(function)))
      setDenormalModes(function, {denormalModesOf(function).general, on ? flushMode : keepMode});
  } else if (control == Control::Wave) {
    const StringRef features = function.getFnAttribute("target-features").getValueAsString();
    if (!words.waveSize)
      function.addFnAttr("target-features", compose("{0}{1}+wavefrontsize{2}", features,
                                                    features.empty() ? "" : ",", on ? 64 : 32));
  } else {
    const StringRef key = control == Control::UnsafeMath   ? unsafeMathKey
                          : control == Control::FiniteOnly ? finiteOnlyKey
                                                           : roundedSqrtKey;
    if (!function.hasFnAttribute(key))
      function.addFnAttr(key, on ? "true" : "false");
  }
}

void makePrivate(llvm::GlobalObject &global) {
  global.setLinkage(llvm::GlobalValue::InternalLinkage);
  global.setComdat(nullptr);
}

void confine(llvm::Module &module, Control control, bool on) {
  WordReader reader(module);
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    writeWord(function, reader.read(function), control, on);
    // Another tool has linked it, and it reads this input's constant.
    if (function.hasLinkOnceLinkage() && homeLibrary(function.getName()))
      makePrivate(function);
  }
  for (const ControlSymbol &symbol : controlSymbols)
    if (llvm::GlobalVariable *constant = module.getNamedGlobal(symbol.name);
        symbol.control == control && constant && constant->hasInitializer()) {
      makePrivate(*constant);
      constant->setName(symbol.name + ".input");
    }
}

} // namespace

void confineControls(ArrayRef<llvm::Module *> inputs, ArrayRef<ModuleFacts> facts) {
  for (Control control : {Control::Daz, Control::UnsafeMath, Control::FiniteOnly,
                          Control::CorrectlyRoundedSqrt, Control::Wave}) {
    std::set<std::optional<bool>> words;
    for (size_t index = 0; index < inputs.size(); ++index)
      if (hasCode(*inputs[index]))
        words.insert(wordOn(control, facts[index]));
    for (size_t index = 0; words.size() > 1 && index < inputs.size(); ++index)
      if (const auto on = wordOn(control, facts[index]); on && hasCode(*inputs[index]))
        confine(*inputs[index], control, *on);
  }
}

} // namespace bcresolve
