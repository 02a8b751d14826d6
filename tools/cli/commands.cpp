#include "commands.h"

#include "handle.h"
#include "run.h"
#include "views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace bcresolve::cli {
namespace {

/// Unset means the library's default target.
using Target = std::optional<std::string>;

const char *orNull(const std::optional<std::string> &text) {
  return text ? text->c_str() : nullptr;
}

bool isStdin(const std::string &path) {
  struct stat input = {}, named = {};
  return fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) &&
         stat(path.c_str(), &named) == 0 && named.st_dev == input.st_dev &&
         named.st_ino == input.st_ino;
}

class Command {
public:
  Command(const Arguments &arguments, Console &console)
      : arguments_(arguments), console_(console) {}

  void run() {
    if (!createResolver())
      return;
    const std::string &name = arguments_.command;
    if (name == "link" || name == "compile")
      return build();
    if (!arguments_.inputs.empty() && !read(arguments_.inputs.front(), module_))
      return;
    if (name == "ls")
      return arguments_.listInstalls ? listInstalls() : listFiles();
    if (name == "verify")
      return verify();
    if (name == "doctor")
      return doctor();
    if (name == "targets")
      return listTargets();
    if (name == "env")
      return printEnvironment();
    if (name == "inspect")
      return inspect();
    runUnderShim();
  }

private:
  bool check(bcr_error *result) { return console_.check(result); }

  bool createResolver() {
    Options options;
    const auto set = [&](const std::pair<const std::string, std::string> &each) {
      return check(bcr_options_set(options, each.first.c_str(), each.second.c_str()));
    };
    return check(bcr_options_create(options.out())) &&
           check(bcr_options_set_spelling(options, BCR_SPELLING_COMMAND)) &&
           std::all_of(arguments_.options.begin(), arguments_.options.end(), set) &&
           check(bcr_resolver_create(options, resolver_.out()));
  }

  bool read(const std::string &path, Module &module) {
    if (path != "-")
      return check(bcr_module_from_file(path.c_str(), module.out()));
    // A little over the library's limit, so that the library refuses an endless stream.
    constexpr size_t mostBytes = size_t{1} << 30;
    std::string contents;
    std::array<char, 16384> block{};
    for (size_t size = 1; size > 0 && contents.size() <= mostBytes;) {
      size = std::fread(block.data(), 1, block.size(), stdin);
      contents.append(block.data(), size);
    }
    return check(bcr_module_from_memory(contents.data(), contents.size(), stdinName, module.out()));
  }

  /// The targets given, else the machine's. Where the module must be asked first, or the machine
  /// has none, it is the default target, and the library decides or explains.
  std::vector<Target> targets() {
    std::vector<Target> found(arguments_.targets.begin(), arguments_.targets.end());
    Gpus gpus;
    if (found.empty() && !module_) {
      if (!check(bcr_find_gpus(resolver_, gpus.out())))
        return {};
      console_.showWarnings(bcr_gpus_report(gpus));
    }
    for (size_t index = 0; index < bcr_gpus_count(gpus); ++index) {
      const char *target = bcr_gpus_hidden_by(gpus, index) ? nullptr : bcr_gpus_target(gpus, index);
      if (target && std::find(found.begin(), found.end(), target) == found.end())
        found.emplace_back(target);
    }
    if (found.empty())
      found.emplace_back();
    return found;
  }

  const char *givenTarget() const {
    return arguments_.targets.empty() ? nullptr : arguments_.targets.front().c_str();
  }

  void listFiles() {
    std::string listing;
    for (const Target &target : targets()) {
      Plan plan;
      if (!check(bcr_resolve(resolver_, orNull(target), module_, plan.out())))
        continue;
      console_.addResult(bcr_plan_report(plan));
      listing += listing.empty() ? "" : "\n";
      for (size_t index = 0; index < bcr_plan_file_count(plan); ++index) {
        const char *path = bcr_plan_file_path(plan, index);
        if (std::strchr(path, '\n') && !arguments_.json && !arguments_.explain)
          return console_.failWith(
              "io",
              fmt::format("the path of {} has a line end in it, so a list of lines cannot hold it",
                          bcr_plan_file_name(plan, index)),
              "use --json, or rename its folder");
        listing += fmt::format("{}\n", path);
      }
    }
    // A script must never get half a list.
    if (!console_.hasFailed() && !arguments_.explain)
      console_.print(listing);
  }

