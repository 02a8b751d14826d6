#include "link/module_facts.h"

#include "link/data_layout.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "llvm_versions/llvm_compat.h"
#include "llvm_versions/target_spelling.h"
#include "plan/controls.h"
#include "search/bitcode_summary.h"
#include "target/feature_names.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

class FactReader {
public:
  explicit FactReader(const llvm::Module &module) : module_(module), words_(module) {
    const std::string &name = module.getModuleIdentifier();
    facts_.name = name.empty() ? "the module" : name;
  }

  Expected<ModuleFacts> read(StringRef triple) {
    readTriple(triple);
    readFlags();
    for (const llvm::Function &function : module_)
      if (!function.isDeclaration())
        readFunction(function);
    for (const ControlSymbol &symbol : controlSymbols)
      if (const auto value = integerValueOf(module_.getNamedValue(symbol.name)))
        readControl(symbol, *value);
    checkFunctionsAgainstWhole();
    inferCodeObjectVersion();
    if (conflict_)
      return fail(std::move(*conflict_));
    return std::move(facts_);
  }

private:
  template <typename T>
  void state(Stated<T> &fact, T value, const char *what, const char *kind, StringRef name) {
    if (fact && (fact->value == value || conflict_))
      return;
    Stated<T> other = Statement<T>{std::move(value), std::string(kind) + " " + quote(name)};
    if (fact)
      compare(fact, other, what);
    else
      fact = std::move(other);
  }

  template <typename T>
  void compare(const Stated<T> &first, const Stated<T> &second, const char *what) {
    if (first && second && first->value != second->value && !conflict_)
      conflict_ = Diagnostic{BCR_ERROR_CONFLICT,
                             compose("{0} disagrees with itself on the {1}", facts_.name, what),
                             "build all of the module with the same setting, or split it",
                             {{"between", compose("{0} ({1})", first->where, first->value)},
                              {"and", compose("{0} ({1})", second->where, second->value)}}};
  }

  void checkFunctionsAgainstWhole() {
    for (const FunctionFacts &stated : facts_.ofFunctions) {
      compare(stated.waveSize, facts_.waveSize, "wave size");
      compare(stated.daz, facts_.daz, "flushing of denormals");
    }
  }

  void readTriple(StringRef triple) {
    if (const std::string name = processorInTriple(triple); !name.empty())
      state(endsWith(name, "-generic") ? facts_.family : facts_.processor, name, "target",
            "the triple", triple);
  }

  std::optional<unsigned> flagValue(StringRef flag) const {
    const auto *value =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(module_.getModuleFlag(flag));
    return value ? std::optional<unsigned>(value->getLimitedValue(~0U)) : std::nullopt;
  }

  void readFlags() {
    for (StringRef flag : {newVersionFlag, oldVersionFlag})
      if (const auto value = flagValue(flag))
        state(facts_.codeObjectVersion, *value / 100, "code object version", "module flag", flag);
    if (const auto value = flagValue(xnackFlag))
      state(facts_.xnack, *value != 0, "xnack setting", "module flag", xnackFlag);
    if (const auto value = flagValue(sramEccFlag))
      state(facts_.sramEcc, *value != 0, "sramecc setting", "module flag", sramEccFlag);
    for (StringRef producer : producersOf(module_))
      if (const unsigned major = majorVersionIn(producer.split("clang version").second);
          major > facts_.clangMajor) {
        facts_.clangMajor = major;
        producer_ = producer;
      }
  }

  /// The hidden arguments follow a kernel's own, and code object version 5 rearranged them.
  void readHiddenArgumentSize(const llvm::Function &kernel) {
    constexpr unsigned sizeInVersion4 = 56, sizeInVersion5 = 256;
    const llvm::Attribute attribute = kernel.getFnAttribute("amdgpu-implicitarg-num-bytes");
    const unsigned size =
        attribute.isValid() ? parseUnsigned(attribute.getValueAsString()).value_or(0) : 0;
    const bool suitsOnlyVersion4 = size != 0 && size <= sizeInVersion4;
    if (suitsOnlyVersion4 && mayReadHiddenArguments())
      state(facts_.codeObjectVersion, 4U, "code object version",
            "the size of the hidden arguments of", kernel.getName());
    else if (suitsOnlyVersion4)
      facts_.usualCodeObjectVersion = 4;
    hasRoomForVersion5_ |= size >= sizeInVersion5;
  }

  bool readsHiddenArguments() const {
    const llvm::Function *address = module_.getFunction("llvm.amdgcn.implicitarg.ptr");
    return address && !address->use_empty();
  }

  /// Also through what is yet to be linked. ocml reads none.
  bool mayReadHiddenArguments() const {
    return readsHiddenArguments() || llvm::any_of(module_, [](const llvm::Function &function) {
             return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
                    !startsWith(function.getName(), "__ocml_");
           });
  }

  void inferCodeObjectVersion() {
    // Up to then clang states only a version other than 4.
    constexpr unsigned lastSilentClang = 16;
    if (facts_.codeObjectVersion)
      return;
    if (facts_.clangMajor != 0 && facts_.clangMajor <= lastSilentClang) {
      facts_.usualCodeObjectVersion = 4;
      if (readsHiddenArguments())
        state(facts_.codeObjectVersion, 4U, "code object version",
              "its reading of the hidden arguments as laid out by", producer_);
    } else if (readsHiddenArguments() && !asksForLayout()) {
      // As this LLVM's back end would lay them out, whichever ROCm is installed.
      facts_.impliedCodeObjectVersion = {
          hasRoomForVersion5_ || LLVM_VERSION_MAJOR >= firstLlvmWithVersion5 ? 5U : 4U,
          "its reading of the hidden arguments"};
    }
  }

