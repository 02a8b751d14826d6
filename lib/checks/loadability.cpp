#include "checks/loadability.h"

#include "checks/contents.h"
#include "link/closure.h"
#include "plan/releases.h"
#include "target/machine.h"

namespace bcresolve {
namespace {

/// HIP 5.2 loads none, and 6.3 loads clang 19's but not clang 22's. Later ones are untried.
unsigned newestCompressionLoadedBy(HipVersion hip) {
  return hip < HipVersion(6, 0) ? 0 : hip <= HipVersion(6, 3) ? 2 : ~0U;
}

Check refusal(const char *cause, bcr_error_code code, std::string message, std::string fix) {
  return failed(cause, fail(code, std::move(message), std::move(fix)));
}

/// HIP picks from a bundle by a table of its own, which is shorter than LLVM's.
bool isMappedToFamilyByHip(const Processor &processor) {
  return processor.isaNumber <= 11501 || processor.family == "gfx12-generic";
}

/// It errs towards no: AMD adds some chips before LLVM has them.
bool predates(const HipRuntime &runtime, const Processor &chip) {
  // The first HIP that may know the chips of each LLVM and later ones.
  constexpr std::pair<unsigned, HipVersion> firstHip[] = {{16, {5, 5}}, {18, {6, 0}}, {21, {7, 0}}};
  return llvm::any_of(firstHip, [&](const auto &row) {
    return chip.firstLlvm >= row.first && HipVersion(runtime.major, runtime.minor) < row.second;
  });
}

class LoadJudge {
public:
  LoadJudge(const System &system, const Input &file, const Contents &contents,
            std::optional<HipRuntime> runtime, bool isOwnRuntime, std::vector<Check> &checks)
      : system_(system), file_(file), bundle_(contents.bundle), objects_(contents.objects),
        runtime_(std::move(runtime)), isOwnRuntime_(isOwnRuntime), checks_(checks) {}

  void judgeFor(const TargetId &device, bool lacksAtomics) {
    if (!bundle_.kpackPaths.empty())
      return add(findKpack(system_, file_, bundle_.kpackPaths, &device));
    const size_t before = findings_;
    const CodeObjectFacts *object = choose(device);
    if (!object)
      return;
    if (runtime_ && predates(*runtime_, device.processor))
      tooNew(compose("code for {0}, a chip that it predates", device.processor.name),
             "name the runtime that will load it with --hip-library");
    // A program has one for each of its source files.
    std::vector<std::string> callingHost;
    for (const CodeObjectFacts &each : objects_) {
      if (each.target() != object->target())
        continue;
      judgeAlone(each);
      for (const KernelFacts &kernel : each.kernels)
        if (llvm::any_of(kernel.arguments, [](const KernelArgument &argument) {
              return argument.kind == "hidden_hostcall_buffer";
            }))
          callingHost.push_back(kernel.name);
    }
    if (lacksAtomics && !callingHost.empty())
      refuseHostCalls(callingHost, device);
    if (object->processor != device.processor.name && !isMappedToFamilyByHip(device.processor) &&
        isBundle(*file_.contents))
      add({"chip", Status::Warning,
           warning(
               BCR_WARNING_RUNTIME_MISMATCH,
               compose("{0} can run code for {1}, but HIP may not pick that from a bundle for it",
                       device.processor.name, object->processor),
               compose("build it for {0} too", device.processor.name))});
    if (findings_ == before)
      add(passed("loads", compose("on {0}, {1}", device.str(), proviso(*object, device))));
  }

  void judgeAlone(const CodeObjectFacts &object) {
    if (object.isRelocatable)
      add(refusal(
          "linking", BCR_ERROR_INVALID_MODULE,
          compose("the code for {0} is a relocatable object, not yet linked", object.target()),
          compose("link it: bcresolve compile {0} -o OUT", shellWord(file_.name))));
    else if (!object.undefinedSymbols.empty())
      refuseUndefined(object);
    judgeVersion(object);
  }

private:
  /// Many code objects of a library may have one fault.
  void add(Check check) {
    ++findings_;
    if (said_.insert(check.name + check.finding.message).second)
      checks_.push_back(std::move(check));
  }

