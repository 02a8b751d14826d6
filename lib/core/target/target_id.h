#pragma once

#include "support/diagnostic.h"
#include "target/processor.h"

namespace bcresolve {

/// A processor and its two optional features. An unset feature means "either".
struct TargetId {
  Processor processor;
  std::optional<bool> sramEcc = std::nullopt;
  std::optional<bool> xnack = std::nullopt;

  /// The canonical form, such as "gfx908:sramecc+:xnack-".
  std::string str() const;

  /// Whether code built for this target loads on `device`.
  bool runsOn(const TargetId &device) const;
};

/// Takes "gfx90a", "fiji", "RX 7900 XTX", "gfx908:xnack-:sramecc+" or "amdgcn-amd-amdhsa--gfx90a",
/// in either case and with white space around it.
Expected<TargetId> parseTargetId(StringRef text);

} // namespace bcresolve
