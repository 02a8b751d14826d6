// The C API, made easy for tests.
#pragma once

#include "testing.h"

#include <bcresolve/bcresolve.h>

#include <algorithm>
#include <utility>

namespace bcresolve::test {

/// Owns a handle, and stands for it and for its `out` parameter.
template <typename T, void (*destroy)(T *)> class Owned {
public:
  Owned() = default;
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  ~Owned() { destroy(handle_); }
  T **out() {
    destroy(std::exchange(handle_, nullptr));
    return &handle_;
  }
  operator T *() const { return handle_; }

private:
  T *handle_ = nullptr;
};

using Plan = Owned<bcr_plan, bcr_plan_destroy>;
using Output = Owned<bcr_output, bcr_output_destroy>;

inline bcr_error_code codeOf(bcr_error *error) {
  const bcr_error_code code = bcr_error_get_code(error);
  bcr_error_destroy(error);
  return code;
}

inline void must(bcr_error *error) {
  INFO((error ? bcr_error_text(error) : ""));
  REQUIRE(codeOf(error) == BCR_OK);
}

inline std::string text(const char *value) {
  return value ? value : "NULL";
}

inline std::string bytesOf(const bcr_output *output) {
  return {static_cast<const char *>(bcr_output_data(output)), bcr_output_size(output)};
}

/// A resolver that sees only `scratch`, and four-functions.ll from memory.
struct Client {
  Scratch scratch;
  std::string folder = scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode");
  Owned<bcr_options, bcr_options_destroy> options;
  Owned<bcr_resolver, bcr_resolver_destroy> resolver;
  Owned<bcr_module, bcr_module_destroy> module;

  explicit Client(const Variables &extra = {}) {
    Words entries;
    for (const auto &[name, value] : scratch.variables(extra))
      entries.push_back(std::string(name).append("=").append(value));
    std::vector<const char *> pointers(entries.size() + 1);
    std::transform(entries.begin(), entries.end(), pointers.begin(),
                   [](const std::string &entry) { return entry.c_str(); });
    must(bcr_options_create(options.out()));
    must(bcr_options_set_environment(options, pointers.data()));
    must(bcr_options_set_sysroot(options, scratch.root().c_str()));
    must(bcr_resolver_create(options, resolver.out()));
    // The bytes after the size must not be read.
    const std::string source = readFile(input("four-functions.ll"));
    must(bcr_module_from_memory((source + "junk").c_str(), source.size(), nullptr, module.out()));
  }
};

} // namespace bcresolve::test
