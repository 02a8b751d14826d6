// The whole result for one target of a job, so that the same job again needs no worker.
//
// Its key has what the search finds, by the files' stamps, and so holds on one machine only. The
// parts' entries go by contents, and serve when this one does not.
#pragma once

#include "driver/code_cache.h"
#include "protocol/messages.h"
#include "resolver/engine.h"

namespace bcresolve {

class JobEntry {
public:
  /// `target` may be empty, for the default.
  JobEntry(const CodeCache &cache, const Engine &engine, const Options &options, const Job &job,
           StringRef target);

  struct Value {
    Plan plan;
    std::vector<std::shared_ptr<const Install>> installs;
    Journal journal;
    std::shared_ptr<const std::string> code;
  };

  std::optional<Value> find() const;
  /// Does nothing if the result may depend on what the key does not cover.
  void store(const Linked &linked, const Journal &journal,
             std::shared_ptr<const std::string> code) const;

private:
  /// The search does not watch the control files.
  std::vector<std::optional<FileStamp>> stampsOf(const Plan &plan) const;

  const CodeCache &cache_;
  const System &system_;
  const std::string searchState_;
  std::string key_;
};

} // namespace bcresolve
