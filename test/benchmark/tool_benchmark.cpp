// Compares the commands with clang's driver, and the C API with comgr. test/README.md explains.
#include "comgr_link.h"
#include "measure.h"
#include "require.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace bcresolve::benchmark;

namespace {

using Words = std::vector<std::string>;

Measurement timeCommand(Words command) {
  return [command]() mutable {
    std::vector<char *> argv;
    for (std::string &word : command)
      argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
    const double start = wallTime();
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, argv[0], &quiet, nullptr, argv.data(), environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
      throw std::runtime_error(command[0] + " failed");
    return Figures{wallTime() - start};
  };
}

void compare(const char *job, const char *rival, const Measurement &theirs, const Measurement &ours,
             unsigned rounds) {
  const std::vector<Figures> times = takeTurns({theirs, ours}, rounds);
  fmt::print("| {} | {} | {} | {} | {}× |\n", job, rival, rounded(times[0][0]),
             rounded(times[1][0]), rounded(times[0][0] / times[1][0]));
}

#ifdef HAVE_COMGR
Measurement timeRepeated(const std::function<void()> &link) {
  return [link] {
    constexpr int repeats = 20;
    const double start = wallTime();
    for (int index = 0; index < repeats; ++index)
      link();
    return Figures{(wallTime() - start) / repeats};
  };
}

void compareWithComgr(const std::string &folder, const std::string &bitcodePath, unsigned rounds) {
  std::ostringstream contents;
  contents << std::ifstream(bitcodePath).rdbuf();
  const std::string bitcode = contents.str();
  bcr_options *options = nullptr;
  bcr_resolver *resolver = nullptr;
  require(bcr_options_create(&options));
  require(bcr_options_set_device_lib_path(options, folder.c_str()));
  require(bcr_resolver_create(options, &resolver));
  const auto linkHere = [&] {
    bcr_module *module = nullptr;
    bcr_output *output = nullptr;
    require(bcr_module_from_memory(bitcode.data(), bitcode.size(), nullptr, &module));
    require(bcr_link(resolver, "gfx90a", module, BCR_PRODUCT_BITCODE, &output));
    bcr_output_destroy(output);
    bcr_module_destroy(module);
  };
  compare("`bcr_link`, bitcode to bitcode", "comgr's link action",
          timeRepeated([&] { linkWithComgr(bitcode); }), timeRepeated(linkHere), rounds);
  bcr_resolver_destroy(resolver);
  bcr_options_destroy(options);
}
#endif

} // namespace

int main(int argc, char **argv) try {
  if (argc != 6) {
    std::fputs("usage: tool-benchmark BIN-FOLDER BITCODE-FOLDER KERNEL.hip KERNEL.bc ROUNDS\n",
               stderr);
    return 2;
  }
  const std::string bin = argv[1], folder = argv[2], source = argv[3], bitcode = argv[4];
  const unsigned rounds = std::stoul(argv[5]);
  fmt::print("\n### Other tools\n\n| Job | Against | Its time, ms | Ours, ms | Ratio "
             "|\n|---|---|--:|--:|--:|\n");

  // clang is told the folder, because it does not find Debian's; bcresolve-ls has to search.
  compare(
      "`bcresolve-ls gfx90a`, unaided", "`clang-22 -### -x hip`",
      timeCommand({"clang-22", "-###", "-x", "hip", "--offload-arch=gfx90a", "-nogpuinc",
                   "-mcode-object-version=4", "--rocm-device-lib-path=" + folder, "-c", source}),
      timeCommand({bin + "/bcresolve-ls", "gfx90a"}), rounds);

  Words clang = {"clang-22",
                 "-cc1",
                 "-triple",
                 "amdgcn-amd-amdhsa",
                 "-target-cpu",
                 "gfx90a",
                 "-emit-llvm-bc",
                 "-disable-llvm-passes",
                 "-x",
                 "ir",
                 bitcode,
                 "-o",
                 "-"};
  for (const char *stem : {"ocml", "ockl", "oclc_daz_opt_off", "oclc_unsafe_math_off",
                           "oclc_finite_only_off", "oclc_isa_version_90a", "oclc_abi_version_400"})
    clang.insert(clang.end(), {"-mlink-builtin-bitcode", fmt::format("{}/{}.bc", folder, stem)});
  compare("`bcresolve link`", "`clang-22 -cc1 -mlink-builtin-bitcode`", timeCommand(clang),
          timeCommand({bin + "/bcresolve", "link", bitcode, "-t", "gfx90a", "--device-lib-path",
                       folder, "-o", "-"}),
          rounds);
#ifdef HAVE_COMGR
  compareWithComgr(folder, bitcode, 1 + rounds / 10);
#endif
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "tool-benchmark: %s\n", error.what());
  return 1;
}
