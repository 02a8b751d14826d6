// What is behind the C API's opaque handles, and the guard that keeps exceptions on this side.
#pragma once

#include "capi/json.h"
#include "checks/verify.h"
#include "driver/driver.h"
#include "object/code_object.h"
#include "support/options.h"

#include <bcresolve/bcresolve.h>

#include <functional>

namespace bcresolve {

/// Runs `body` with the host's cancellation and forks held off. False if memory ran out.
bool runSafely(llvm::function_ref<void()> body) noexcept;

/// A value that is made on first use, because most callers never ask for it.
template <typename Value> class Lazy {
public:
  /// Null if memory runs out.
  template <typename Make> const Value *get(Make make) const noexcept {
    const auto fill = [&] {
      const std::lock_guard lock(mutex_);
      if (!value_)
        value_ = make();
    };
    return runSafely(fill) ? &*value_ : nullptr;
  }

private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

class LazyText {
public:
  const char *get(llvm::function_ref<std::string()> make) const noexcept {
    const std::string *text = text_.get(make);
    return text ? text->c_str() : nullptr;
  }

private:
  Lazy<std::string> text_;
};

} // namespace bcresolve

struct bcr_kernel {
  std::string target;
  bcresolve::KernelFacts facts;
};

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

  /// Empty without the option for it.
  std::string timing;

  /// Unset if the result has no code.
  std::function<std::vector<bcresolve::CodeObjectFacts>()> readCodeObjects;
  const std::vector<bcr_kernel> *kernels() const;

private:
  bcresolve::Lazy<std::vector<bcr_kernel>> kernels_;
};

struct bcr_error {
  bcr_error(bcresolve::Diagnostic diagnostic, bcresolve::Journal journal);

  const bcresolve::Diagnostic diagnostic;
  const std::string text;
  const bcr_report report;
};

struct bcr_options : bcresolve::Options {
  std::optional<bcresolve::Environment> environment;
  bcresolve::FrontEnd frontEnd = bcresolve::FrontEnd::C;
};

struct bcr_resolver {
  const bcresolve::Driver driver;
  const bcresolve::FrontEnd frontEnd;
};

struct bcr_module : bcresolve::Input {};

struct bcr_plan {
  bcr_plan(const bcresolve::Driver &driver, bcresolve::TargetArtefact artefact,
           bool hasCodeObject = false);

  const bcresolve::Plan plan;
  const std::string target;
  const std::function<std::string()> makeFingerprint;
  const std::map<std::string, std::string> symbols;
  bcresolve::LazyText fingerprint;
  bcr_report report;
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

/// As that, with messages that name options as the resolver's user sets them.
template <typename Handle, typename Body>
bcr_error *produce(const bcr_resolver *resolver, Handle **out, Body body) noexcept {
  const FrontEndScope scope(resolver ? resolver->frontEnd : FrontEnd::C);
  return produce(out, [&](Journal &journal) -> Expected<Handle *> {
    if (Error error = requireArguments({{"resolver", resolver}}))
      return error;
    return body(journal);
  });
}

/// As `guard`, for a call that changes `handle`, the argument `name`.
template <typename Change>
bcr_error *update(const char *name, const void *handle, Change change) noexcept {
  return guard([&](Journal &) -> Error {
    if (Error error = requireArguments({{name, handle}}))
      return error;
    return change();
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
