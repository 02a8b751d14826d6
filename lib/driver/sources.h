// The host's part in compiling source: what to ask of bcresolve-source, and what the cache holds.
#pragma once

#include "driver/code_cache.h"
#include "protocol/source_messages.h"
#include "resolver/engine.h"

namespace bcresolve {

inline constexpr const char *sourceProgramName = "bcresolve-source";

/// `target` may be empty, for the machine's. `programFolder` has bcresolve-source.
Expected<SourceRequest> sourceRequestFor(const Engine &engine, StringRef programFolder,
                                         const Job &job, const Input &file, StringRef target);

/// Nothing if any file that it read, or sought in vain, is no longer as it was.
std::optional<CompiledSource> findCompiled(const CodeCache &cache, const System &system,
                                           StringRef key);

} // namespace bcresolve
