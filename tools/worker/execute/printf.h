// Makes text of what a kernel's printf hands over. Nothing here trusts those bytes.
#pragma once

#include "support/text.h"

namespace bcresolve::worker {

/// A hostcall's message, after its first word: the format and the arguments, in words of 8 bytes.
void printMessage(StringRef message, std::string &output);

/// The records in a printf buffer, of HIP's form or of OpenCL's. `formats` are from the metadata.
/// False if one is malformed.
bool printRecords(StringRef records, ArrayRef<std::string> formats, std::string &output);

} // namespace bcresolve::worker
