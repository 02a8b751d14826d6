#include "search/search.h"

#include "search/advice.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace bcresolve {
namespace {

/// The state of one walk over the sources.
class Selection {
public:
  Selection(Judge judge, SearchTrace &trace) : judge_(judge), trace_(trace) {}

  bool isSettled() const { return best_ && bestWarnings_.empty(); }

  void consider(SearchStep step, bool judgeAnyway) {
    if (step.install && isSettled() && !judgeAnyway)
      return;
    if (step.install)
      decide(step);
    trace_.push_back(std::move(step));
  }

  /// Null if nothing can serve.
  std::shared_ptr<const Install> finish() {
    if (!best_)
      return nullptr;
    trace_[*best_].outcome = Outcome::Chosen;
    return trace_[*best_].install;
  }

  const Warnings &warnings() const { return bestWarnings_; }
  std::optional<Diagnostic> &firstRejection() { return firstRejection_; }

private:
  void decide(SearchStep &step) {
    const auto [earlier, isNew] = seen_.emplace(step.install->realDirectory, step.path);
    if (!isNew) {
      step.outcome = Outcome::Duplicate;
      step.detail = earlier->second;
      return;
    }
    Expected<Warnings> verdict = judge_(step.install);
    if (!verdict) {
      Diagnostic reason = takeDiagnostic(verdict.takeError());
      step.outcome = Outcome::Rejected;
      step.detail = reason.message;
      step.rejection = reason.code;
      if (!firstRejection_)
        firstRejection_ = std::move(reason);
      return;
    }
    step.outcome = Outcome::Usable;
    step.detail = verdict->empty() ? "" : verdict->front().message;
    if (!best_ || (!isSettled() && verdict->empty())) {
      best_ = trace_.size();
      bestWarnings_ = std::move(*verdict);
    }
  }

  Judge judge_;
  SearchTrace &trace_;
  std::map<std::string, std::string> seen_;
  std::optional<size_t> best_;
  Warnings bestWarnings_;
  std::optional<Diagnostic> firstRejection_;
};

} // namespace

Search::Search(System system, const SearchOptions &options)
    : system_(std::move(system)), sources_(sourcesInOrder(options)), findings_(sources_.size()) {}

const Findings &Search::findingsOf(size_t source) const {
  const std::lock_guard lock(mutex_);
  if (!findings_[source])
    findings_[source] = examine(system_, sources_[source]);
  return *findings_[source];
}

Expected<std::shared_ptr<const Install>> Search::choose(Judge judge, Journal &journal,
                                                        Extent extent) const {
  const bool everywhere = extent == Extent::Everywhere;
  journal.trace.clear();
  Selection selection(judge, journal.trace);
  size_t examined = 0;
  for (; examined < sources_.size() && (everywhere || !selection.isSettled()); ++examined)
    for (const SearchStep &step : findingsOf(examined).steps)
      selection.consider(step, everywhere);

  std::shared_ptr<const Install> chosen = selection.finish();
  for (size_t index = 0; index < examined; ++index)
    if (auto advice = adviseOnVariable(system_, sources_[index], findingsOf(index), journal.trace))
      journal.warnings.push_back(std::move(*advice));
  if (!chosen)
    return fail(
        explainFailure(sources_.front(), journal.trace, std::move(selection.firstRejection())));
  for (const SearchStep &step : stepsBeforeChosen(journal.trace))
    // A variable's own warning has said it already.
    if (isBroken(step) && !isRocmVariable(step.origin))
      journal.warnings.push_back(passedOver(step, *chosen));
  llvm::append_range(journal.warnings, selection.warnings());
  return chosen;
}

std::vector<std::shared_ptr<const Install>> Search::installs() const {
  std::vector<std::shared_ptr<const Install>> installs;
  std::set<std::string> seen;
  for (size_t source = 0; source < sources_.size(); ++source)
    for (const SearchStep &step : findingsOf(source).steps)
      if (step.install && seen.insert(step.install->realDirectory).second)
        installs.push_back(step.install);
  return installs;
}

std::string Search::describe() const {
  std::string text;
  for (size_t source = 0; source < sources_.size(); ++source) {
    const Findings &findings = findingsOf(source);
    for (const auto *words : {&findings.slips, &findings.ambiguousRoots})
      text += listInWords(*words) + '\0';
    for (const SearchStep &step : findings.steps)
      text += step.origin + '\0' + step.path + '\0' + step.detail + '\0' +
              (step.install ? step.install->identity() : "") + '\0';
  }
  return text;
}

bool Search::isOutdated() const {
  const auto hasChanged = [&](const SearchStep &step) {
    return step.install && step.install->hasChanged(system_);
  };
  const std::lock_guard lock(mutex_);
  return llvm::any_of(findings_, [&](const std::optional<Findings> &findings) {
    return findings && llvm::any_of(findings->steps, hasChanged);
  });
}

} // namespace bcresolve
