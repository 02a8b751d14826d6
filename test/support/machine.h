// Stand-ins for a machine with AMD GPUs. Neither touches any hardware.
#pragma once

#include "scratch.h"

namespace bcresolve::test {

/// Writes the kernel driver's topology below `scratch`: a CPU as node 0, then a node for each
/// gfx_target_version, such as 90010 for gfx90a, with render devices from renderD128.
void addTopology(const Scratch &scratch, const std::vector<unsigned> &gfxVersions);

/// `extra`, and the variables that put a process on the mock driver with the reference plug-in.
/// The sysroot is cleared, because the mock answers for /sys and /dev themselves.
Variables onMock(const std::string &gpus, Variables extra = {});

/// Runs `bcresolve` with that release of HIP, and the device libraries nearest to it.
Outcome withHip(const std::string &hip, const Words &arguments, const Variables &variables);

/// `command`, made subject to file permissions even if the tests run as root.
Words withoutPrivileges(const Words &command);

/// Real HIP's own word: see probe_hip.c.
Outcome probeHip(const std::string &release, const Words &arguments, const Variables &variables);

} // namespace bcresolve::test
