// Path variables as people set them, and the lines that `env` prints for other tools.
#include "testing.h"

#include <fmt/core.h>

using namespace bcresolve::test;

namespace {

/// An install that only a variable can lead to, and a decoy that is found unaided.
struct Site {
  Scratch scratch;
  std::string root = scratch.path("site/rocm-7.2.3");
  std::string folder = scratch.addLibraries("site/rocm-7.2.3/amdgcn/bitcode", "5.2.3");
  std::string decoy = scratch.addLibraries("usr/lib64/amdgcn/bitcode", "5.2.3");

  /// Checks which folder wins, and gives the messages.
  std::string resolve(const std::string &name, const std::string &value,
                      const std::string &winner) const {
    const Outcome listed = scratch.bcresolve({"ls", "gfx90a", "--json"}, {{name, value}});
    CHECK(listed.json("results.0.install.directory") == winner);
    return listed.err;
  }
};

/// Runs `command` in a shell that has evaluated the output of `bcresolve env`.
Outcome afterEnv(const Scratch &scratch, const std::string &shell, const std::string &root,
                 const Words &command) {
  const std::string script = R"sh(eval "$("$1" env --rocm-path "$2")" && shift 2 && exec "$@")sh";
  return run(Words{systemProgram(shell), "-c", script, shell, builtCommand("bcresolve"), root} +
                 command,
             scratch.variables(), "", scratch.root());
}

} // namespace

TEST_CASE("a right value gets no warning") {
  const Site site;
  site.scratch.makeFolder("site/rocm-7.2.3/hip");
  for (const char *name : {"ROCM_PATH", "HIP_PATH", "ROCM_HOME", "ROCM_ROOT"})
    for (const char *ending : {"", "/", "//", "/.", "/amdgcn/.."})
      CHECK_THAT(site.resolve(name, site.root + ending, site.folder), isEmpty());
  CHECK_THAT(site.resolve("HIP_PATH", site.root + "/hip", site.folder), isEmpty());
  for (const char *name : {"HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"})
    CHECK_THAT(site.resolve(name, site.folder + "/", site.folder), isEmpty());
}

TEST_CASE("a root with an evident meaning is used, with the corrected line") {
  const Site site;
  site.scratch.writeProgram("site/rocm-7.2.3/bin/amdclang++", "");
  site.scratch.writeProgram("site/rocm-7.2.3/lib/llvm/bin/clang", "");
  site.scratch.write("site/rocm-7.2.3/lib/libamdhip64.so.7", "");
  site.scratch.makeFolder("site/rocm-7.2.3/rocblas");
  const std::string &root = site.root;
  const std::vector<std::pair<std::string, std::string>> slips = {
      {root + "\r", "carriage return"},
      {root + "/\r\n", "carriage return"},
      {" " + root + "\t", "white space"},
      {"\"" + root + "\"", "quotes"},
      {"'" + root + "'\r", "quotes"},
      {"~/site/rocm-7.2.3", "home folder"},
      {"\"$HOME/site/rocm-7.2.3\"", "home folder"},
      {"${HOME}/site/rocm-7.2.3", "home folder"},
      {root + ":", "list"},
      {":" + root, "list"},
      {"/absent:" + root, "list"},
      {root + ";/absent", "list"},
      {root + "/bin", "too far down"},
      {root + "/bin/amdclang++", "too far down"},
      {root + "/lib", "too far down"},
      {root + "/lib/llvm/bin/clang", "too far down"},
      {root + "/lib/libamdhip64.so.7", "too far down"},
      {root + "/rocblas", "too far down"},
      {root + "/amdgcn", "too far"},
      {root + "/hip", "does not exist"},
      {site.folder, "names the bitcode folder"},
      {site.scratch.path("site"), "too far up"},
  };
  for (const auto &[value, slip] : slips)
    for (const std::string &name : Words{"ROCM_PATH", "HIP_PATH"}) {
      CAPTURE(name, value);
      const std::string messages = site.resolve(name, value, site.folder);
      CHECK_THAT(messages, mentions("warning: " + name + " is '"));
      checkAdvice(messages, slip, fmt::format("export {}={}\n", name, root));
    }
}

