#include "plan/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

/// What clang 19 links, less the retired files that this install neither has nor refers to.
Reach defaultReach(const Settings &settings, const Install &install) {
  Reach reach;
  if (settings.asan)
    reach.libraries[Library::Asan] = "AddressSanitizer's runtime";
  if (settings.language == Language::OpenCl)
    reach.libraries[Library::OpenCl] = "OpenCL's built-in functions";
  if (settings.language == Language::Hip && install.has(libraryStem(Library::Hip)))
    reach.libraries[Library::Hip] = "HIP's support functions";
  reach.libraries[Library::Ocml] = "maths functions";
  if (settings.language != Language::OpenMp)
    reach.libraries[Library::Ockl] = "work-item, wave and other kernel functions";

  for (Control control : allControls) {
    if (isRetired(control, install) && !install.has(controlStem(control, settings)))
      continue;
    if (control != Control::Abi || install.knowsAbiVersions)
      reach.controls[control] = "";
  }
  return reach;
}

bool reachesMoreThanOcml(const Reach &reach) {
  return reach.libraries.size() > reach.libraries.count(Library::Ocml);
}

std::string wrapWords(ArrayRef<std::string> words) {
  constexpr size_t wordsPerLine = 10;
  std::string text;
  for (size_t index = 0; index < words.size(); ++index)
    text += (index == 0 ? "" : index % wordsPerLine == 0 ? "\n" : " ") + words[index];
  return text;
}

Error missingIsaFile(const Settings &settings, const Install &install, const Reach *moduleReach) {
  const Processor &processor = settings.target.processor;
  Diagnostic error{BCR_ERROR_UNSUPPORTED_TARGET,
                   compose("the device libraries do not support {0}", processor.name),
                   install.adviseInstead("a ROCm that supports " + processor.name),
                   {{"needed", controlStem(Control::Isa, settings) + install.suffix}}};
  if (!processor.known) {
    error.message = compose("{0} is not a known processor, and the device libraries have no file "
                            "for it",
                            processor.name);
    const auto suggestion = suggestProcessor(processor.name);
    error.fix = compose("check the name{0}, or {1}",
                        suggestion ? compose(" (did you mean {0}?)", *suggestion) : "", error.fix);
  } else if (moduleReach) {
    for (const auto &[library, reason] : moduleReach->libraries)
      if (library != Library::Ocml)
        error.notes.push_back({"because", compose("{0}, and {1}{2} has code for each chip", reason,
                                                  libraryStem(library), install.suffix)});
  }
  if (!install.isBundle())
    error.notes.push_back({"present", wrapWords(install.targets()), /*hasLines=*/true});
  return fail(std::move(error));
}

Error checkIsa(const Settings &settings, const Install &install, const Reach *moduleReach,
               Warnings &warnings) {
  const Processor &processor = settings.target.processor;
  if (install.has(controlStem(Control::Isa, settings)))
    return Error::success();
  if (!processor.known)
    return missingIsaFile(settings, install, moduleReach);
  if (moduleReach && moduleReach->libraries.empty())
    return Error::success();
  const std::string fix = compose("use a ROCm that supports {0}", processor.name);
  if (install.isBundle()) {
    // A bundle has no ISA files to tell its age by; its producer is the only sign.
    if (install.ocml.llvmMajor < processor.firstLlvm)
      warnings.push_back(warning(BCR_WARNING_LIBRARIES_PREDATE_TARGET,
                                 compose("the libraries in {0} were built by LLVM {1}, and may "
                                         "predate {2}",
                                         install.directory, install.ocml.llvmMajor, processor.name),
                                 fix));
    return Error::success();
  }
  if (!moduleReach || reachesMoreThanOcml(*moduleReach))
    return missingIsaFile(settings, install, moduleReach);
  warnings.push_back(warning(BCR_WARNING_LIBRARIES_PREDATE_TARGET,
                             compose("the libraries in {0} predate {1}, so they suit only a module "
                                     "that, like this one, calls nothing but ocml",
                                     install.directory, processor.name),
                             fix));
  return Error::success();
}

Error checkAbi(const Settings &settings, const Install &install, const Reach &reach,
               bool hasModule) {
  std::vector<unsigned> present = install.codeObjectVersions();
  const unsigned wanted = settings.codeObjectVersion;
  const std::string stem = controlStem(Control::Abi, settings);
  if (!install.knowsAbiVersions) {
    if (wanted == 4 || !reachesMoreThanOcml(reach))
      return Error::success();
    present = {4};
  } else if (!reach.controls.count(Control::Abi) || install.has(stem) ||
             (install.isBundle() && present.empty())) {
    return Error::success();
  }
  if (present.empty())
    return damagedLibrary(install.pathOf(stem), "it is missing");

  std::vector<std::string> versions;
  std::vector<std::string> flags;
  for (unsigned version : present) {
    versions.push_back(std::to_string(version));
    flags.push_back(compose("-mcode-object-version={0}", version));
  }
  std::string fix = "use a newer ROCm: a generic target needs that version";
  if (!settings.target.processor.isGeneric())
    fix = compose("compile with {0}\n({1}, {3}); {2} is the safest. Or use a newer ROCm",
                  listInWords(flags, "or"), hasModule ? "if the module states none" : "here",
                  defaultCodeObjectVersion(&install), optionName(&Options::codeObjectVersion));
  return fail(BCR_ERROR_MISSING_FILE,
              compose("no device library for code object version {0}", wanted), fix,
              {{"needed", stem + install.suffix},
               {"present",
                compose("version{0} {1}", versions.size() > 1 ? "s" : "", listInWords(versions))}});
}

} // namespace

const char *libraryStem(Library library) {
  static constexpr std::array<const char *, allLibraries.size()> stems = {"asanrtl", "opencl",
                                                                          "hip", "ocml", "ockl"};
  return stems[static_cast<size_t>(library)];
}

Error missingLibrary(const Install &install, Library library, StringRef reason) {
  return fail(BCR_ERROR_MISSING_FILE,
              compose("the device libraries lack {0}{1}", libraryStem(library), install.suffix),
              install.adviseInstead(install.isInMemory ? "a whole ROCm"
                                    : currentFrontEnd() == FrontEnd::Cpp
                                        ? "a whole set of them"
                                        : "the whole rocm-device-libs package"),
              {{"needed", reason.str()}});
}

Expected<Plan> makePlan(const Settings &settings, const std::shared_ptr<const Install> &install,
                        const Reach *reach, Warnings &warnings) {
  const Reach everything = reach ? Reach() : defaultReach(settings, *install);
  const Reach &needed = reach ? *reach : everything;
  if (Error error = checkIsa(settings, *install, reach, warnings))
    return error;
  if (Error error = checkAbi(settings, *install, needed, reach != nullptr))
    return error;

  Plan plan{settings, install};
  for (const auto &[library, reason] : needed.libraries) {
    const char *stem = libraryStem(library);
    if (!install->has(stem))
      return missingLibrary(*install, library, reason);
    plan.files.push_back({stem + install->suffix, install->pathOf(stem), reason});
  }
  for (const auto &[control, reader] : needed.controls) {
    const std::string stem = controlStem(control, settings);
    const bool generated = !install->has(stem);
    plan.files.push_back(
        {stem + install->suffix, generated ? "" : install->pathOf(stem),
         (reader.empty() ? "" : reader + ": ") + describeControl(control, settings), control,
         generated, settings});
  }
  return plan;
}

} // namespace bcresolve
