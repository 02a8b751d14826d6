#include "arguments.h"

#include <CLI/CLI.hpp>
#include <bcresolve/bcresolve.h>
#include <fmt/core.h>

namespace bcresolve::cli {
namespace {

constexpr const char *overview =
    R"(Finds, links and verifies AMD's ROCm device libraries.

Examples:
  bcresolve doctor                                  check this machine's set-up
  bcresolve ls gfx90a                               the files to link, in order
  bcresolve compile kernel.ll -t gfx90a -o k.hsaco  a code object that HIP can load
  bcresolve verify gfx90a                           link, compile and run a test kernel
  bcresolve run -- python train.py                  let a program find its bitcode
)";

constexpr const char *lsOverview =
    R"(List the device libraries that a target needs, in link order.

Examples:
  bcresolve-ls gfx90a                      what clang would link
  bcresolve-ls gfx1100 --for kernel.bc     only what this module needs
  bcresolve-ls gfx942 --llvm 19 --explain  how the install was chosen, and why each file
  bcresolve-ls --installs                  every install on this machine
)";

constexpr const char *targetsHelp =
    "Such as gfx90a or gfx908:sramecc+:xnack-. Default: the module's, else the machine's GPUs";

/// CLI11's own range messages print the limits of the type, and its conversion takes "" for 0.
CLI::Validator positiveNumber(const char *example) {
  const auto check = [example](const std::string &text) {
    double value = 0;
    return CLI::detail::lexical_cast(text, value) && value > 0
               ? std::string()
               : fmt::format("'{}' is not a number such as {}", text, example);
  };
  return {check, ""};
}

CLI::Option *addPath(CLI::App &app, const char *name, std::optional<std::string> &path,
                     const char *help) {
  return app.add_option_function<std::string>(
      name, [&path](const std::string &value) { path = value; }, help);
}

CLI::Option *addSwitch(CLI::App &app, const char *names, std::optional<bool> &setting,
                       const char *help) {
  return app.add_flag_function(names, [&setting](int64_t value) { setting = value > 0; }, help);
}

void addSearchOptions(CLI::App &app, Arguments &arguments) {
  app.option_defaults()->group("Search");
  addPath(app, "--device-lib-path", arguments.deviceLibPath, "Use this bitcode folder and no other")
      ->type_name("DIR");
  addPath(app, "--rocm-path", arguments.rocmPath, "Use this ROCm and no other")->type_name("DIR");
  addPath(app, "--sysroot", arguments.sysroot, "Prefix for /opt, /usr, /sys and /dev")
      ->type_name("DIR");
  app.add_option("--llvm", arguments.llvmMajor, "The LLVM that will read the files")
      ->type_name("MAJOR")
      ->check(positiveNumber("19"));
}

void addCodeOptions(CLI::App &app, Arguments &arguments) {
  app.option_defaults()->group("Code");
  app.add_option("--language", arguments.language, "Sets libraries and defaults as clang does")
      ->type_name("")
      ->transform(CLI::IsMember({"hip", "opencl", "openmp"}, CLI::ignore_case));
  app.add_option("--wave", arguments.waveSize, "Wave size. Default: the processor's")
      ->type_name("32|64")
      ->check(positiveNumber("32 or 64"));
  app.add_option("--code-object-version", arguments.codeObjectVersion,
                 "Default: one that the chosen ROCm's runtime loads")
      ->type_name("4|5|6")
      ->check(positiveNumber("4, 5 or 6"));
  app.add_flag("--asan", arguments.asan, "Link AddressSanitizer's runtime (needs xnack+)");
  addSwitch(app, "--daz,!--no-daz", arguments.daz, "Flush f32 denormals to zero, or keep them");
  addSwitch(app, "--finite-only", arguments.finiteOnly, "Assume that there is no infinity or NaN");
  addSwitch(app, "--unsafe-math", arguments.unsafeMath, "Trade accuracy for speed");
  app.add_flag_callback(
      "--fast-math", [&arguments] { arguments.finiteOnly = arguments.unsafeMath = true; },
      "Both of the above");
  addSwitch(app, "--correctly-rounded-sqrt,!--no-correctly-rounded-sqrt",
            arguments.correctlyRoundedSqrt, "For f32. Default: on, except for OpenCL");
}

