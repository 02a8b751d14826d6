// From a job's files, for one target, to linked IR or to the parts of it that are compiled next.
#pragma once

#include "protocol/messages.h"
#include "resolver/engine.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

Expected<Linked> link(const Engine &engine, const LinkRequest &request);

/// What the code of a linked module must turn out to be. Where the module has no constant for a
/// setting, `settings` stand in.
Expected<Expectation> expectationOf(const llvm::Module &linked, const Settings &settings);

} // namespace bcresolve::worker
