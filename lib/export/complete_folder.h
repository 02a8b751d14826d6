#pragma once

#include "export/translated_files.h"
#include "os/private_folder.h"

namespace bcresolve {

/// Translates whatever of `install` LLVM `reader` cannot read.
Expected<Translation> translateWhole(const System &system, const Install &install,
                                     std::optional<unsigned> reader);

/// Every file that some consumer expects of `install`, under both namings: links to the install's
/// own files, the translated ones, and generated ones where that is safe.
FolderContents completeFolder(const Install &install, Translation translation);

} // namespace bcresolve
