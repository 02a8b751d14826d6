// How the resolver's own types travel.
#pragma once

#include "plan/plan.h"
#include "protocol/job.h"
#include "protocol/wire.h"
#include "search/trace.h"

namespace bcresolve {

BCRESOLVE_FIELDS(Note, label, text, hasLines);
BCRESOLVE_FIELDS(Location, file, line, column);
BCRESOLVE_FIELDS(Diagnostic, code, message, fix, notes, warningCode, location);
BCRESOLVE_FIELDS(ProcessPlace, workingDirectory, programPaths);
BCRESOLVE_FIELDS(Processor, name, isaNumber, hasXnack, hasSramEcc, alwaysReplays,
                 firstLlvmWithSramEcc, hasWave32, hasWave64, flushesDenormals, family, firstLlvm,
                 lastLlvm, known);
BCRESOLVE_FIELDS(TargetId, processor, sramEcc, xnack);
BCRESOLVE_FIELDS(PlannedFile, name, path, reason, control, generated, choices);
BCRESOLVE_FIELDS(SearchStep, origin, path, outcome, detail, install, layout, looksLikeRocm,
                 listingError, rejection);
BCRESOLVE_FIELDS(Journal, trace, warnings);
BCRESOLVE_FIELDS(SourceOptions, language, folder, includeFolders, defines, standard, headers,
                 names);
BCRESOLVE_FIELDS(Input, name, contents, path, archive, source);
BCRESOLVE_FIELDS(Job, product, inputs, libraries, targets, optimisationLevel, quick);

template <> struct Fields<Settings> {
  template <typename Self> static auto of(Self &self) {
    using Base = std::conditional_t<std::is_const_v<Self>, const Choices, Choices>;
    return std::tie(self.target, self.features, static_cast<Base &>(self));
  }
};

/// Enough to describe it, and to tell if it has changed.
template <> struct Fields<Install> {
  template <typename Self> static auto of(Self &self) {
    return std::tie(self.directory, self.realDirectory, self.root, self.suffix, self.stems,
                    self.stamps, self.ocml.producer, self.ocml.llvmMajor, self.knowsAbiVersions);
  }
};

/// Without its search.
template <> struct Fields<Plan> {
  template <typename Self> static auto of(Self &self) {
    return std::tie(self.settings, self.install, self.files, self.brokenInstalls, self.hasVariants);
  }
};

} // namespace bcresolve
