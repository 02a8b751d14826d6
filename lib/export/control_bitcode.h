#pragma once

#include "plan/controls.h"
#include "search/bitcode_summary.h"

namespace bcresolve {

/// The contents of a control file, in a form that LLVM 13 to 22 all read. It takes the triple and
/// data layout of `sibling`, or clang would warn that they differ.
std::string controlBitcode(Control control, const Settings &settings,
                           const BitcodeSummary &sibling);

/// A module that defines nothing, in the same form.
std::string emptyBitcode(const BitcodeSummary &sibling);

} // namespace bcresolve
