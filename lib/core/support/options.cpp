#include "support/options.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace bcresolve {
namespace {

thread_local FrontEnd current = FrontEnd::Command;

constexpr const char *languageNames[] = {"hip", "opencl", "openmp"};

constexpr const char *linking = "ls link compile verify doctor env";
constexpr const char *searching = "ls link compile verify doctor env targets run";
constexpr const char *launching = "inspect verify doctor";

constexpr OptionRow codeSwitch(const char *name, SwitchOption member, const char *flags, int number,
                               const char *help) {
  return {name, member, flags, "", "Code", linking, help, true, number};
}

constexpr OptionRow optionRows[] = {
    {"device_lib_path", &Options::deviceLibPath, "--device-lib-path", "DIR", "Search", searching,
     "Use this bitcode folder and no other"},
    {"rocm_path", &Options::rocmPath, "--rocm-path", "DIR", "Search", searching,
     "Use this ROCm and no other"},
    {"sysroot", &Options::sysroot, "--sysroot", "DIR", "Search",
     "ls link compile inspect verify doctor env targets run",
     "Prefix for /opt, /usr, /sys and /dev"},
    {"built_in", &Options::triesBuiltIn, "--no-built-in", "", "Search", searching,
     "Leave out the libraries that came with bcresolve", false, BCR_SWITCH_BUILT_IN},
    {"llvm_major", &Options::llvmMajor, "--llvm", "MAJOR", "Search", searching,
     "The LLVM that will read the files", true},

    {"language", &Options::language, "--language", "hip|opencl|openmp", "Code", linking,
     "Sets libraries and defaults as clang does", true},
    {"wave_size", &Options::waveSize, "--wave", "32|64", "Code", linking,
     "Wave size. Default: the processor's", true},
    {"code_object_version", &Options::codeObjectVersion, "--code-object-version", "4|5|6", "Code",
     linking, "Default: one that the chosen ROCm's runtime loads", true},
    codeSwitch("asan", &Options::asan, "--asan", BCR_SWITCH_ASAN,
               "Link AddressSanitizer's runtime (needs xnack+)"),
    codeSwitch("daz", &Options::daz, "--daz --no-daz", BCR_SWITCH_DAZ,
               "Flush f32 denormals to zero, or keep them"),
    codeSwitch("finite_only", &Options::finiteOnly, "--finite-only", BCR_SWITCH_FINITE_ONLY,
               "Assume that there is no infinity or NaN"),
    codeSwitch("unsafe_math", &Options::unsafeMath, "--unsafe-math", BCR_SWITCH_UNSAFE_MATH,
               "Trade accuracy for speed"),
    codeSwitch("fp_contract", &Options::fpContract, "--fp-contract --no-fp-contract",
               BCR_SWITCH_FP_CONTRACT,
               "Fuse the module's multiplies and adds, or none. Default: as each says"),
    {"features", &Options::features, "--features", "LIST", "Code", linking,
     "More of LLVM's target features, such as +cumode", true},
    codeSwitch("correctly_rounded_sqrt", &Options::correctlyRoundedSqrt,
               "--correctly-rounded-sqrt --no-correctly-rounded-sqrt",
               BCR_SWITCH_CORRECTLY_ROUNDED_SQRT, "For f32. Default: on, except for OpenCL"),
    codeSwitch("lower_math", &Options::lowerMath, "--lower-math --no-lower-math",
               BCR_SWITCH_LOWER_MATH,
               "Send C's names, such as sinf, to the libraries too; or not even LLVM's intrinsics"),

    // A job may say otherwise, so it is the driver that adds this to the fingerprint.
    {"quick", &Options::quick, "--quick", "", "Options", "compile verify doctor",
     "Compile small kernels much sooner, to code that may use more registers", false,
     BCR_SWITCH_QUICK},
    {"jobs", &Options::jobs, "-j --jobs", "N", "Options", "compile",
     "The most workers. Default: one for each core"},
    {"cache_dir", &Options::cacheDir, "--cache-dir", "DIR", "Options", "compile",
     "Keep compiled code here. Default: BCRESOLVE_CACHE_DIR"},
    {"require_gpu", &Options::requireGpu, "--require-gpu", "", "Options", "verify doctor",
     "Fail unless a kernel ran on a GPU", false, BCR_SWITCH_REQUIRE_GPU},
    {"hip_library", &Options::hipLibrary, "--hip-library", "FILE", "Options", launching,
     "The libamdhip64.so to use"},
    {"timeout", &Options::timeout, "--timeout", "SECONDS", "Options",
     "link compile inspect verify doctor",
     "The time limit for each target (3600), or of each call into HIP (60)"},

    {"save_temps", &Options::saveTemps, "--save-temps", "DIR", "Output", "link compile",
     "Write the IR after each step there"},
    {"timing", &Options::timing, "--timing", "", "Output", "link compile",
     "Show the time that each step took", false, BCR_SWITCH_TIMING},
    {"strict", &Options::strict, "--strict", "", "Output",
     "ls link compile inspect verify doctor env targets", "Fail on any warning", false,
     BCR_SWITCH_STRICT},
};

Error notAValue(const OptionRow &row, StringRef text, std::string fix) {
  return fail(BCR_ERROR_INVALID_ARGUMENT,
              compose("{0} cannot be {1}", optionName(row.member), quote(text)), std::move(fix));
}

/// Its place among the row's values, such as "32|64".
Expected<size_t> choiceIn(const OptionRow &row, StringRef text) {
  const std::vector<StringRef> choices = splitAt(row.value, '|');
  const auto found = llvm::find(choices, text.lower());
  if (found != choices.end())
    return found - choices.begin();
  return notAValue(row, text,
                   "use " +
                       listInWords(std::vector<std::string>(choices.begin(), choices.end()), "or"));
}

Error parse(const OptionRow &row, StringRef text, std::optional<bool> &value) {
  if (!isOneOf(text, {"0", "1"}))
    return notAValue(row, text, "use 0 or 1");
  value = text == "1";
  return Error::success();
}

Error parse(const OptionRow &row, StringRef text, std::optional<unsigned> &value) {
  constexpr unsigned largest = 999;
  const unsigned number = parseUnsigned(text).value_or(0);
  if (StringRef(row.value).contains('|'))
    if (Error error = choiceIn(row, text).takeError())
      return error;
  if (number == 0 || number > largest)
    return notAValue(row, text, compose("give a whole number from 1 to {0}", largest));
  value = number;
  return Error::success();
}

Error parse(const OptionRow &row, StringRef text, std::optional<double> &value) {
  double seconds = 0;
  if (text.getAsDouble(seconds) || !(seconds > 0))
    return notAValue(row, text, "give a number of seconds, such as 60");
  value = seconds;
  return Error::success();
}

Error parse(const OptionRow &row, StringRef text, std::string &value) {
  if (row.member == Option(&Options::features))
    return parseFeatures(text).moveInto(value);
  // Usually an unset shell variable. Taking it for "no path" would silently search elsewhere.
  if (text.empty())
    return fail(BCR_ERROR_INVALID_ARGUMENT, compose("{0} is empty", optionName(row.member)),
                "give a path, or leave it out");
  value = text.str();
  return Error::success();
}

Error parse(const OptionRow &row, StringRef text, Language &value) {
  Expected<size_t> index = choiceIn(row, text);
  if (index)
    value = static_cast<Language>(*index);
  return index.takeError();
}

template <typename Number> std::string spellValue(const std::optional<Number> &value) {
  return value ? std::to_string(*value) : "";
}
std::string spellValue(const std::string &value) {
  return value;
}
std::string spellValue(Language value) {
  return languageName(value);
}

} // namespace

