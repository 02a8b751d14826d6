// Whether the files of an install are fit for those who will read them.
#pragma once

#include "libraries/library_cache.h"

namespace bcresolve {

/// `readsHere` adds this process's LLVM to the one that the request names.
Error checkReaders(const Request &request, const Install &install, bool readsHere);

/// Also looks for what an upgrade by copying leaves behind: files of two releases in one folder.
Error checkFiles(const Plan &plan, const Request &request, LibraryCache &cache, Warnings &warnings);

/// For a folder that another program will pick its own files from: all that any request could need,
/// but for the ISA files, of which a bad one should cost only its own target.
Error checkWholeInstall(const System &system, const Install &install);

/// Why the install's malloc would write to stray addresses under the machine's HIP, if it would.
std::optional<Diagnostic> findHeapMismatch(const System &system, const SearchOptions &options,
                                           const Install &install);

void warnOfOldLayout(const Request &request, const Install &install, Warnings &warnings);

} // namespace bcresolve
