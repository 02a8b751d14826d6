// IR as LLVM 23 and later print it, respelt for LLVM 22's parser. Every line keeps its number.
#pragma once

#include "support/text.h"

namespace bcresolve {

struct RespeltText {
  std::string text;
  /// Whether it has something that only a later LLVM prints, with a translation or without.
  bool isFromLaterLlvm = false;
  bool isFromEarlierLlvm = false;
};

RespeltText respellNewerText(StringRef text);

/// See intrinsic_names.h.
std::string disguiseMistakenIntrinsics(StringRef text);

/// Whether `line` is debug information, whose fields change with every release.
bool isDebugLine(StringRef line);
std::string withoutDebugInfo(StringRef text);

} // namespace bcresolve
