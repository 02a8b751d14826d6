#include "checks/loadability.h"

#include "link/closure.h"
#include "object/bundle.h"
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

Expected<std::vector<CodeObjectFacts>> readObjects(const Input &file) {
  Bundle bundle{{{"", *file.contents}}};
  if (isBundle(*file.contents))
    if (Error error = readBundle(*file.contents, file.name).moveInto(bundle))
      return error;
  if (bundle.entries.empty())
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} is an offload bundle with nothing for an AMD GPU", file.name),
                "build it with --offload-arch=gfx90a, or your own target");
  std::vector<CodeObjectFacts> objects;
  for (const BundleEntry &entry : bundle.entries) {
    const std::string name =
        entry.target.empty() ? file.name : compose("{0} ({1})", file.name, entry.target);
    if (Error error = readCodeObject(entry.contents, name).moveInto(objects.emplace_back()))
      return error;
  }
  return objects;
}

class LoadJudge {
public:
  LoadJudge(const Input &file, ArrayRef<CodeObjectFacts> objects, std::optional<HipRuntime> runtime,
            bool isOwnRuntime, std::vector<Check> &checks)
      : file_(file), objects_(objects), runtime_(std::move(runtime)), isOwnRuntime_(isOwnRuntime),
        checks_(checks) {}

  void judgeFor(const TargetId &device) {
    const size_t before = checks_.size();
    const CodeObjectFacts *object = choose(device);
    if (!object)
      return;
    // A program has one for each of its source files.
    for (const CodeObjectFacts &each : objects_)
      if (each.target() == object->target())
        judgeAlone(each);
    if (checks_.size() == before)
      checks_.push_back(
          passed("loads", compose("on {0}, {1}", device.str(), proviso(*object, device))));
  }

  void judgeAlone(const CodeObjectFacts &object) {
    if (llvm::is_contained(judged_, &object) && isRefused())
      return;
    judged_.push_back(&object);
    if (object.isRelocatable)
      checks_.push_back(refusal(
          "linking", BCR_ERROR_INVALID_MODULE,
          compose("the code for {0} is a relocatable object, not yet linked", object.target()),
          compose("link it: bcresolve compile {0} -o OUT", shellWord(file_.name))));
    else if (!object.undefinedSymbols.empty())
      refuseUndefined(object);
    judgeVersion(object);
  }

private:
  bool isRefused() const {
    return llvm::any_of(checks_, [](const Check &each) { return each.status == Status::Failed; });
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
    for (const CodeObjectFacts &object : objects_)
      targets.push_back(object.target());
    const std::string mismatch =
        compose("the code is for {0}, and the GPU is {1}", listInWords(targets), device.str());
    if (!nearest) {
      checks_.push_back(
          refusal("chip", BCR_ERROR_UNSUPPORTED_TARGET, mismatch,
                  compose("build it for {0} (clang: --offload-arch={0})", device.processor.name)));
      return nullptr;
    }
    const auto differ = [](std::optional<bool> code, std::optional<bool> gpu) {
      return code && gpu && code != gpu;
    };
    const std::string rebuild =
        compose("build it for {0}, which suits either setting", device.processor.name);
    if (differ(nearest->xnack, device.xnack))
      checks_.push_back(refusal("xnack", BCR_ERROR_CONFLICT, mismatch,
                                compose("{0},\nor run with HSA_XNACK={1} if the GPU allows that",
                                        rebuild, nearest->xnack == true ? 1 : 0)));
    if (differ(nearest->sramEcc, device.sramEcc))
      checks_.push_back(refusal("sramecc", BCR_ERROR_CONFLICT, mismatch, rebuild));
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
    checks_.push_back(failed("symbols", fail(error.mentionOthers(object.undefinedSymbols))));
  }

  void judgeVersion(const CodeObjectFacts &object) {
    if (!runtime_)
      return;
    const HipVersion hip = {runtime_->major, runtime_->minor};
    const auto abilities = abilitiesOf(hip);
    const unsigned newest = abilities.newestCodeObjectVersion;
    const auto tooNew = [&](const std::string &what, const std::string &fix) {
      Check check = refusal("version", BCR_ERROR_CONFLICT,
                            compose("{0} does not load {1}", runtime_->describe(), what),
                            fix + ",\nor use a newer ROCm's runtime");
      // It may be meant for another machine, with another runtime.
      if (!isOwnRuntime_)
        check.status = Status::Warning;
      checks_.push_back(std::move(check));
    };
    if (endsWith(object.processor, "-generic") && !abilities.loadsGenericTargets)
      tooNew("code for a generic target", "build it for the chip itself");
    else if (object.codeObjectVersion > newest)
      tooNew(compose("code object version {0}", object.codeObjectVersion),
             compose("build it as version {0} (clang: -mcode-object-version={0})", newest));
    else if (compressionVersionOf(*file_.contents) > newestCompressionLoadedBy(hip))
      tooNew("a bundle that is compressed in this way",
             "build it without clang's --offload-compress");
  }

  std::string proviso(const CodeObjectFacts &object, const TargetId &device) const {
    std::string text = runtime_ ? "with " + runtime_->describe()
                                : compose("with a runtime that knows code object version {0}",
                                          object.codeObjectVersion);
    if (object.xnack && !device.xnack)
      text += compose(", if xnack is {0}", *object.xnack ? "on" : "off");
    if (object.sramEcc && !device.sramEcc)
      text += compose(", if sramecc is {0}", *object.sramEcc ? "on" : "off");
    return text;
  }

  const Input &file_;
  const ArrayRef<CodeObjectFacts> objects_;
  const std::optional<HipRuntime> runtime_;
  const bool isOwnRuntime_;
  std::vector<Check> &checks_;
  std::vector<const CodeObjectFacts *> judged_;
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
  Inspection inspection;
  if (Error error = readObjects(file).moveInto(inspection.objects))
    return error;
  Verdict &verdict = inspection.verdict;
  for (const CodeObjectFacts &object : inspection.objects)
    verdict.checks.push_back(
        passed("code", compose("{0}, code object version {1}, {2} kernel{3}", object.target(),
                               object.codeObjectVersion, object.kernels.size(),
                               object.kernels.size() == 1 ? "" : "s")));

  std::optional<HipRuntime> runtime;
  if (Error error = findHipRuntime(driver, nullptr).moveInto(runtime)) {
    if (!driver.options().hipLibrary.empty())
      return error;
    llvm::consumeError(std::move(error));
  }
  if (devices.empty())
    devices = machineDevices(driver.system(), runtime, journal.warnings);
  const bool isOwnRuntime = !driver.options().hipLibrary.empty() ||
                            (runtime && !runtime->devices.empty()) ||
                            (target.empty() && !devices.empty());
  LoadJudge judge(file, inspection.objects, runtime, isOwnRuntime, verdict.checks);
  for (const TargetId &device : devices)
    judge.judgeFor(device);
  if (devices.empty()) {
    for (const CodeObjectFacts &object : inspection.objects)
      judge.judgeAlone(object);
    verdict.checks.push_back(skipped("loads", "this machine has no AMD GPU to judge it for",
                                     "name a target, such as gfx90a:xnack-"));
  }
  return inspection;
}

} // namespace bcresolve
