// The header that hipRTC puts before every source. It needs no other file.
#pragma once

#include "support/diagnostic.h"

namespace bcresolve::source {

/// `path` is a libhiprtc-builtins.so, or the text that this has made of one.
Expected<std::string> readHipHeader(StringRef path);

} // namespace bcresolve::source
