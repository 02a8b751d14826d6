#include "arguments.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bcresolve::cli {
namespace {

constexpr const char *overview =
    R"(Finds, links and verifies AMD's ROCm device libraries.

Examples:
  bcresolve doctor                                  check this machine's set-up
  bcresolve ls gfx90a                               the files to link, in order
  bcresolve compile kernel.ll -t gfx90a -o k.hsaco  a code object that HIP can load
  bcresolve inspect k.hsaco                         its kernels, and whether HIP will load it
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
    "Such as gfx90a, gfx908:xnack- or MI300X. Default: the module's, else the machine's GPUs";

/// CLI11 would list a negative flag as --no-daz{false}.
class HelpFormatter final : public CLI::Formatter {
public:
  std::string make_option_name(const CLI::Option *option, bool isPositional) const override {
    const std::string name = CLI::Formatter::make_option_name(option, isPositional);
    return name.substr(0, name.find('{'));
  }
};

void addSwitch(CLI::App &app, Arguments &arguments, const std::string &flags,
               const std::vector<std::string> &names, const char *help) {
  const auto set = [&arguments, names](int64_t value) {
    for (const std::string &name : names)
      arguments.options[name] = value > 0 ? "1" : "0";
  };
  app.add_flag_function(flags, set, help);
}

CLI::Option *addList(CLI::App &app, const char *names, std::vector<std::string> &values,
                     const char *help) {
  return app.add_option(names, values, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// The library checks their values.
void addLibraryOptions(CLI::App &app, const std::string &command, Arguments &arguments) {
  for (size_t index = 0; const char *name = bcr_option_get(index, BCR_OPTION_NAME); ++index) {
    const auto wordsOf = [&](bcr_option_fact fact) {
      return CLI::detail::split(bcr_option_get(index, fact), ' ');
    };
    if (CLI::detail::find_member(command, wordsOf(BCR_OPTION_COMMANDS)) < 0)
      continue;
    std::vector<std::string> flags = wordsOf(BCR_OPTION_FLAGS);
    for (std::string &flag : flags)
      flag.insert(0, flag.rfind("--no-", 0) == 0 ? "!" : "");
    const char *value = bcr_option_get(index, BCR_OPTION_VALUE);
    const char *help = bcr_option_get(index, BCR_OPTION_HELP);
    const auto set = [&arguments, name](const std::string &text) {
      arguments.options[name] = text;
    };
    app.option_defaults()->group(bcr_option_get(index, BCR_OPTION_GROUP));
    if (*value == '\0')
      addSwitch(app, arguments, CLI::detail::join(flags), {name}, help);
    else
      app.add_option_function<std::string>(CLI::detail::join(flags), set, help)->type_name(value);
  }
}

void addOptions(CLI::App &app, const std::string &command, Arguments &arguments) {
  addLibraryOptions(app, command, arguments);
  if (command == "run")
    return;
  app.option_defaults()->group("Output");
  app.add_flag("--json", arguments.json, "Write results and errors to stdout as JSON");
  app.add_option("--color", arguments.colour, "Default: on a terminal, unless NO_COLOR is set")
      ->type_name("auto|always|never")
      ->check(CLI::IsMember({"auto", "always", "never"}).description(""));
  if (command == "inspect" || command == "targets")
    return;
  app.add_flag("--explain", arguments.explain, "Show each step of the search, and why each file");
  app.option_defaults()->group("Code");
  addSwitch(app, arguments, "--fast-math", {"finite_only", "unsafe_math"},
            "Both --finite-only and --unsafe-math");
}

void addTargets(CLI::App &app, Arguments &arguments, const char *help = targetsHelp) {
  addList(app, "TARGET,-t,--target", arguments.targets, help)->type_name("")->allow_extra_args();
}

/// For a command whose other words are files.
void addTargetOption(CLI::App &app, Arguments &arguments, const char *help) {
  addList(app, "-t,--target", arguments.targets, help)
      ->type_name("TARGET")
      ->allow_extra_args(false);
}

CLI::Option *addOneInput(CLI::App &app, const char *name, Arguments &arguments, const char *help) {
  return app.add_option_function<std::string>(
      name, [&arguments](const std::string &path) { arguments.inputs = {path}; }, help);
}

void addSourceOptions(CLI::App &app, Arguments &arguments) {
  const auto add = [&](const char *name, const char *value, auto &values, const char *help) {
    addList(app, name, values, help)->type_name(value)->allow_extra_args(false)->group("Source");
  };
  add("-I", "DIR", arguments.includeFolders, "Seek headers there");
  add("-D", "NAME[=VALUE]", arguments.defines, "Define a macro");
  add("--name", "EXPRESSION", arguments.names,
      "Instantiate a kernel of the first input, such as 'scale<float>'");
  app.add_option("--std", arguments.standard, "Such as c++20 or CL2.0. Default: c++17, CL1.2")
      ->type_name("STANDARD")
      ->group("Source");
}

void describeLs(CLI::App &app, Arguments &arguments) {
  addTargets(app, arguments);
  CLI::Option *module =
      addOneInput(app, "--for", arguments, "List only what this .bc or .ll (or -) needs")
          ->type_name("MODULE");
  app.add_flag("--installs", arguments.listInstalls, "List every install, and whether it can serve")
      ->excludes(module);
}

void addFiles(CLI::App &app, Arguments &arguments, const char *name, const char *help) {
  addList(app, name, arguments.inputs, help)->type_name("")->required();
  addList(app, "--library", arguments.libraries,
          "Your own bitcode or archive, of which only what is used is linked")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("-o,--output", arguments.output, "The file to write, or - for stdout")
      ->type_name("OUT")
      ->required();
  addSourceOptions(app, arguments);
}

void describeLink(CLI::App &app, Arguments &arguments) {
  addTargetOption(app, arguments, targetsHelp);
  addFiles(app, arguments, "MODULE", "Source (.hip, .cl) or LLVM IR (.bc, .ll, or - for stdin)");
  app.add_flag("-S", arguments.emitText, "Write text, not bitcode");
}

void describeCompile(CLI::App &app, Arguments &arguments) {
  addTargetOption(app, arguments,
                  "Such as gfx90a. Several, as in gfx90a,gfx1100, give an offload bundle. "
                  "Default: the module's, else the machine's GPU");
  addFiles(app, arguments, "INPUT",
           "Source (.hip, .cl), LLVM IR (.bc, .ll, or - for stdin) or relocatable objects");
  app.add_flag("-S", arguments.emitText, "Write assembly, not a code object");
  app.add_option("-O", arguments.optimisationLevel, "Optimisation level. Default: 3")
      ->type_name("0|1|2|3")
      ->check(CLI::IsMember({"0", "1", "2", "3"}).description(""));
}

void describeInspect(CLI::App &app, Arguments &arguments) {
  addOneInput(app, "FILE", arguments, "A code object or an offload bundle, or - for stdin")
      ->type_name("")
      ->required();
  addTargetOption(app, arguments, "The GPU to judge it for. Default: each of the machine's");
  app.add_flag("-S", arguments.emitText, "Show the instructions, in place of the verdict");
}

void describeCommands(CLI::App &app, Arguments &arguments) {
  const auto add = [&](const char *name, const char *help) -> CLI::App & {
    return *app.add_subcommand(name, help);
  };
  describeLs(add("ls", "List the files that a target needs, in link order"), arguments);
  describeLink(add("link", "Link what modules use of the libraries"), arguments);
  describeCompile(add("compile", "Link modules and make a code object of them"), arguments);
  describeInspect(add("inspect", "Show a code object's kernels, and why HIP will not load it"),
                  arguments);
  constexpr const char *gpusHelp = "Such as gfx90a. Default: the machine's GPUs";
  addTargets(add("verify", "Link, compile, inspect and run a test kernel"), arguments, gpusHelp);
  addTargets(add("doctor", "Check this machine's set-up, and say what to fix"), arguments,
             gpusHelp);
  addTargets(add("env", "Print shell lines that point other tools at the install"), arguments,
             "Choose an install that suits this. Default: the machine's GPU, else any");
  add("targets", "List the chips, their products and the install for each");
  add("run", "Run a program that cannot find its bitcode")
      .add_option("PROGRAM", "The program and its arguments, after --")
      ->type_name("");
  for (CLI::App *command : app.get_subcommands([](const CLI::App *) { return true; }))
    addOptions(*command, command->get_name(), arguments);
}

/// For the shells' completions. Each line has a word, its value's type or choices, and its help.
std::string completionTable(const CLI::App &app) {
  std::string table;
  for (const CLI::App *command : app.get_subcommands([](const CLI::App *) { return true; }))
    table += fmt::format("{}\tCOMMAND\t{}\n", command->get_name(), command->get_description());
  for (const CLI::Option *option : app.get_options()) {
    const std::string value = option->get_single_name() == "target"  ? "TARGET"
                              : option->get_items_expected_max() > 0 ? option->get_type_name()
                                                                     : "-";
    for (const std::string &name : option->get_snames())
      table += fmt::format("-{}\t{}\t{}\n", name, value, option->get_description());
    for (const std::string &name : option->get_lnames())
      table += fmt::format("--{}\t{}\t{}\n", name, value, option->get_description());
    if (option->get_positional())
      table += fmt::format("*\t{}\t{}\n", option->get_name(true), option->get_description());
  }
  return table;
}

/// Answers `help [COMMAND]` and `[COMMAND] --complete`.
std::optional<Information> describeSelf(CLI::App &app, const std::vector<std::string> &words) {
  const bool isHelp = !words.empty() && words.front() == "help" && app.get_name() == "bcresolve";
  if (words.empty() || words.size() > 2 || (!isHelp && words.back() != "--complete"))
    return std::nullopt;
  const std::string name = words.size() == 1 ? "" : words[isHelp ? 1 : 0];
  const auto named = app.get_subcommands([&](CLI::App *each) { return each->get_name() == name; });
  if (!name.empty() && named.empty())
    return std::nullopt;
  const CLI::App &subject = name.empty() ? app : *named.front();
  return Information{isHelp ? subject.help(name.empty() ? "" : app.get_name())
                            : completionTable(subject)};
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
    // Every other option of `run` takes a value.
    if (word != "--no-built-in" && word.find('=') == std::string_view::npos)
      ++index;
  }
  return argc;
}

/// A product's name may have spaces, with quotes around it or without.
void addTargetsIn(const std::vector<std::string> &words, std::vector<std::string> &targets) {
  const auto join = [&](size_t first, size_t end) {
    return fmt::format("{}", fmt::join(&words[first], &words[end - 1] + 1, " "));
  };
  constexpr size_t mostWords = 7;
  for (size_t first = 0, end = 0; first < words.size(); first = end) {
    end = std::min(words.size(), first + mostWords);
    while (end > first && !bcr_is_target(join(first, end).c_str()))
      --end;
    // What follows "RX 7900 XT" in "RX 7900 XT X" makes it another name, and so an unknown one.
    const auto startsTarget = [&](size_t at) {
      for (size_t last = at + 1; last <= std::min(words.size(), at + mostWords); ++last)
        if (bcr_is_target(join(at, last).c_str()))
          return true;
      return words[at].find("gfx") != std::string::npos;
    };
    end = std::max(end, first + 1);
    while (words[first].find("gfx") == std::string::npos && end < words.size() &&
           !startsTarget(end))
      ++end;
    targets.push_back(join(first, end));
  }
}

/// Build systems pass several targets as one word, with commas or semicolons between them.
std::vector<std::string> splitLists(const std::vector<std::string> &arguments) {
  std::vector<std::string> targets, words;
  for (std::string argument : arguments) {
    // Kept, to be refused: it is usually a shell variable that was never set.
    if (argument.find_first_not_of(",; \t\r\n") == std::string::npos)
      targets.emplace_back();
    std::replace_if(
        argument.begin(), argument.end(), [](char c) { return c == ',' || c == ';'; }, ' ');
    std::istringstream stream(argument);
    for (std::string word; stream >> word;)
      words.push_back(word);
  }
  addTargetsIn(words, targets);
  return targets;
}

std::optional<std::string> findMisuse(const Arguments &arguments) {
  const std::string &command = arguments.command;
  const bool takesMany = command == "verify" || command == "doctor" ||
                         (command == "ls" && !arguments.listInstalls) ||
                         (command == "compile" && !arguments.emitText);
  const auto readsOfStdin = std::count(arguments.inputs.begin(), arguments.inputs.end(), "-") +
                            std::count(arguments.libraries.begin(), arguments.libraries.end(), "-");
  if (readsOfStdin > 1)
    return "stdin (-) can be read only once";
  if (arguments.targets.size() > 1 && !takesMany)
    return fmt::format("{} targets were given where one is expected", arguments.targets.size());
  if (arguments.json && arguments.output == "-")
    return "--json and -o - would both write to stdout";
  if (arguments.json && command == "inspect" && arguments.emitText)
    return "--json and -S would both write to stdout";
  if ((command == "link" || command == "compile") && arguments.output.empty())
    return "the output's name is empty";
  if (command == "run" && arguments.programToRun.empty())
    return "no program was given to run";
  return std::nullopt;
}

} // namespace

std::variant<std::monostate, Information, UsageError>
parseArguments(Program program, int argc, const char *const *argv, Arguments &arguments) {
  const bool isLs = program == Program::Ls;
  CLI::App app(isLs ? lsOverview : overview, isLs ? "bcresolve-ls" : "bcresolve");
  app.formatter(std::make_shared<HelpFormatter>());
  // As with a compiler, a later option overrides an earlier one.
  app.option_defaults()->take_last();
  app.set_version_flag("--version",
                       fmt::format("bcresolve {} (LLVM {})", bcr_version(), bcr_llvm_major()));
  if (isLs) {
    describeLs(app, arguments);
    addOptions(app, "ls", arguments);
  } else {
    app.require_subcommand(0, 1);
    describeCommands(app, arguments);
    argc = takeProgramToRun(argc, argv, arguments);
  }
  const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (std::optional<Information> information = describeSelf(app, words))
    return *information;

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
    return UsageError{words.empty()
                          ? "no command was given"
                          : fmt::format("'{}' is not a command", words[words[0] == "help" ? 1 : 0]),
                      "start with ls, link, compile, inspect, verify, doctor, targets, env or "
                      "run; --help has examples"};
  if (!misuse)
    misuse = findMisuse(arguments);
  if (!misuse)
    return {};
  return UsageError{*misuse, fmt::format("`{} --help` lists the options",
                                         isLs ? app.get_name() : "bcresolve " + arguments.command)};
}

} // namespace bcresolve::cli