  void listInstalls() {
    Installs installs;
    if (!check(bcr_find_installs(resolver_, givenTarget(), installs.out())))
      return;
    console_.addResult(bcr_installs_report(installs));
    printInstalls(console_, installs);
    check(bcr_installs_require_chosen(installs));
  }

  void listTargets() {
    Targets known;
    if (!check(bcr_find_targets(resolver_, known.out())))
      return;
    console_.addResult(bcr_targets_report(known));
    printTargets(console_, known);
  }

  void printEnvironment() {
    const std::vector<Target> candidates = targets();
    Installs installs;
    if (candidates.empty() ||
        !check(bcr_find_installs(resolver_, orNull(candidates.front()), installs.out())))
      return;
    console_.showWarnings(bcr_installs_report(installs));
    const char *lines = nullptr;
    if (!check(bcr_installs_shell_environment(installs, &lines)))
      return;
    console_.addResult(bcr_installs_report(installs), {{"shell", lines}});
    console_.print(lines);
  }

  void runUnderShim() {
    Installs installs;
    if ((arguments_.option("device_lib_path") || arguments_.option("rocm_path")) &&
        !(check(bcr_find_installs(resolver_, nullptr, installs.out())) &&
          check(bcr_installs_require_chosen(installs))))
      return;
    const char *folder = nullptr;
    for (size_t index = 0; index < bcr_installs_count(installs); ++index)
      if (bcr_installs_fitness(installs, index) == BCR_FITNESS_CHOSEN)
        folder = bcr_installs_directory(installs, index);
    cli::runUnderShim(arguments_, folder, console_);
  }

  bool describeSource(bcr_module *module, bool isFirst) {
    const auto addAll = [&](const std::vector<std::string> &values, auto add) {
      return std::all_of(values.begin(), values.end(),
                         [&](const std::string &each) { return check(add(module, each.c_str())); });
    };
    if (isFirst && !addAll(arguments_.names, bcr_module_add_name_expression))
      return false;
    return !bcr_module_is_source(module) ||
           (addAll(arguments_.includeFolders, bcr_module_add_include_dir) &&
            addAll(arguments_.defines, bcr_module_add_define) &&
            (!arguments_.standard ||
             check(bcr_module_set_std(module, arguments_.standard->c_str()))));
  }

  bool addFiles(bcr_job *job, const std::vector<std::string> &paths,
                bcr_error *(*add)(bcr_job *, const bcr_module *)) {
    return std::all_of(paths.begin(), paths.end(), [&](const std::string &path) {
      // `verify` and `ls` take their target in this place.
      if (path.rfind("gfx", 0) == 0 && path.find_first_of("./") == std::string::npos &&
          access(path.c_str(), F_OK) != 0) {
        console_.failWith("io", fmt::format("there is no file named '{}'", path),
                          fmt::format("if that is the target, write `-t {}`", path));
        return false;
      }
      Module module;
      return read(path, module) && describeSource(module, &path == arguments_.inputs.data()) &&
             check(add(job, module));
    });
  }

  bool describeJob(Job &job) {
    const bool isText = arguments_.emitText;
    const bcr_product product = arguments_.command == "link"
                                    ? (isText ? BCR_PRODUCT_IR_TEXT : BCR_PRODUCT_BITCODE)
                                    : (isText ? BCR_PRODUCT_ASSEMBLY : BCR_PRODUCT_CODE_OBJECT);
    if (!check(bcr_job_create(product, job.out())) ||
        !check(bcr_job_set_level(job, arguments_.optimisationLevel)) ||
        !addFiles(job, arguments_.inputs, bcr_job_add_input) ||
        !addFiles(job, arguments_.libraries, bcr_job_add_library))
      return false;
    for (const std::string &target : arguments_.targets)
      if (!check(bcr_job_add_target(job, target.c_str())))
        return false;
    const auto progressed = [](void *console, size_t done, size_t total) {
      if (total > 1)
        static_cast<Console *>(console)->showProgress(
            fmt::format("compiled {} of {} parts", done, total));
    };
    return check(bcr_job_set_part_progress(job, progressed, &console_));
  }