void addSharedOptions(CLI::App &app, Arguments &arguments) {
  addSearchOptions(app, arguments);
  addCodeOptions(app, arguments);
  app.option_defaults()->group("Output");
  app.add_flag("--explain", arguments.explain, "Show each step of the search, and why each file");
  app.add_flag("--json", arguments.json, "Write results and errors to stdout as JSON");
  app.add_flag("--strict", arguments.strict, "Fail on any warning");
  app.add_option("--color", arguments.colour, "Default: on a terminal, unless NO_COLOR is set")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void addTargets(CLI::App &app, Arguments &arguments, const char *help = targetsHelp) {
  app.add_option("TARGET,-t,--target", arguments.targets, help)
      ->type_name("")
      ->allow_extra_args()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void addTimeout(CLI::App &app, Arguments &arguments, const char *help) {
  app.add_option("--timeout", arguments.timeout, help)
      ->type_name("SECONDS")
      ->check(positiveNumber("60"));
}

void describeLs(CLI::App &app, Arguments &arguments) {
  addTargets(app, arguments);
  CLI::Option *module =
      addPath(app, "--for", arguments.module, "List only what this .bc or .ll (or -) needs")
          ->type_name("MODULE");
  app.add_flag("--installs", arguments.listInstalls, "List every install with its verdict")
      ->excludes(module);
}

void describeBuild(CLI::App &app, Arguments &arguments) {
  addPath(app, "MODULE", arguments.module, "LLVM IR: a .bc or .ll file, or - for stdin")
      ->type_name("")
      ->required();
  app.add_option("-t,--target", arguments.targets, targetsHelp)
      ->type_name("TARGET")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_option("-o,--output", arguments.output, "The file to write, or - for stdout")
      ->type_name("OUT")
      ->required();
}

void describeLaunch(CLI::App &app, Arguments &arguments) {
  app.add_flag("--require-gpu", arguments.requireGpu, "Fail unless a kernel ran on a GPU");
  addPath(app, "--hip-library", arguments.hipLibrary, "The libamdhip64.so to launch with")
      ->type_name("FILE");
  addTimeout(app, arguments, "The time limit of each call into HIP. Default: 60");
}

void describeCommands(CLI::App &app, Arguments &arguments) {
  describeLs(*app.add_subcommand("ls", "List the files that a target needs, in link order"),
             arguments);

  CLI::App &link = *app.add_subcommand("link", "Link what a module uses of the libraries");
  describeBuild(link, arguments);
  link.add_flag("-S", arguments.emitText, "Write text, not bitcode");

  CLI::App &compile = *app.add_subcommand("compile", "Link a module and make a code object of it");
  describeBuild(compile, arguments);
  compile.add_option("-O", arguments.optimisationLevel, "Optimisation level. Default: 3")
      ->type_name("")
      ->check(CLI::IsMember({"0", "1", "2", "3"}));
  addTimeout(compile, arguments, "The time limit of code generation. Default: 3600");

  CLI::App &verify = *app.add_subcommand("verify", "Link, compile, inspect and run a test kernel");
  addTargets(verify, arguments);
  describeLaunch(verify, arguments);

  describeLaunch(*app.add_subcommand("doctor", "Check this machine's set-up, and say what to fix"),
                 arguments);
  addTargets(*app.add_subcommand("env", "Print shell lines that point other tools at the install"),
             arguments, "Choose an install that suits this. Default: the machine's GPU, else any");

  for (CLI::App *command : app.get_subcommands([](CLI::App *) { return true; }))
    addSharedOptions(*command, arguments);

  CLI::App &run = *app.add_subcommand("run", "Run a program that cannot find its bitcode");
  run.add_option("PROGRAM", "The program and its arguments, after --")->type_name("");
  addSearchOptions(run, arguments);
}

/// Takes the program off the end of `run`'s words, which CLI11 would go on reading as options and
/// lists, and returns how many words are left.
int takeProgramToRun(int argc, const char *const *argv, Arguments &arguments) {
  if (argc < 2 || std::string_view(argv[1]) != "run")
    return argc;
  for (int index = 2; index < argc; ++index) {
    const std::string_view word = argv[index];
    if (word == "--" || word.substr(0, 1) != "-") {
      arguments.programToRun.assign(argv + index + (word == "--" ? 1 : 0), argv + argc);
      return index;
    }
    // Every option of `run` takes a value.
    if (word.find('=') == std::string_view::npos)
      ++index;
  }
  return argc;
}

/// Build systems pass several targets as one word, with commas or semicolons between them.
std::vector<std::string> splitLists(const std::vector<std::string> &words) {
  std::vector<std::string> targets;
  for (std::string word : words) {
    std::replace_if(word.begin(), word.end(), [](char c) { return c == ',' || c == ';'; }, ' ');
    const size_t before = targets.size();
    std::istringstream stream(word);
    for (std::string target; stream >> target;)
      targets.push_back(target);
    // Kept, to be refused: it is usually a shell variable that was never set.
    if (targets.size() == before)
      targets.emplace_back();
  }
  return targets;
}

std::optional<std::string> findMisuse(const Arguments &arguments) {
  const bool takesMany =
      arguments.command == "verify" || (arguments.command == "ls" && !arguments.listInstalls);
  if (arguments.targets.size() > 1 && !takesMany)
    return fmt::format("{} targets were given where one is expected", arguments.targets.size());
  if (arguments.json && arguments.output == "-")
    return "--json and -o - would both write to stdout";
  if ((arguments.command == "link" || arguments.command == "compile") && arguments.output.empty())
    return "the output's name is empty";
  if (arguments.command == "run" && arguments.programToRun.empty())
    return "no program was given to run";
  return std::nullopt;
}

} // namespace

std::variant<std::monostate, Information, UsageError>
parseArguments(Program program, int argc, const char *const *argv, Arguments &arguments) {
  const bool isLs = program == Program::Ls;
  CLI::App app(isLs ? lsOverview : overview, isLs ? "bcresolve-ls" : "bcresolve");
  // As with a compiler, a later option overrides an earlier one.
  app.option_defaults()->take_last();
  app.set_version_flag("--version",
                       fmt::format("bcresolve {} (LLVM {})", bcr_version(), bcr_llvm_major()));
  if (isLs) {
    describeLs(app, arguments);
    addSharedOptions(app, arguments);
  } else {
    app.require_subcommand(0, 1);
    describeCommands(app, arguments);
    argc = takeProgramToRun(argc, argv, arguments);
  }

  std::optional<std::string> misuse;
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion &version) {
    return Information{std::string(version.what()) + "\n"};
  } catch (const CLI::Success &) {
    return Information{app.help()};
  } catch (const CLI::ParseError &error) {
    misuse = error.what();
    arguments.json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
  }
  const std::vector<CLI::App *> chosen = app.get_subcommands();
  arguments.command = isLs ? "ls" : chosen.empty() ? "" : chosen.front()->get_name();
  arguments.targets = splitLists(arguments.targets);
  if (arguments.command.empty())
    return UsageError{
        argc > 1 ? fmt::format("'{}' is not a command", argv[1]) : "no command was given",
        "start with ls, link, compile, verify, doctor, env or run; --help has examples"};
  if (!misuse)
    misuse = findMisuse(arguments);
  if (!misuse)
    return {};
  return UsageError{*misuse, fmt::format("`{} --help` lists the options",
                                         isLs ? app.get_name() : "bcresolve " + arguments.command)};
}

} // namespace bcresolve::cli
