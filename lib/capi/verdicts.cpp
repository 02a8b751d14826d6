#include "capi/handles.h"
#include "checks/doctor.h"
#include "checks/loadability.h"

using namespace bcresolve;

namespace {

bool isAcceptable(const Verdict &verdict, const Options &options, bool launches,
                  Warnings warnings) {
  for (const Check &check : verdict.checks)
    if (check.status == Status::Warning)
      warnings.push_back(check.finding);
  return !llvm::errorToBool(checkStrict(options, warnings)) && !verdict.any(Status::Failed) &&
         (verdict.ranOnGpu || !launches || options.requireGpu != true);
}

} // namespace

struct bcr_verdict {
  bcr_verdict(const Driver &driver, Verdict verdict, bool launches, std::unique_ptr<bcr_plan> plan,
              Journal journal)
      : system(driver.system()), verdict(std::move(verdict)),
        isOk(isAcceptable(this->verdict, driver.options(), launches, journal.warnings)),
        plan(std::move(plan)), report(std::move(journal), this->plan ? &this->plan->plan : nullptr,
                                      [this] { return json(); }) {
    for (const Check &check : this->verdict.checks)
      checkTexts.push_back(check.finding.render());
  }

  JsonObject json() const {
    JsonObject object = plan                     ? plan->report.makeJson()
                        : report.readCodeObjects ? inspectionJson()
                                                 : doctorJson();
    for (auto &[key, value] : verdictJson(verdict))
      object[key] = std::move(value);
    object["ok"] = isOk;
    return object;
  }

  JsonObject inspectionJson() const {
    return JsonObject{{"code_objects", codeObjectsJson(report.readCodeObjects())}};
  }

  JsonObject doctorJson() const {
    Warnings alreadyInChecks;
    return JsonObject{{"version", bcr_version()},
                      {"llvm_major", bcr_llvm_major()},
                      {"installs", installsJson(system, report.journal.trace)},
                      {"gpus", gpusJson(findGpus(system, alreadyInChecks))}};
  }

  const System system;
  const Verdict verdict;
  const bool isOk;
  const std::unique_ptr<bcr_plan> plan;
  bcr_report report;
  std::vector<std::string> checkTexts;
};

namespace {

const Check *checkAt(const bcr_verdict *verdict, size_t index) {
  return itemAt(verdict ? &verdict->verdict.checks : nullptr, index);
}

} // namespace

bcr_error *bcr_verify(const bcr_resolver *resolver, const char *target, bcr_verdict **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_verdict *> {
    Expected<StringRef> targetText = targetArgument(target);
    if (!targetText)
      return targetText.takeError();
    Expected<Verification> result = verify(resolver->driver, *targetText, journal);
    if (!result)
      return result.takeError();
    auto plan = std::make_unique<bcr_plan>(resolver->driver, std::move(result->linked));
    return new bcr_verdict(resolver->driver, std::move(result->verdict), /*launches=*/true,
                           std::move(plan), std::move(journal));
  });
}

bcr_error *bcr_doctor(const bcr_resolver *resolver, bcr_verdict **out) {
  return bcr_doctor_targets(resolver, nullptr, 0, out);
}

bcr_error *bcr_doctor_targets(const bcr_resolver *resolver, const char *const *targets,
                              size_t count, bcr_verdict **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_verdict *> {
    std::vector<std::string> wanted;
    for (size_t index = 0; index < count; ++index) {
      if (Error error = requireArguments({{"targets", targets ? targets[index] : nullptr}}))
        return error;
      Expected<TargetId> id = parseTargetId(targets[index]);
      if (!id)
        return id.takeError();
      if (!llvm::is_contained(wanted, id->str()))
        wanted.push_back(id->str());
    }
    Verdict verdict = diagnose(resolver->driver, wanted, journal);
    return new bcr_verdict(resolver->driver, std::move(verdict), /*launches=*/true, nullptr,
                           std::move(journal));
  });
}

bcr_error *bcr_inspect(const bcr_resolver *resolver, const char *target, const bcr_module *file,
                       bcr_verdict **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_verdict *> {
    if (Error error = requireArguments({{"file", file}}))
      return error;
    Expected<StringRef> targetText = targetArgument(target);
    if (!targetText)
      return targetText.takeError();
    Expected<Inspection> result = judgeLoading(resolver->driver, *file, *targetText, journal);
    if (!result)
      return result.takeError();
    auto verdict = std::make_unique<bcr_verdict>(resolver->driver, std::move(result->verdict),
                                                 /*launches=*/false, nullptr, std::move(journal));
    verdict->report.readCodeObjects = [objects = std::move(result->objects)] { return objects; };
    return verdict.release();
  });
}

void bcr_verdict_destroy(bcr_verdict *verdict) {
  delete verdict;
}

bool bcr_verdict_ok(const bcr_verdict *verdict) {
  return verdict && verdict->isOk;
}

bool bcr_verdict_ran_on_gpu(const bcr_verdict *verdict) {
  return verdict && verdict->verdict.ranOnGpu;
}

size_t bcr_verdict_check_count(const bcr_verdict *verdict) {
  return verdict ? verdict->verdict.checks.size() : 0;
}

const char *bcr_verdict_check_name(const bcr_verdict *verdict, size_t index) {
  return textOf(checkAt(verdict, index), &Check::name);
}

bcr_status bcr_verdict_check_status(const bcr_verdict *verdict, size_t index) {
  const Check *check = checkAt(verdict, index);
  switch (check ? check->status : Status::Skipped) {
  case Status::Passed:
    return BCR_STATUS_PASSED;
  case Status::Failed:
    return BCR_STATUS_FAILED;
  case Status::Warning:
    return BCR_STATUS_WARNING;
  case Status::Skipped:
    break;
  }
  return BCR_STATUS_SKIPPED;
}

const char *bcr_verdict_check_text(const bcr_verdict *verdict, size_t index) {
  return checkAt(verdict, index) ? verdict->checkTexts[index].c_str() : nullptr;
}

const bcr_plan *bcr_verdict_plan(const bcr_verdict *verdict) {
  return verdict ? verdict->plan.get() : nullptr;
}

const bcr_report *bcr_verdict_report(const bcr_verdict *verdict) {
  return verdict ? &verdict->report : nullptr;
}
