// LLVM's target features, such as "+cumode", as the caller and the module's functions name them.
#pragma once

#include "plan/settings.h"

namespace bcresolve {

/// Moves the features that stand for the wave size, xnack and sramecc into those settings.
Error takeSettingsFromFeatures(Request &request, TargetId &target);

/// Fails on a feature that LLVM would ignore, and where the request and a function are opposed.
Error checkFeatures(const Request &request, const ModuleFacts &facts, Warnings &warnings);

} // namespace bcresolve
