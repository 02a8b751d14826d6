#include "worker/codegen/library_functions.h"

#include "worker/codegen/quick_pipeline.h"
#include "worker/link/extract.h"
#include "worker/reply.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FormatVariadic.h>

namespace bcresolve::worker {
namespace {

/// Below this many instructions, the call costs the code generator as much as the body.
constexpr unsigned smallestWorthACall = 16;

constexpr llvm::StringLiteral inputPrefix = "amdgpu-no-";
constexpr const char *hiddenInputs[] = {"dispatch-id",    "dispatch-ptr",   "implicitarg-ptr",
                                        "lds-kernel-id",  "queue-ptr",      "workgroup-id-x",
                                        "workgroup-id-y", "workgroup-id-z", "workitem-id-x",
                                        "workitem-id-y",  "workitem-id-z"};

constexpr const char *forbiddenUsage[] = {
    "num_agpr",      "private_seg_size",  "uses_flat_scratch", "has_dyn_sized_stack",
    "has_recursion", "has_indirect_call", "num_named_barrier"};

/// A module with no trace of the function's own; null if it reaches what is neither a function nor
/// a constant.
std::unique_ptr<llvm::Module> copyAlone(const llvm::Function &function) {
  std::unique_ptr<llvm::Module> module = extract({&function});
  constexpr const char *versionFlag = "amdhsa_code_object_version";
  llvm::Metadata *version = module->getModuleFlag(versionFlag);
  llvm::StripDebugInfo(*module);
  while (!module->named_metadata_empty())
    module->eraseNamedMetadata(&*module->named_metadata_begin());
  module->addModuleFlag(llvm::Module::Error, versionFlag, version);
  size_t count = 0;
  for (llvm::GlobalValue &global : module->global_values()) {
    auto *callee = llvm::dyn_cast<llvm::Function>(&global);
    auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    if (callee ? callee->isDeclaration() && !callee->isIntrinsic()
               : !variable || !variable->isConstant() || !variable->hasDefinitiveInitializer())
      return nullptr;
    // Nothing but a leaf does without a stack.
    if (callee)
      callee->removeFnAttr(llvm::Attribute::NoInline);
    if (!global.isDeclaration() && global.getName() != function.getName())
      global.setName("part" + std::to_string(count++));
  }
  return module;
}

bool isSelfContained(const llvm::Function &function) {
  return llvm::all_of(hiddenInputs,
                      [&](const char *input) {
                        return function.hasFnAttribute((inputPrefix + input).str());
                      }) &&
         llvm::all_of(*function.getParent(), [&](const llvm::Function &other) {
           return &other == &function || other.isIntrinsic();
         });
}

/// LLVM records what a function uses in symbols, but keeps only those that something declares.
void keepUsageSymbols(llvm::Function &function) {
  const auto keep = [&](const char *key) {
    llvm::Function::Create(function.getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                           function.getName() + "." + key, function.getParent())
        ->setVisibility(llvm::GlobalValue::HiddenVisibility);
  };
  keep("num_vgpr");
  keep("numbered_sgpr");
  llvm::for_each(forbiddenUsage, keep);
}

/// False if the function uses more than registers, or LLVM has not said.
bool readUsage(const llvm::object::ELF64LEObjectFile &file, LibraryFunction &function) {
  const char *const context = "cannot read the generated object";
  llvm::StringMap<uint64_t> usage;
  for (const llvm::object::SymbolRef &symbol : file.symbols()) {
    llvm::StringRef name = orAbandon(symbol.getName(), context);
    if (orAbandon(symbol.getFlags(), context) & llvm::object::SymbolRef::SF_Undefined)
      return false;
    if (name.consume_front(function.name + "."))
      usage[name] = orAbandon(symbol.getValue(), context);
  }
  function.registers.vgprs = usage.lookup("num_vgpr");
  function.registers.sgprs = usage.lookup("numbered_sgpr");
  return function.registers.vgprs > 0 && function.registers.sgprs > 0 &&
         llvm::all_of(forbiddenUsage,
                      [&](const char *key) { return usage.count(key) && usage.lookup(key) == 0; });
}

/// LLVM counts registers through such an alias, but its calls still go to the alias's own name.
void countAs(llvm::Function &counted, llvm::Function &declaration) {
  llvm::LLVMContext &context = counted.getContext();
  const llvm::AttrBuilder attributes(context, declaration.getAttributes().getFnAttrs());
  for (llvm::User *user : declaration.users()) {
    auto *call = llvm::cast<llvm::CallBase>(user);
    call->setAttributes(call->getAttributes().addFnAttributes(context, attributes));
  }
  auto *alias = llvm::GlobalAlias::create(declaration.getFunctionType(), 0,
                                          llvm::GlobalValue::AvailableExternallyLinkage, "",
                                          &counted, counted.getParent());
  alias->setVisibility(llvm::GlobalValue::HiddenVisibility);
  alias->takeName(&declaration);
  declaration.replaceAllUsesWith(alias);
  declaration.eraseFromParent();
}

} // namespace

LibraryFunction compileAlone(const llvm::Function &function, const MachineChoice &choice,
                             BackEnds &backEnds) {
  LibraryFunction inlined{function.getName().str()};
  const std::unique_ptr<llvm::Module> alone = copyAlone(function);
  if (!alone)
    return inlined;
  llvm::Module &module = *alone;
  llvm::Function *copy = module.getFunction(function.getName());
  copy->setLinkage(llvm::GlobalValue::ExternalLinkage);
  copy->setVisibility(llvm::GlobalValue::HiddenVisibility);
  copy->removeFnAttr(llvm::Attribute::AlwaysInline);

  BackEnd &backEnd = backEnds.forModule(module, choice);
  optimiseQuickly(module, backEnd.machine(), choice.level);
  if (copy->getInstructionCount() < smallestWorthACall || !isSelfContained(*copy))
    return inlined;
  LibraryFunction compiled = inlined;
  for (const llvm::Attribute &attribute : copy->getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with(inputPrefix))
      compiled.attributes.push_back(attribute.getKindAsString().str());
  keepUsageSymbols(*copy);
  compiled.object = backEnd.generate(module);
  const auto file =
      orAbandon(llvm::object::ELF64LEObjectFile::create({compiled.object, "function"}),
                "cannot read the generated object");
  if (!readUsage(file, compiled))
    return inlined;
  return compiled;
}

void describeInputs(llvm::Module &module, llvm::ArrayRef<LibraryFunction> functions) {
  for (const LibraryFunction &function : functions) {
    llvm::AttrBuilder attributes(module.getContext());
    for (const std::string &attribute : function.attributes)
      attributes.addAttribute(attribute);
    attributes.addAttribute("amdgpu-agpr-alloc", "0").addAttribute(llvm::Attribute::NoCallback);
    module.getFunction(function.name)->addFnAttrs(attributes);
  }
}

void reserveRegistersFor(llvm::Module &module, llvm::ArrayRef<LibraryFunction> functions) {
  Registers most;
  std::vector<llvm::Function *> called;
  for (const LibraryFunction &function : functions)
    if (llvm::Function *declaration = module.getFunction(function.name)) {
      called.push_back(declaration);
      most.raiseTo(function.registers);
    }
  if (called.empty())
    return;
  // LLVM adds up a kernel's needs from symbols named after its callees, but only from those that
  // have a body. It generates no code for a body of this kind, and so leaves the symbols to be set
  // here. A real stand-in that names the registers was rejected: it costs as much as the kernel.
  llvm::Function &first = *called.front();
  first.setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);
  first.addFnAttr(llvm::Attribute::NoInline);
  first.addFnAttr(llvm::Attribute::NoRecurse);
  llvm::IRBuilder<>(llvm::BasicBlock::Create(module.getContext(), "", &first)).CreateUnreachable();
  std::string directives;
  const auto set = [&](const char *key, uint64_t value) {
    directives += llvm::formatv(".set {0}.{1}, {2}\n", first.getName(), key, value);
  };
  set("num_vgpr", most.vgprs);
  set("numbered_sgpr", most.sgprs);
  set("uses_vcc", 1);
  for (const char *key : forbiddenUsage)
    set(key, 0);
  module.appendModuleInlineAsm(directives);
  // Even such a body goes through every pass, so the others share it.
  for (llvm::Function *declaration : llvm::drop_begin(called))
    countAs(first, *declaration);
}

} // namespace bcresolve::worker