  void refuseHostCalls(ArrayRef<std::string> kernels, const TargetId &device) {
    Diagnostic error{BCR_ERROR_UNSUPPORTED_FUNCTION,
                     compose("this machine's {0} has no PCIe atomics, so HIP will not launch {1}, "
                             "which may use printf, assert or malloc",
                             device.processor.name, readableName(kernels.front())),
                     "build it without those (clang: -DNDEBUG, -mprintf-kind=buffered),\n"
                     "or move the card to a slot that is wired to the CPU"};
    add(failed("atomics", fail(error.mentionOthers(kernels))));
  }

  void judgeSpirv(const TargetId &device) {
    if (runtime_ && HipVersion(runtime_->major, runtime_->minor) < HipVersion(6, 4))
      return tooNew(compose("SPIR-V, and there is no other code for {0}", device.str()),
                    compose("build it for {0}", device.processor.name));
    add(passed("loads", compose("on {0}, as SPIR-V that {1} compiles", device.str(),
                                runtime_ ? runtime_->describe() : "HIP 6.4 or later")));
  }

  void tooNew(const std::string &what, const std::string &fix) {
    Check check = refusal("version", BCR_ERROR_CONFLICT,
                          compose("{0} does not load {1}", runtime_->describe(), what),
                          fix + ",\nor use a newer ROCm's runtime");
    // It may be meant for another machine, with another runtime.
    if (!isOwnRuntime_)
      check.status = Status::Warning;
    add(std::move(check));
  }

  const CodeObjectFacts *choose(const TargetId &device) {
    const CodeObjectFacts *nearest = nullptr;
    std::vector<std::string> targets;
    for (const std::string &processor : {device.processor.name, device.processor.family})
      for (const CodeObjectFacts &object : objects_) {
        if (object.processor != processor)
          continue;
        TargetId id{device.processor, object.sramEcc, object.xnack};
        if (id.runsOn(device))
          return &object;
        nearest = nearest ? nearest : &object;
      }
    if (bundle_.hasSpirv) {
      judgeSpirv(device);
      return nullptr;
    }
    for (const CodeObjectFacts &object : objects_)
      if (!llvm::is_contained(targets, object.target()))
        targets.push_back(object.target());
    const std::string mismatch =
        compose("the code is for {0}, and the GPU is {1}", listInWords(targets), device.str());
    if (!nearest) {
      add(refusal("chip", BCR_ERROR_UNSUPPORTED_TARGET, mismatch,
                  compose("build it for {0} (clang: --offload-arch={0})", device.processor.name)));
      return nullptr;
    }
    const auto differ = [](std::optional<bool> code, std::optional<bool> gpu) {
      return code && gpu && code != gpu;
    };
    const std::string rebuild =
        compose("build it for {0}, which suits either setting", device.processor.name);
    if (differ(nearest->xnack, device.xnack))
      add(refusal("xnack", BCR_ERROR_CONFLICT, mismatch,
                  compose("{0},\nor run with HSA_XNACK={1} if the GPU allows that", rebuild,
                          nearest->xnack == true ? 1 : 0)));
    if (differ(nearest->sramEcc, device.sramEcc))
      add(refusal("sramecc", BCR_ERROR_CONFLICT, mismatch, rebuild));
    return nullptr;
  }

  void refuseUndefined(const CodeObjectFacts &object) {
    const std::string &first = object.undefinedSymbols.front();
    Diagnostic error{
        BCR_ERROR_UNDEFINED_SYMBOL,
        compose("the code for {0} leaves {1} undefined", object.target(), readableName(first)),
        isDeviceLibraryName(first)
            ? "link the device libraries into its LLVM IR before code is generated, "
              "as `bcresolve compile` does"
            : adviceForForeignSymbol(first)};
    add(failed("symbols", fail(error.mentionOthers(object.undefinedSymbols))));
  }

  void judgeVersion(const CodeObjectFacts &object) {
    if (!runtime_)
      return;
    const HipVersion hip = {runtime_->major, runtime_->minor};
    const auto abilities = abilitiesOf(hip);
    const unsigned newest = abilities.newestCodeObjectVersion;
    if (endsWith(object.processor, "-generic") && !abilities.loadsGenericTargets)
      tooNew("code for a generic target", "build it for the chip itself");
    else if (object.codeObjectVersion > newest)
      tooNew(compose("code object version {0}", object.codeObjectVersion),
             compose("build it as version {0} (clang: -mcode-object-version={0})", newest));
    else if (bundle_.compressionVersion > newestCompressionLoadedBy(hip))
      tooNew("a bundle that is compressed in this way",
             "build it without clang's --offload-compress");
  }

