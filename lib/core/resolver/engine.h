// The one way from a request to a plan and a linked module, for every API and command.
//
// Whether an install can serve depends on the module: on the symbols that it reaches, and on what
// they need of the chip. So the search takes a callback, which works out the whole link against one
// install without touching the module, and the first install for which that succeeds is used.
// Choosing an install first and linking afterwards was rejected: a failure would leave the module
// half linked, and a later install that could serve would never be asked. What is read from disk is
// cached, and a decision is made again with a new cache if a file changed meanwhile, or if it
// failed in a way that an installation since then could have cured. Watching the files was
// rejected, because it would cost the host a thread or descriptors.
#pragma once

#include "plan/plan.h"
#include "search/sources.h"

#include <functional>
#include <mutex>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

class Decision;
class LibraryCache;
struct LoweringPolicy;

/// After a link that is to be compiled, no more bitcode will join the module. So C's names are
/// supplied, and an undefined symbol is left for the back end, which knows if it survives.
enum class LinkPurpose { Link, Compile };

/// Who will compile the linked module.
enum class CodeGenerator { Any, ThisLlvm };

/// A link that has been worked out and checked, and has not yet touched the module.
struct PendingLink {
  Plan plan;
  /// Cannot fail. To be called at most once, with the module still as it was.
  std::function<void()> carryOut;
};

/// Safe to share between threads.
class Engine {
public:
  Engine(System system, SearchOptions searchOptions, const Request &request,
         CodeGenerator codeGenerator = CodeGenerator::Any);

  const System &system() const { return system_; }
  const SearchOptions &searchOptions() const { return searchOptions_; }
  const Request &request() const { return request_; }

  /// An empty `target` means the module's own, else the machine's only one. `module` may be null.
  /// The plan's generated files have no path.
  Expected<Plan> resolve(StringRef target, const llvm::Module *module, Journal &journal) const;

  /// `definedElsewhere` are names that something linked later defines, and that lowering therefore
  /// leaves alone. They must outlive the result.
  Expected<PendingLink> prepareLink(llvm::Module &module, StringRef target, LinkPurpose purpose,
                                    Journal &journal,
                                    ArrayRef<std::string> definedElsewhere = {}) const;

  /// Judges every install in every place, for `target` if that is not empty, and gives the one that
  /// would be chosen. The journal's trace has the other verdicts, also if none can be chosen.
  Expected<std::shared_ptr<const Install>> survey(StringRef target, Journal &journal) const;

  /// Those of a module that says nothing itself. No install is asked.
  Expected<Settings> settingsFor(StringRef target) const;

  /// Keeps the libraries of that many targets at once.
  void makeRoomFor(size_t targets) const;

  /// Differs if any module might now get another install than before, or other warnings about it.
  std::string searchState() const;

  /// With BCRESOLVE_DEBUG, explains a result on stderr. `plan` may be null.
  void log(const Journal &journal, const Plan *plan) const;

private:
  struct Query;

  Expected<Decision> decide(StringRef target, Query &query, Journal &journal) const;
  Expected<Decision> chooseInstall(Query &query, Journal &journal) const;
  Expected<Decision> tryInstall(const Query &query, const std::shared_ptr<const Install> &install,
                                LibraryCache &cache, Warnings &warnings) const;
  /// What to do if no install serves, which `searchError` explains.
  Expected<Decision> goWithout(const Query &query, Error searchError) const;
  Error settleQuery(StringRef target, Query &query, Warnings &warnings) const;
  LoweringPolicy loweringPolicy(const Query &query) const;
  Expected<TargetId> chooseTarget(StringRef target, const ModuleFacts &facts,
                                  Warnings &warnings) const;
  /// The current cache, or a new one if the current one is `stale`.
  std::shared_ptr<LibraryCache> cache(const LibraryCache *stale) const;

  const System system_;
  const SearchOptions searchOptions_;
  const Request request_;
  const CodeGenerator codeGenerator_;
  const bool logsDecisions_;

  mutable std::mutex mutex_;
  mutable std::shared_ptr<LibraryCache> cache_;
  /// Of that cache's search; empty until it is asked for.
  mutable std::string searchState_;
};

} // namespace bcresolve