const char *languageName(Language language) {
  return languageNames[static_cast<size_t>(language)];
}

ArrayRef<OptionRow> optionTable() {
  return optionRows;
}

Error setOption(Options &options, const OptionRow &row, std::optional<StringRef> text) {
  return std::visit(
      [&](auto member) -> Error {
        if (text)
          return parse(row, *text, options.*member);
        options.*member = {};
        return Error::success();
      },
      row.member);
}

std::string optionText(const Options &options, const OptionRow &row) {
  return std::visit([&](auto member) { return spellValue(options.*member); }, row.member);
}

Expected<std::string> parseFeatures(StringRef text) {
  std::map<std::string, char> signs;
  llvm::SmallVector<StringRef, 8> words;
  llvm::SplitString(text, words, ", \t\r\n");
  for (StringRef word : words) {
    if (!startsWith(word, "+") && !startsWith(word, "-"))
      return fail(BCR_ERROR_INVALID_ARGUMENT,
                  compose("the target feature {0} has no sign", quote(word)),
                  "write + before each that is to be on and - before the others: +cumode,-tgsplit");
    signs[word.drop_front().lower()] = word.front();
  }
  std::vector<std::string> features;
  features.reserve(signs.size());
  for (const auto &[name, sign] : signs)
    features.push_back(sign + name);
  return llvm::join(features, ",");
}

Error checkStrict(const Options &options, Warnings &warnings) {
  if (options.strict != true || warnings.empty())
    return Error::success();
  Diagnostic error = std::move(warnings.front());
  warnings.erase(warnings.begin());
  error.code = BCR_ERROR_STRICT;
  error.notes.push_back({"note", compose("this is a warning, which {0} makes an error",
                                         optionName(&Options::strict))});
  return fail(std::move(error));
}

FrontEndScope::FrontEndScope(FrontEnd frontEnd) : outer_(std::exchange(current, frontEnd)) {}

FrontEndScope::~FrontEndScope() {
  current = outer_;
}

FrontEnd currentFrontEnd() {
  return current;
}

std::string optionName(Option option) {
  const OptionRow &row =
      *llvm::find_if(optionRows, [&](const OptionRow &each) { return each.member == option; });
  const std::string name = row.name;
  const bool isInCpp = name != "llvm_major" &&
                       (row.shapesLink || isOneOf(row.group, {"Search"}) || name == "strict");
  if (current == FrontEnd::C)
    return row.number < 0 ? "bcr_options_set_" + name : "BCR_SWITCH_" + StringRef(name).upper();
  if (current == FrontEnd::Python)
    return name + "=";
  if (current == FrontEnd::Cpp && isInCpp)
    return "LinkOptions::" + llvm::convertToCamelFromSnakeCase(name);
  return StringRef(row.flags).split(' ').first.str();
}

std::string librariesOptionName() {
  constexpr const char *names[] = {"--library", "bcr_job_add_library",
                                   "libraries=", "LinkOptions::libraries"};
  return names[static_cast<size_t>(current)];
}

} // namespace bcresolve