  /// As OpenMP's runtime does, which then suits every version.
  bool asksForLayout() const {
    const llvm::GlobalValue *version = module_.getNamedValue(mainSymbol(Control::Abi).name);
    return version && !version->use_empty() && !hasRoomForVersion5_;
  }

  /// Some front ends put a whole target ID there, such as "gfx90a:xnack-".
  void readProcessor(StringRef cpu, StringRef function) {
    if (cpu.empty() || startsWith(cpu, "generic"))
      return;
    std::optional<Processor> processor = findProcessor(cpu);
    if (const auto id = processor ? std::optional<TargetId>() : readTargetId(cpu, function))
      processor = id->processor;
    state(facts_.processor, processor ? processor->name : cpu.str(), "target", "function",
          function);
  }

  std::optional<TargetId> readTargetId(StringRef text, StringRef function) {
    Expected<TargetId> id = parseTargetId(text);
    if (llvm::errorToBool(id.takeError()))
      return std::nullopt;
    if (const std::optional<bool> on = id->xnack)
      state(facts_.xnack, *on, "xnack setting", "function", function);
    if (const std::optional<bool> on = id->sramEcc)
      state(facts_.sramEcc, *on, "sramecc setting", "function", function);
    return *id;
  }

  void readFunction(const llvm::Function &function) {
    const auto attribute = [&](StringRef key) {
      return function.getFnAttribute(key).getValueAsString();
    };
    const StringRef name = function.getName();
    readProcessor(attribute("target-cpu"), name);
    readFeatures(attribute("target-features"), name);
    if (isKernel(function)) {
      readHiddenArgumentSize(function);
      facts_.isOpenCl |= function.hasMetadata() && function.getMetadata("kernel_arg_addr_space");
    }

    const FunctionWords words = words_.read(function);
    const auto record = [&](auto &fact, auto value) { state(fact, value, "", "function", name); };
    auto &[off, on] = facts_.ofFunctions;
    if (const std::optional<unsigned> size = words.waveSize) {
      record((*size == 64 ? on : off).waveSize, *size);
      if (words.namesBothWaveSizes || function.hasFnAttribute(speaksForModuleKey))
        state(facts_.waveSize, *size, "wave size", "function", name);
      if (words.namesBothWaveSizes)
        state(facts_.waveSize, *size == 64 ? 32U : 64U, "wave size", "function", name);
    }
    if (words.daz)
      record((*words.daz ? on : off).daz, *words.daz);
    // An option that allows shortcuts does not oblige a careful function to take them.
    if (words.finiteOnly == true)
      record(on.finiteOnly, true);
    if (words.unsafeMath == true)
      record(on.unsafeMath, true);
    if (words.correctlyRoundedSqrt == false)
      record(off.correctlyRoundedSqrt, false);
  }

  void readFeatures(StringRef features, StringRef function) {
    // Most functions of a module have the same long list.
    if (std::exchange(lastFeatures_, features).data() == features.data())
      return;
    for (StringRef feature : meantFeatures(features))
      if (isOneOf(feature, {"+xnack", "-xnack"}))
        state(facts_.xnack, feature.front() == '+', "xnack setting", "function", function);
      else if (isOneOf(feature, {"+sramecc", "-sramecc"}))
        state(facts_.sramEcc, feature.front() == '+', "sramecc setting", "function", function);
      else
        facts_.features.try_emplace(feature.str(), function.str());
  }

  void readControl(const ControlSymbol &symbol, unsigned value) {
    const auto record = [&](auto &fact, auto meaning, const char *what) {
      state(fact, meaning, what, "constant", symbol.name);
    };
    switch (symbol.control) {
    case Control::Daz:
      return record(facts_.daz, value != 0, "flushing of denormals");
    case Control::UnsafeMath:
      return record(facts_.unsafeMath, value != 0, "unsafe maths");
    case Control::FiniteOnly:
      return record(facts_.finiteOnly, value != 0, "finite-only maths");
    case Control::CorrectlyRoundedSqrt:
      return record(facts_.correctlyRoundedSqrt, value != 0, "rounding of sqrt");
    case Control::Wave:
      return record(facts_.waveSize, (symbol.bits == 8 ? value != 0 : value == 6) ? 64U : 32U,
                    "wave size");
    case Control::Isa:
      return record(facts_.isaNumber, value, "ISA number");
    case Control::Abi:
      return record(facts_.codeObjectVersion, value / 100, "code object version");
    }
  }

  const llvm::Module &module_;
  WordReader words_;
  ModuleFacts facts_;
  StringRef lastFeatures_;
  StringRef producer_;
  bool hasRoomForVersion5_ = false;
  std::optional<Diagnostic> conflict_;
};

} // namespace

Expected<ModuleFacts> readModuleFacts(const llvm::Module &module) {
  const std::string triple = tripleOf(module);
  if (startsWith(triple, "spirv"))
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} is for SPIR-V, which the runtime links when it loads the code",
                        module.getModuleIdentifier()),
                "link no device library to it, or build it for a processor such as gfx90a");
  // An empty or partial triple is completed when the module is linked.
  if (!triple.empty() && !isRocmTriple(triple))
    return fail(
        BCR_ERROR_INVALID_MODULE,
        compose("{0} is for {1}, not for an AMD GPU under ROCm", module.getModuleIdentifier(),
                quote(triple)),
        compose("build it for the triple {0} (for HIP, clang's --cuda-device-only)", hsaTriple));
  if (Error error = checkDataLayout(module, module.getDataLayoutStr()))
    return error;
  return FactReader(module).read(triple);
}

} // namespace bcresolve
