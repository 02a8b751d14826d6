// Which calls and which paths are answered.
#include "machine.h"

#include <filesystem>
#include <regex>

using namespace bcresolve::test;

namespace {

const std::string ocml = staleFolder + "/ocml.bc";

/// Each call in a process of its own, so that each is also the one that loads the resolver.
void checkAnswered(const Machine &machine, const Words &calls, const std::string &path,
                   const std::string &expected) {
  for (const std::string &call : calls) {
    CAPTURE(call, path);
    CHECK(machine.alone({probeProgram(), call, path}).lines() == Words{notFound});
    const Words actions = {call, path, call, "/opt/absent/other.bc"};
    CHECK(machine.probe(asCompiler() + actions) == Words{expected, notFound});
    // Anyone else may be looking before a write, even with an LLVM loaded.
    const bool isProbe = std::regex_search(call, std::regex("stat|access|real|canon"));
    CHECK(machine.probe(Words{"load", asCompiler()[1]} + actions) ==
          Words{isProbe ? notFound : expected, notFound});
  }
}

} // namespace

TEST_CASE("every way of opening a library is answered, and errno is kept") {
  checkAnswered(Machine(),
                {"open", "open64", "openat", "openat64", "openat-from-root", "__open_2",
                 "__open64_2", "__openat_2", "__openat64_2", "fopen", "fopen64"},
                ocml, sizeOf("6.4.3"));
}

TEST_CASE("every way of asking about a library is answered, and errno is kept") {
  const Machine machine;
  checkAnswered(machine,
                {"stat", "stat64", "lstat", "lstat64", "fstatat", "fstatat64", "statx", "__xstat",
                 "__xstat64", "__lxstat", "__lxstat64", "__fxstatat", "__fxstatat64", "realpath",
                 "__realpath_chk", "canonicalize_file_name"},
                ocml, sizeOf("6.4.3"));
  checkAnswered(machine, {"access", "eaccess", "euidaccess", "faccessat"}, ocml, "0");
}

TEST_CASE("every way of starting ROCm's linker starts that of the chosen install",
          "[uninstrumented]") {
  const Machine machine;
  machine.writeProgram("opt/rocm-6.4.3/llvm/bin/ld.lld", "#!/bin/sh\nexit 64\n");
  machine.writeProgram("opt/rocm-5.2.3/llvm/bin/ld.lld", "#!/bin/sh\nexit 52\n");
  checkAnswered(machine, {"execv", "execve", "execvp", "execvpe", "posix_spawn", "posix_spawnp"},
                staleRoot + "/llvm/bin/ld.lld", "64");
  CHECK(machine.probe({"execv", "/opt/rocm/hcc/bin/ld.lld", "execv", "/opt/other/llvm/bin/ld.lld",
                       "execv", machine.path("opt/rocm-5.2.3/hcc/bin/ld.lld")}) ==
        Words{"64", notFound, "52"});
}

TEST_CASE("a linker that exists is not replaced when it fails to start") {
  const Machine machine;
  const std::string broken = machine.writeProgram("x/rocm/llvm/bin/ld.lld", "#!/no/such/shell\n");
  CHECK(machine.probe({"posix_spawn", broken, "execv", broken}) == Words{notFound, notFound});
}

TEST_CASE("a write is never redirected") {
  const Machine machine;
  for (const char *call : {"open-to-write", "open-to-update", "open-to-create", "open-to-truncate",
                           "fopen-to-update", "fopen-to-append", "access-to-write"}) {
    CAPTURE(call);
    CHECK(machine.probe({call, ocml, "open", ocml}) == Words{notFound, sizeOf("6.4.3")});
  }
}

