// Which files of one install a request needs, in which order, and why.
#pragma once

#include "plan/releases.h"

namespace bcresolve {

class Search;

/// In link order: each calls only later ones.
enum class Library { Asan, OpenCl, Hip, Ocml, Ockl };

inline constexpr std::array<Library, 5> allLibraries = {Library::Asan, Library::OpenCl,
                                                        Library::Hip, Library::Ocml, Library::Ockl};

const char *libraryStem(Library library);

/// What a module refers to, directly or through the libraries, each with the first reason.
struct Reach {
  std::map<Library, std::string> libraries;
  std::map<Control, std::string> controls;
};

struct PlannedFile {
  /// Such as "ocml.bc".
  std::string name;
  /// Empty for a generated file until it is stored.
  std::string path;
  std::string reason;
  std::optional<Control> control = std::nullopt;
  bool generated = false;
  /// Of the functions that it is for.
  FunctionChoices choices = {};
};

struct Plan {
  Settings settings;
  /// Null if the module needs no library and there is no ROCm.
  std::shared_ptr<const Install> install = {};
  std::vector<PlannedFile> files = {};
  /// The search that chose the install, which a new one might no longer repeat.
  std::shared_ptr<const Search> search = {};
  /// How many it passed over. One may be repaired without the search being made again.
  size_t brokenInstalls = 0;
  /// Whether some functions have other settings than these, the first kernel's.
  bool hasVariants = false;
};

/// The error for a library that is needed, for `reason`, and absent.
Error missingLibrary(const Install &install, Library library, StringRef reason);

/// `reach` is null without a module; the list is then clang 19's.
Expected<Plan> makePlan(const Settings &settings, const std::shared_ptr<const Install> &install,
                        const Reach *reach, Warnings &warnings);

} // namespace bcresolve
