#include "codegen/library_functions.h"

#include "codegen/quick_pipeline.h"
#include "os/records.h"
#include "reply.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

/// Copies what a function reaches, in the order of first use and with no trace of its module.
class Extractor final : public llvm::ValueMaterializer {
public:
  explicit Extractor(llvm::Module &into) : into_(into) {}

  /// Null if it reaches what is not a function or a constant.
  llvm::Function *extract(const llvm::Function &function) {
    auto *root = llvm::cast<llvm::Function>(map(&function));
    // The list grows meanwhile.
    for (size_t index = 0; index < pending_.size(); ++index) // NOLINT(modernize-loop-convert)
      define(*pending_[index]);
    return isPlain_ ? root : nullptr;
  }

  llvm::Value *materialize(llvm::Value *value) override {
    const auto *global = llvm::dyn_cast<llvm::GlobalValue>(value);
    if (!global)
      return nullptr;
    const bool isDefined = !global->isDeclaration();
    const auto linkage =
        isDefined ? llvm::GlobalValue::InternalLinkage : llvm::GlobalValue::ExternalLinkage;
    const std::string name =
        isDefined ? "part" + std::to_string(pending_.size()) : global->getName().str();
    if (isDefined)
      pending_.push_back(global);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(global)) {
      isPlain_ &= isDefined || function->isIntrinsic();
      return llvm::Function::Create(function->getFunctionType(), linkage, name, into_);
    }
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(global);
    isPlain_ &= variable && variable->isConstant() && variable->hasDefinitiveInitializer();
    auto *copy = new llvm::GlobalVariable(
        into_, global->getValueType(), /*isConstant=*/true, linkage, nullptr, name, nullptr,
        llvm::GlobalValue::NotThreadLocal, global->getAddressSpace());
    copy->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    copy->setAlignment(variable ? variable->getAlign() : std::nullopt);
    return copy;
  }

private:
  llvm::Value *map(const llvm::Value *value) {
    return llvm::MapValue(value, values_, llvm::RF_None, nullptr, this);
  }

  void define(const llvm::GlobalValue &global) {
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global))
      llvm::cast<llvm::GlobalVariable>(map(variable))
          ->setInitializer(llvm::cast<llvm::Constant>(map(variable->getInitializer())));
    const auto *function = llvm::dyn_cast<llvm::Function>(&global);
    if (!function)
      return;
    auto *copy = llvm::cast<llvm::Function>(map(function));
    for (const auto &[from, to] : llvm::zip(function->args(), copy->args()))
      values_[&from] = &to;
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(copy, function, values_, llvm::CloneFunctionChangeType::ClonedModule,
                            returns, "", nullptr, nullptr, this);
    copy->setLinkage(llvm::GlobalValue::InternalLinkage);
    // Nothing but a leaf does without a stack.
    copy->removeFnAttr(llvm::Attribute::NoInline);
  }

  llvm::Module &into_;
  llvm::ValueToValueMapTy values_;
  std::vector<const llvm::GlobalValue *> pending_;
  bool isPlain_ = true;
};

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
    llvm::StringRef name = orFail(symbol.getName(), context);
    if (orFail(symbol.getFlags(), context) & llvm::object::SymbolRef::SF_Undefined)
      return false;
    if (name.consume_front(function.name + "."))
      usage[name] = orFail(symbol.getValue(), context);
  }
  function.registers.vgprs = usage.lookup("num_vgpr");
  function.registers.sgprs = usage.lookup("numbered_sgpr");
  return function.registers.vgprs > 0 && function.registers.sgprs > 0 &&
         llvm::all_of(forbiddenUsage,
                      [&](const char *key) { return usage.count(key) && usage.lookup(key) == 0; });
}

/// lld would add each object's metadata note to the kernels', and old runtimes read only one.
void excludeNotes(const llvm::object::ELF64LEObjectFile &file, std::string &object) {
  for (const auto &section : orFail(file.getELFFile().sections(), "cannot read the sections"))
    if (section.sh_type == llvm::ELF::SHT_NOTE) {
      auto changed = section;
      changed.sh_flags = changed.sh_flags | llvm::ELF::SHF_EXCLUDE;
      const auto offset = reinterpret_cast<const char *>(&section) - object.data();
      std::memcpy(&object[offset], &changed, sizeof changed);
    }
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

LibraryFunction LibraryFunction::parse(llvm::StringRef bytes) {
  const std::optional<Records> records = Records::parse(bytes);
  if (!records)
    fail("the machine code of a library function is damaged");
  return {records->valueOf("name").str(), RegisterCounts::parse(records->valueOf("registers")),
          records->all("attribute"), records->valueOf("object").str()};
}

std::string LibraryFunction::serialise() const {
  Records records;
  records.add("name", name).add("registers", registers.str()).add("object", object);
  for (const std::string &attribute : attributes)
    records.add("attribute", attribute);
  return records.serialise();
}

std::string compileAlone(const llvm::Function &function, const MachineChoice &choice,
                         BackEnds &backEnds) {
  const llvm::Module &source = *function.getParent();
  llvm::Module module("function", source.getContext());
  module.setTargetTriple(source.getTargetTriple());
  module.setDataLayout(source.getDataLayout());
  constexpr const char *versionFlag = "amdhsa_code_object_version";
  module.addModuleFlag(llvm::Module::Error, versionFlag, source.getModuleFlag(versionFlag));
  llvm::Function *copy = Extractor(module).extract(function);
  if (!copy)
    return "";
  copy->setName(function.getName());
  copy->setLinkage(llvm::GlobalValue::ExternalLinkage);
  copy->setVisibility(llvm::GlobalValue::HiddenVisibility);
  copy->removeFnAttr(llvm::Attribute::AlwaysInline);

  BackEnd &backEnd = backEnds.forModule(module, choice);
  optimiseQuickly(module, backEnd.machine(), choice.level);
  if (copy->getInstructionCount() < smallestWorthACall || !isSelfContained(*copy))
    return "";
  LibraryFunction compiled{function.getName().str(), {}, {}, {}};
  for (const llvm::Attribute &attribute : copy->getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with(inputPrefix))
      compiled.attributes.push_back(attribute.getKindAsString().str());
  keepUsageSymbols(*copy);
  compiled.object = backEnd.generate(module);
  const auto file = orFail(llvm::object::ELF64LEObjectFile::create({compiled.object, "function"}),
                           "cannot read the generated object");
  if (!readUsage(file, compiled))
    return "";
  excludeNotes(file, compiled.object);
  return compiled.serialise();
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
  RegisterCounts most;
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
  const auto set = [&](const char *key, unsigned value) {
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