  /// The library guards the files that it reads itself, and has only the bytes of this one.
  bool wouldReplaceStdin() const {
    const auto &inputs = arguments_.inputs, &libraries = arguments_.libraries;
    const bool isOwnModule = arguments_.command == "link" && inputs.front() == "-";
    return !isOwnModule && isStdin(arguments_.output) &&
           (std::count(inputs.begin(), inputs.end(), "-") > 0 ||
            std::count(libraries.begin(), libraries.end(), "-") > 0);
  }

  void build() {
    const bool toStdout = arguments_.output == "-";
    if (toStdout && !arguments_.emitText && isatty(STDOUT_FILENO))
      return console_.failUsage({"the output is binary, and stdout is a terminal",
                                 "name a file with -o, or redirect stdout"});
    if (!toStdout && wouldReplaceStdin())
      return console_.failWith(
          "io", fmt::format("cannot write '{}': it is the input on stdin", arguments_.output),
          "name another file for the output");
    Job job;
    Output output;
    if (!describeJob(job))
      return;
    bcr_error *result = bcr_build(resolver_, job, output.out());
    console_.showProgress("");
    if (!check(result))
      return;
    if (toStdout)
      console_.print({static_cast<const char *>(bcr_output_data(output)), bcr_output_size(output)});
    else if (!check(bcr_output_write(output, arguments_.output.c_str())))
      return;
    for (size_t index = 0; index < bcr_output_plan_count(output); ++index)
      console_.addResult(bcr_plan_report(bcr_output_plan_at(output, index)),
                         {{"output", arguments_.output}});
  }

  void disassemble() {
    Output output;
    if (check(bcr_disassemble(resolver_, givenTarget(), module_, output.out())))
      console_.print(static_cast<const char *>(bcr_output_data(output)));
  }

  void inspect() {
    if (arguments_.emitText)
      return disassemble();
    Verdict verdict;
    if (!check(bcr_inspect(resolver_, givenTarget(), module_, verdict.out())))
      return;
    console_.addResult(bcr_verdict_report(verdict), {{"file", arguments_.inputs.front()}});
    printInspection(console_, verdict);
    failUnlessOk(verdict);
  }

  void verify() {
    const char *separator = "";
    for (const Target &target : targets()) {
      Verdict verdict;
      if (!check(bcr_verify(resolver_, orNull(target), verdict.out())))
        continue;
      console_.print(std::exchange(separator, "\n"));
      console_.addResult(bcr_verdict_report(verdict));
      printVerification(console_, verdict);
      failUnlessOk(verdict);
    }
  }

  void doctor() {
    std::vector<const char *> wanted(arguments_.targets.size());
    std::transform(arguments_.targets.begin(), arguments_.targets.end(), wanted.begin(),
                   [](const std::string &target) { return target.c_str(); });
    Verdict verdict;
    if (!check(bcr_doctor_targets(resolver_, wanted.data(), wanted.size(), verdict.out())))
      return;
    console_.addResult(bcr_verdict_report(verdict));
    printDiagnosis(console_, verdict);
    failUnlessOk(verdict);
  }

  void failUnlessOk(const bcr_verdict *verdict) {
    if (bcr_verdict_ok(verdict))
      return;
    for (size_t index = 0; index < bcr_verdict_check_count(verdict); ++index)
      if (bcr_verdict_check_status(verdict, index) == BCR_STATUS_FAILED)
        return console_.fail();
    const char *required = arguments_.option("require_gpu");
    console_.fail(required && *required == '1' && !bcr_verdict_ran_on_gpu(verdict)
                      ? "--require-gpu was given, and no kernel ran on a GPU"
                      : "--strict was given, and there was a warning");
  }

  const Arguments &arguments_;
  Console &console_;
  Resolver resolver_;
  Module module_;
};

} // namespace

void runCommand(const Arguments &arguments, Console &console) {
  Command(arguments, console).run();
}

} // namespace bcresolve::cli
