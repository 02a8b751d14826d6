#include "resolver/decision.h"

#include "link/adapt.h"
#include "link/contraction.h"
#include "link/convergence.h"
#include "link/data_layout.h"
#include "link/function_words.h"
#include "link/rounding.h"
#include "link/variants.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace bcresolve {

Decision::Decision(const Settings &defaults, ArrayRef<FunctionChoices> variants,
                   const LoweringPolicy &policy)
    : plan{defaults.with(variants.front())}, policy(policy), defaults_(defaults) {
  for (const FunctionChoices &variant : variants)
    imports.push_back({defaults.with(variant)});
}

Error Decision::findClosuresOnce(const llvm::Module &module, StringRef name) {
  Import &first = imports.front();
  if (imports.size() == 1) {
    const std::unique_ptr<llvm::Module> live =
        erasesDeadCode_ ? llvm::CloneModule(module) : nullptr;
    if (live)
      eraseDeadCode(*live, first.settings, policy.scope);
    const Lowering lowering = planLowering(live ? *live : module, defaults_, policy);
    lowers = lowering.changesModule;
    return computeClosure(live ? *live : module, name, lowering, *first.libraries)
        .moveInto(first.closure);
  }
  // What each variant calls shows only once the steps have been taken.
  lowers = true;
  const std::unique_ptr<llvm::Module> trial = llvm::CloneModule(module);
  prepare(*trial);
  for (unsigned variant = 0; variant < imports.size(); ++variant)
    if (Error error = computeClosure(*trial, name, {}, *imports[variant].libraries, variant)
                          .moveInto(imports[variant].closure))
      return error;
  return Error::success();
}

Error Decision::findClosures(const llvm::Module &module, StringRef name) {
  if (Error error = findClosuresOnce(module, name))
    return error;
  // Finding dead code takes a copy of the module, so it is done only to get rid of a fault.
  erasesDeadCode_ = fault() != nullptr;
  return erasesDeadCode_ ? findClosuresOnce(module, name) : Error::success();
}

Error Decision::planFiles(const std::shared_ptr<const Install> &install, bool hasModule,
                          Warnings &warnings) {
  Reach reach = imports.front().closure.reach;
  for (const Import &other : llvm::drop_begin(imports))
    reach.libraries.insert(other.closure.reach.libraries.begin(),
                           other.closure.reach.libraries.end());
  if (Error error =
          makePlan(imports.front().settings, install, hasModule ? &reach : nullptr, warnings)
              .moveInto(plan))
    return error;
  plan.hasVariants = imports.size() > 1;
  for (const Import &other : llvm::drop_begin(imports)) {
    Warnings repeated;
    Expected<Plan> own = makePlan(other.settings, install, &other.closure.reach, repeated);
    if (!own)
      return own.takeError();
    for (PlannedFile &file : own->files)
      if (llvm::none_of(plan.files, [&](const auto &known) { return known.name == file.name; }))
        plan.files.push_back(std::move(file));
  }
  return Error::success();
}

const Diagnostic *Decision::fault() const {
  for (const Import &import : imports)
    if (import.closure.fault)
      return &*import.closure.fault;
  return nullptr;
}

bool Decision::usesHeap() const {
  return llvm::any_of(imports, [](const Import &import) {
    return llvm::any_of(import.closure.definitions,
                        [](const Symbol *each) { return each->name == "__ockl_dm_alloc"; });
  });
}

std::vector<std::string> Decision::foreignSymbols() const {
  std::vector<std::string> names = imports.front().closure.foreignSymbols;
  for (const Import &other : llvm::drop_begin(imports))
    for (const std::string &name : other.closure.foreignSymbols)
      if (!llvm::is_contained(names, name))
        names.push_back(name);
  return names;
}

void Decision::prepare(llvm::Module &module) const {
  if (imports.size() > 1)
    separateVariants(module, defaults_);
  if (erasesDeadCode_)
    eraseDeadCode(module, plan.settings, policy.scope);
  if (lowers)
    lower(module, defaults_, policy);
}

void Decision::applyTo(llvm::Module &module) const {
  adoptTargetLayout(module);
  adaptToBackEnd(module);
  for (llvm::Function &function : module)
    if (function.hasMetadata() && function.hasMetadata(inputNameKey))
      function.setMetadata(inputNameKey, nullptr);
  prepare(module);
  applyContraction(module, defaults_.contraction);
  for (unsigned variant = 0; variant < imports.size(); ++variant) {
    const Import &import = imports[variant];
    std::optional<TargetAttributes> own;
    const TargetAttributes &attributes =
        import.libraries ? import.libraries->attributes() : own.emplace(import.settings);
    attributes.recordIn(module);
    for (llvm::Function &function : module)
      if (!function.isDeclaration() && variantOf(function) == variant)
        attributes.recordIn(function);
  }
  if (imports.front().libraries)
    importClosures(module, imports);
  if (imports.size() > 1)
    removeVariantMarks(module);
  markConvergentCallers(module);
  keepSignOfRounding(module, policy.llvmMajor);
}

} // namespace bcresolve