TEST_CASE("a bitcode folder with an evident meaning is used, with the corrected line") {
  const Site site;
  for (const std::string &value :
       {site.root, site.root + "/amdgcn", site.root + "/lib", site.folder + "/ocml.bc",
        site.folder + "\r", site.folder + ":"}) {
    CAPTURE(value);
    checkAdvice(site.resolve("HIP_DEVICE_LIB_PATH", value, site.folder), "HIP_DEVICE_LIB_PATH is",
                "export HIP_DEVICE_LIB_PATH=" + site.folder + "\n");
  }
}

TEST_CASE("a path that exists is taken as it is, however odd") {
  const Site site;
  for (const std::string &name : Words{"a:b", "with space ", "'quoted'", "semi;colon", "été"}) {
    const std::string folder = site.scratch.addLibraries(name + "/amdgcn/bitcode", "5.2.3");
    CHECK_THAT(site.resolve("ROCM_PATH", site.scratch.path(name), folder), isEmpty());
  }
}

TEST_CASE("a value that leads nowhere is named, and the search goes on") {
  const Site site;
  const Scratch &scratch = site.scratch;
  const std::vector<std::pair<std::string, std::string>> values = {
      {"", "is empty"},
      {scratch.path("opt/rocm-6.2.0"), "does not exist"},
      {scratch.path("usr/lib/rocm"), "does not exist\n"},
      {scratch.write("notes.txt", "text"), "is not a folder"},
      {scratch.makeFolder("projects"), "holds no device libraries"},
      {"C:\\Program Files\\AMD\\ROCm\\6.2", "does not exist"},
  };
  for (const auto &[value, problem] : values) {
    CAPTURE(value);
    checkAdvice(site.resolve("ROCM_PATH", value, site.decoy), "which " + problem,
                "export ROCM_PATH=" + scratch.path("usr"));
  }
}

TEST_CASE("a stale version gives way to the one that is installed") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm-6.2.4/amdgcn/bitcode");
  const Variables stale = {{"ROCM_PATH", scratch.path("opt/rocm-6.2.0")}};
  const Outcome listed = scratch.bcresolve({"ls", "gfx90a"}, stale);
  CHECK(listed.lines().at(1) == folder + "/ocml.bc");
  checkAdvice(listed.err, "rocm-6.2.0', which does not exist",
              "export ROCM_PATH=" + scratch.path("opt/rocm-6.2.4"));
  checkRefusal(scratch.bcresolve({"ls", "gfx90a", "--strict"}, stale), 1, "does not exist",
               "export ROCM_PATH=");
}

TEST_CASE("a value above several installs names them and chooses none") {
  const Site site;
  site.scratch.addLibraries("site/rocm-6.4.3/amdgcn/bitcode", "5.2.3");
  const std::string messages = site.resolve("ROCM_PATH", site.scratch.path("site"), site.decoy);
  checkAdvice(messages, "lies above several installs", "export ROCM_PATH=" + site.root);
  CHECK_THAT(messages, mentions(site.scratch.path("site/rocm-6.4.3")));
}

TEST_CASE("a variable never starts a walk of a whole tree") {
  const Site site;
  site.scratch.addLibraries("data/a/b/c/rocm/amdgcn/bitcode", "5.2.3");
  CHECK_THAT(site.resolve("ROCM_PATH", site.scratch.path("data"), site.decoy),
             mentions("holds no device libraries"));
}

TEST_CASE("a prefix that has nothing to do with ROCm gets no warning") {
  const Site site;
  for (const char *name : {"VIRTUAL_ENV", "CONDA_PREFIX", "CMAKE_PREFIX_PATH"})
    CHECK_THAT(site.resolve(name, site.scratch.makeFolder("plain"), site.decoy), isEmpty());
}