  std::string proviso(const CodeObjectFacts &object, const TargetId &device) const {
    std::string text = runtime_ ? "with " + runtime_->describe()
                                : compose("with a runtime that knows code object version {0}",
                                          object.codeObjectVersion);
    const auto hasTwin = [&](std::optional<bool> sramEcc, std::optional<bool> xnack) {
      return llvm::any_of(objects_, [&](const CodeObjectFacts &each) {
        return each.processor == object.processor && each.sramEcc == sramEcc && each.xnack == xnack;
      });
    };
    if (object.xnack && !device.xnack && !hasTwin(object.sramEcc, !*object.xnack))
      text += compose(", if xnack is {0}", *object.xnack ? "on" : "off");
    if (object.sramEcc && !device.sramEcc && !hasTwin(!*object.sramEcc, object.xnack))
      text += compose(", if sramecc is {0}", *object.sramEcc ? "on" : "off");
    return text;
  }

  const System &system_;
  const Input &file_;
  const Bundle &bundle_;
  const ArrayRef<CodeObjectFacts> objects_;
  const std::optional<HipRuntime> runtime_;
  const bool isOwnRuntime_;
  std::vector<Check> &checks_;
  std::set<std::string> said_;
  size_t findings_ = 0;
};

/// HIP's own list has the xnack and sramecc settings, which the driver's topology lacks.
std::vector<TargetId> machineDevices(const System &system, const std::optional<HipRuntime> &runtime,
                                     Warnings &warnings) {
  const std::vector<std::string> names = runtime && !runtime->devices.empty()
                                             ? runtime->devices
                                             : visibleTargets(findGpus(system, warnings));
  std::vector<TargetId> devices;
  for (const std::string &name : names) {
    std::optional<TargetId> device = parseDevice(name);
    if (device &&
        llvm::none_of(devices, [&](const auto &each) { return each.str() == device->str(); }))
      devices.push_back(std::move(*device));
  }
  return devices;
}

} // namespace

Expected<Inspection> judgeLoading(const Driver &driver, const Input &file, StringRef target,
                                  Journal &journal) {
  std::vector<TargetId> devices;
  if (!target.empty())
    if (Error error = parseTargetId(target).moveInto(devices.emplace_back()))
      return error;
  Expected<Contents> contents = readContents(driver, file);
  if (!contents)
    return contents.takeError();
  Verdict verdict{std::move(contents->checks)};

  std::optional<HipRuntime> runtime;
  if (Error error = findHipRuntimeFor(driver, target).moveInto(runtime)) {
    if (!driver.options().hipLibrary.empty())
      return error;
    llvm::consumeError(std::move(error));
  }
  if (devices.empty())
    devices = machineDevices(driver.system(), runtime, journal.warnings);
  const bool isOwnRuntime = !driver.options().hipLibrary.empty() ||
                            (runtime && !runtime->devices.empty()) ||
                            (target.empty() && !devices.empty());
  LoadJudge judge(driver.system(), file, *contents, runtime, isOwnRuntime, verdict.checks);
  Warnings repeated;
  const std::vector<Gpu> gpus = findGpus(driver.system(), repeated);
  for (const TargetId &device : devices)
    judge.judgeFor(device, llvm::any_of(gpus, [&](const Gpu &gpu) {
                     return gpu.lacksAtomics && gpu.hiddenBy.empty() &&
                            gpu.effectiveProcessor == device.processor.name;
                   }));
  if (devices.empty()) {
    for (const CodeObjectFacts &object : contents->objects)
      judge.judgeAlone(object);
    if (!contents->bundle.kpackPaths.empty())
      verdict.checks.push_back(
          findKpack(driver.system(), file, contents->bundle.kpackPaths, nullptr));
    verdict.checks.push_back(skipped("loads", "this machine has no AMD GPU to judge it for",
                                     "name a target, such as gfx90a:xnack-"));
  }
  return Inspection{std::move(contents->objects), std::move(verdict)};
}

} // namespace bcresolve
