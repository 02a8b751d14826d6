// A scratch sysroot, and the ways to run a program in it with and without the shim.
#pragma once

#include "testing.h"

namespace bcresolve::test {

/// A root that an upgrade has removed.
inline const std::string staleRoot = "/opt/rocm-5.4.0";
inline const std::string staleFolder = staleRoot + "/amdgcn/bitcode";
inline const std::string notFound = "not found";
inline const Words noRocm;

class Machine : public Scratch {
public:
  /// With each of `releases` in /opt/rocm-RELEASE. The real machine's are hidden.
  explicit Machine(const Words &releases = {"5.2.3", "6.4.3"});

  /// Relative to the sysroot.
  static std::string folderOf(const std::string &release);
  void removeRetiredFiles(const std::string &folder) const;

  /// These run in the folder "work".
  Outcome alone(const Words &command, const Variables &extra = {}) const;
  Outcome shimmed(const Words &command, Variables extra = {}) const;
  /// The lines of shim-probe under the shim, which must print nothing else.
  Words probe(const Words &actions, const Variables &extra = {}) const;

  /// Checks that `file` is a code object with the kernel `k`, a sine, and no undefined symbol.
  void checkCodeObject(const std::string &file) const;
};

std::string probeProgram();
/// The probe's action that loads a mock of LLVM 15 or 19, and makes the later calls from there.
Words asCompiler(unsigned major = 19);
/// As the probe prints it: the size tells one release's file from another's.
std::string sizeOf(const std::string &release, const std::string &name = "ocml.bc");

} // namespace bcresolve::test
