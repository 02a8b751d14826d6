// What is behind the C API's opaque handles, and the guard that keeps exceptions on this side.
#pragma once

#include "capi/json.h"
#include "verify/verify.h"

#include <bcresolve/bcresolve.h>

#include <functional>

namespace bcresolve {

/// Text that is made on first use, because most callers never ask for it.
class LazyText {
public:
  /// Null if memory runs out.
  const char *get(llvm::function_ref<std::string()> make) const noexcept;

private:
  mutable std::mutex mutex_;
  mutable std::optional<std::string> text_;
};

} // namespace bcresolve

struct bcr_report {
  /// `json` gives the keys that are the result's own. `plan`, if any, must outlive the report.
  bcr_report(bcresolve::Journal journal, const bcresolve::Plan *plan,
             std::function<bcresolve::JsonObject()> json);

  const bcresolve::Journal journal;
  const bcresolve::Plan *const plan;
  const std::function<bcresolve::JsonObject()> makeJson;
  std::vector<std::string> warnings;
  bcresolve::LazyText explanation;
  bcresolve::LazyText json;
};

struct bcr_error {
  bcr_error(bcresolve::Diagnostic diagnostic, bcresolve::Journal journal);

  const bcresolve::Diagnostic diagnostic;
  const std::string text;
  const bcr_report report;
};

struct bcr_options {
  bcresolve::Request request;
  bcresolve::SearchOptions search;
  std::string sysroot;
  std::optional<bcresolve::Environment> environment;
  bcresolve::VerifyOptions verify;
  std::optional<bcresolve::Seconds> timeLimit;
};

struct bcr_resolver {
  const bcresolve::Engine engine;
  const bcresolve::Children children;
  const bcresolve::VerifyOptions verify;
  const std::optional<bcresolve::Seconds> timeLimit;
};

struct bcr_module {
  std::string name;
  std::string contents;
};

struct bcr_plan {
  bcr_plan(const bcresolve::System &system, bcresolve::Plan plan, bcresolve::Journal journal);

  const bcresolve::Plan plan;
  const std::string target;
  const bcr_report report;
};

namespace bcresolve {

Error invalidArgument(std::string message, std::string fix = "correct the call");

/// Fails on the first null pointer.
Error requireArguments(std::initializer_list<std::pair<const char *, const void *>> arguments);

/// For the engine, to which an empty target means the default; here only null does.
Expected<StringRef> targetArgument(const char *target);

/// Runs `body`, and turns its error or any exception into the C API's result.
bcr_error *guard(llvm::function_ref<Error(Journal &)> body) noexcept;

/// As `guard`, for a call that makes a handle.
template <typename Handle, typename Body> bcr_error *produce(Handle **out, Body body) noexcept {
  return guard([&](Journal &journal) -> Error {
    if (Error error = requireArguments({{"out", static_cast<const void *>(out)}}))
      return error;
    *out = nullptr;
    return Expected<Handle *>(body(journal)).moveInto(*out);
  });
}

/// A C caller may pass any number for an enum, which C++ may not read as that enum.
template <typename Enum> unsigned rawValue(const Enum &value) {
  static_assert(sizeof(Enum) == sizeof(unsigned));
  unsigned raw = 0;
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}

template <typename Item> const Item *itemAt(const std::vector<Item> *items, size_t index) {
  return items && index < items->size() ? &(*items)[index] : nullptr;
}

/// The member's text; null if there is no such item, or the text is empty.
template <typename Item> const char *textOf(const Item *item, const std::string Item::*member) {
  return item && !(item->*member).empty() ? (item->*member).c_str() : nullptr;
}

} // namespace bcresolve