TEST_CASE("env quotes any path for a real shell") {
  const std::string shell = GENERATE("dash", "bash");
  const Scratch scratch;
  for (const std::string &name : Words{"two words", "it's", "$(touch ran)`touch ran`", "a\"b\\c",
                                       "line\nbreak", "*?[x]~!#;&", "ünï\xff"}) {
    const std::string folder = scratch.addLibraries(name + "/amdgcn/bitcode", "5.2.3");
    const Outcome shown =
        afterEnv(scratch, shell, scratch.path(name),
                 {"printenv", "ROCM_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"});
    std::string expected = scratch.path(name);
    for (const std::string &value : {folder, folder})
      expected.append("\n").append(value);
    CHECK(shown.out == expected + "\n");
  }
  CHECK(!scratch.has("ran"));
}

TEST_CASE("after env, clang and MLIR compile with an install that they cannot find unaided") {
  const std::string layout = GENERATE("amdgcn/bitcode", "lib/llvm/amdgcn/bitcode");
  const Scratch scratch;
  const std::string root = scratch.path("Ann's ROCm $1");
  const std::string folder = scratch.addLibraries("Ann's ROCm $1/" + layout);
  scratch.link("Ann's ROCm $1/llvm/bin/ld.lld", systemProgram("ld.lld-19"));

  const Words clang = {systemProgram("clang-19"), "-xhip", "-nogpuinc",  "--offload-device-only",
                       "--offload-arch=gfx1100",  "-S",    "-emit-llvm", "-o-",
                       input("sin.hip")};
  const Outcome compiled = afterEnv(scratch, "dash", root, clang);
  CHECK(compiled.status == 0);
  CHECK_THAT(compiled.out, mentions("define internal") && mentions("@__ocmlpriv_trigred"));

  const Words mlir = {systemProgram("mlir-opt-19"), "--gpu-module-to-binary", input("sin.mlir")};
  const Outcome serialised = afterEnv(scratch, "dash", root, mlir);
  CHECK(serialised.status == 0);
  CHECK_THAT(serialised.out, mentions("bin = \"\\7FELF"));

  const Outcome listed = afterEnv(scratch, "dash", root, {builtCommand("bcresolve-ls"), "gfx1100"});
  CHECK_THAT(listed.err, isEmpty());
  CHECK(listed.lines().at(1) == folder + "/ocml.bc");
}

TEST_CASE("after env, clang compiles with an install that has dropped its daz and sqrt files") {
  const Scratch scratch;
  scratch.addLibraries("rocm/amdgcn/bitcode");
  for (const char *stem :
       {"daz_opt_on", "daz_opt_off", "correctly_rounded_sqrt_on", "correctly_rounded_sqrt_off"})
    scratch.remove(fmt::format("rocm/amdgcn/bitcode/oclc_{}.bc", stem));
  for (const char *clang : {"clang-19", "clang-22"})
    CHECK_THAT(afterEnv(scratch, "dash", "rocm",
                        {systemProgram(clang), "-xhip", "-nogpuinc", "--offload-device-only",
                         "--offload-arch=gfx90a", "-S", "-emit-llvm", "-o-", input("sin.hip")})
                   .out,
               mentions("define ") && !mentions("declare hidden float @__ocml"));
  const Outcome listed =
      afterEnv(scratch, "dash", "rocm", {builtCommand("bcresolve-ls"), "gfx90a"});
  CHECK(listed.status == 0);
  CHECK_THAT(listed.err, isEmpty());
  CHECK(!scratch.has("rocm/amdgcn/bitcode/oclc_daz_opt_on.bc"));
}

TEST_CASE("env suits the machine's GPU, and prints nothing for a shell if it fails") {
  const Scratch scratch;
  checkRefusal(scratch.bcresolve({"env"}), 1, "cannot find the ROCm device libraries", "install");
  const std::string old = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string recent = scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode");
  CHECK_THAT(scratch.bcresolve({"env"}).out, mentions("HIP_DEVICE_LIB_PATH=" + old + "\n"));
  addTopology(scratch, {110000});
  CHECK_THAT(scratch.bcresolve({"env"}).out, mentions("HIP_DEVICE_LIB_PATH=" + recent + "\n"));
}