TEST_CASE("a file is created where and as the program says") {
  namespace fs = std::filesystem;
  const Machine machine;
  CHECK(machine.probe(asCompiler(19) + Words{"open-to-create", "ocml.bc"}) == Words{"0"});
  const fs::perms mode = fs::status(machine.path("work/ocml.bc")).permissions();
  CHECK((mode & ~fs::perms::group_read) == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a file that exists, or fails for another reason, is never redirected") {
  const Machine machine;
  const std::string own = machine.write("x/rocm/amdgcn/bitcode/ocml.bc", "mine");
  const std::string loop = machine.link("y/rocm/amdgcn/bitcode/ocml.bc", "ocml.bc");
  CHECK(machine.probe({"open", own, "open", loop}) ==
        Words{"4", "Too many levels of symbolic links"});
}

TEST_CASE("any ROCm root is answered, however its path is spelt") {
  const Machine machine;
  checkAnswered(machine, {"access"}, staleFolder + "/", "0");
  for (const char *path :
       {"/opt/rocm/amdgcn/bitcode/ocml.bc", "/opt/rocm-6.2.0//amdgcn/./bitcode//ocml.bc",
        "/opt/rocm/core-7.9/lib/llvm/amdgcn/bitcode/ocml.bc", "/opt/rocm/lib/ocml.amdgcn.bc",
        "/soft/rocm/6.3.0/amdgcn/bitcode/ocml.bc"})
    checkAnswered(machine, {"open"}, path, sizeOf("6.4.3"));
}

TEST_CASE("a place that a ROCm variable names is answered, whatever its name") {
  const Machine machine;
  CHECK(machine.probe({"open", "/gone/amdgcn/bitcode/ocml.bc"}, {{"ROCM_PATH", "/gone/"}}) ==
        Words{sizeOf("6.4.3")});
  CHECK(machine.probe(asCompiler() + Words{"access", "/gone", "open", "/gone/ocml.bc"},
                      {{"HIP_DEVICE_LIB_PATH", "/gone"}}) == Words{"0", sizeOf("6.4.3")});
}

TEST_CASE("other paths are left alone, even in a process with an LLVM") {
  const Machine machine;
  const std::string tooLong = "/opt/rocm/" + std::string(200, 'x') + "/ocml.bc";
  for (const std::string &path :
       Words{"", "kernel.bc", "ocml.bc.tmp", "ocml.bc/", "sub/ocml.bc", "ld.lld", "/ocml.bc",
             tooLong, staleRoot, staleRoot + "/lib", staleFolder + "/kernel.bc",
             staleFolder + "/oclc_unknown.bc", "/usr/local/amdgcn/bitcode",
             "/home/rocm-build/amdgcn/bitcode"}) {
    CAPTURE(path);
    CHECK(machine.probe(asCompiler(19) + Words{"stat", "=" + path}) == Words{notFound});
  }
}

TEST_CASE("an install with the old names answers to the new ones") {
  CHECK(Machine({"2.7.0"}).probe({"open", ocml, "open", staleFolder + "/hc.bc"}) ==
        Words{sizeOf("2.7.0", "ocml.amdgcn.bc"), sizeOf("2.7.0", "hc.amdgcn.bc")});
}

TEST_CASE("bare names are answered only for a compiler") {
  const Words asking = {"access", "=opencl.bc", "open", "=./opencl.bc", "realpath", "=opencl.bc"};
  const std::string size = sizeOf("6.4.3", "opencl.bc");
  const Words expected = {notFound, notFound, notFound, "0", size, size};
  const Machine machine(noRocm);
  SECTION("with /opt/rocm linking to the install") {
    machine.addLibraries("opt/rocm-5.4.1/amdgcn/bitcode");
    machine.link("opt/rocm", "rocm-5.4.1");
    CHECK(machine.probe(asking + asCompiler(19) + asking) == expected);
  }
  SECTION("with only ROCM_HOME leading to it") {
    machine.addLibraries("elsewhere/amdgcn/bitcode");
    CHECK(machine.probe(asking + asCompiler(19) + asking,
                        {{"ROCM_HOME", machine.path("elsewhere")}}) == expected);
  }
}

TEST_CASE("the resolver's own LLVM does not count as the program's") {
  CHECK(Machine().probe({"open", ocml, "open", "=ocml.bc"}) == Words{sizeOf("6.4.3"), notFound});
}

TEST_CASE("a listing keeps its entries, and gains retired files only for a compiler") {
  const Machine machine;
  const std::string relative = Machine::folderOf("6.4.3");
  machine.write(relative + "/README", "kept");
  const Words listing = {"opendir", machine.path(relative)};
  const int whole = std::stoi(machine.alone(Words{probeProgram()} + listing).out);
  CHECK(machine.probe(asCompiler(19) + listing) == Words{std::to_string(whole)});
  machine.removeRetiredFiles(relative);
  // The four that were removed, and hc and irif.
  CHECK(machine.probe(listing + asCompiler(19) + listing) ==
        Words{std::to_string(whole - 4), std::to_string(whole + 2)});
}

TEST_CASE("BCRESOLVE_DEBUG logs each redirect") {
  const Machine machine;
  const Words command = Words{probeProgram()} + asCompiler() + Words{"stat", ocml, "fopen", ocml};
  const std::string redirect = ocml + " -> " + machine.path(Machine::folderOf("6.4.3"));
  CHECK_THAT(machine.shimmed(command, {{"BCRESOLVE_DEBUG", "1"}}).err,
             mentions("debug: stat: " + redirect) && mentions("debug: fopen: " + redirect));
  CHECK(machine.shimmed(command, {{"BCRESOLVE_DEBUG", "0"}}).err.empty());
}
