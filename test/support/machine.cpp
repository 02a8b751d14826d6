#include "machine.h"

#include "parts.h"

#include <unistd.h>

namespace bcresolve::test {

void addTopology(const Scratch &scratch, const std::vector<unsigned> &gfxVersions) {
  const std::string nodes = "sys/class/kfd/kfd/topology/nodes/";
  scratch.write(nodes + "0/properties", "cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\n");
  for (size_t index = 0; index < gfxVersions.size(); ++index)
    scratch.write(nodes + std::to_string(index + 1) + "/properties",
                  "cpu_cores_count 0\nsimd_count 120\ngfx_target_version " +
                      std::to_string(gfxVersions[index]) + "\ndrm_render_minor " +
                      std::to_string(128 + index) + "\n");
}

Variables onMock(const std::string &gpus, Variables extra) {
  extra.insert({{"LD_PRELOAD", builtFile("test/mock-driver/libmock-driver.so")},
                {"MOCK_GPU", gpus},
                {"BCRESOLVE_SYSROOT", ""}});
  return extra;
}

Outcome withHip(const std::string &hip, const Words &arguments, const Variables &variables) {
  return Scratch().bcresolve(arguments + Words{"--hip-library", hipLibrary(hip),
                                               "--device-lib-path",
                                               deviceLibraries(hip == "5.2.3" ? hip : "6.4.3")},
                             variables);
}

Words withoutPrivileges(const Words &command) {
  if (geteuid() != 0)
    return command;
  // Unlike a change of user, this leaves a build in root's own home within reach.
  return Words{systemProgram("setpriv"), "--bounding-set=-all", "--inh-caps=-all"} + command;
}

Outcome probeHip(const std::string &release, const Words &arguments, const Variables &variables) {
  return run(Words{builtFile("test/support/probe-hip"), hipLibrary(release)} + arguments,
             variables);
}

} // namespace bcresolve::test
