// A failure of the code generator, as what in the module caused it and what to change.
#pragma once

#include "os/records.h"
#include "plan/settings.h"

namespace bcresolve {

Error backEndError(const Records &reply, StringRef moduleName, const Settings &settings);

std::string howToReproduce();

} // namespace bcresolve
