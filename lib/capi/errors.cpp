// Errors and reports.
#include "capi/handles.h"
#include "plan/explain.h"

#include <llvm/Config/llvm-config.h>

using namespace bcresolve;

bcr_report::bcr_report(Journal journal, const Plan *plan, std::function<JsonObject()> json)
    : journal(std::move(journal)), plan(plan), makeJson(std::move(json)) {
  for (const Diagnostic &warning : this->journal.warnings)
    warnings.push_back(warning.render());
}

bcr_error::bcr_error(Diagnostic diagnostic, Journal journal)
    : diagnostic(diagnostic.escaped()), text(diagnostic.render()),
      report(std::move(journal), nullptr,
             [raw = std::move(diagnostic)] { return errorJson(raw); }) {}

const char *bcr_version() {
  return BCRESOLVE_VERSION;
}

unsigned bcr_llvm_major() {
  return LLVM_VERSION_MAJOR;
}

bcr_error_code bcr_error_get_code(const bcr_error *error) {
  return error ? error->diagnostic.code : BCR_OK;
}

const char *bcr_error_message(const bcr_error *error) {
  return error ? error->diagnostic.message.c_str() : nullptr;
}

const char *bcr_error_fix(const bcr_error *error) {
  return error ? error->diagnostic.fix.c_str() : nullptr;
}

const char *bcr_error_text(const bcr_error *error) {
  return error ? error->text.c_str() : nullptr;
}

const bcr_report *bcr_error_report(const bcr_error *error) {
  return error ? &error->report : nullptr;
}

size_t bcr_report_warning_count(const bcr_report *report) {
  return report ? report->warnings.size() : 0;
}

const char *bcr_report_warning(const bcr_report *report, size_t index) {
  return index < bcr_report_warning_count(report) ? report->warnings[index].c_str() : nullptr;
}

bcr_warning_code bcr_report_warning_code(const bcr_report *report, size_t index) {
  const Diagnostic *warning = itemAt(report ? &report->journal.warnings : nullptr, index);
  return warning ? warning->warningCode : BCR_WARNING_NONE;
}

const char *bcr_report_explanation(const bcr_report *report) {
  if (!report)
    return nullptr;
  return report->explanation.get([&] { return explain(report->journal.trace, report->plan); });
}

const char *bcr_report_timing(const bcr_report *report) {
  return textOf(report, &bcr_report::timing);
}

const char *bcr_report_json(const bcr_report *report) {
  if (!report)
    return nullptr;
  return report->json.get([&] {
    if (!report->readCodeObjects)
      return finishJson(report->makeJson(), report->journal, nullptr);
    const std::vector<CodeObjectFacts> code = report->readCodeObjects();
    return finishJson(report->makeJson(), report->journal, &code);
  });
}
