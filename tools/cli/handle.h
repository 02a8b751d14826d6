// Owns a handle of the C API.
#pragma once

#include <bcresolve/bcresolve.h>

namespace bcresolve::cli {

template <typename Object, void (*destroy)(Object *)> class Handle {
public:
  explicit Handle(Object *object = nullptr) : object_(object) {}
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;
  ~Handle() { destroy(object_); }

  operator Object *() const { return object_; }
  /// For the `out` parameter of the call that makes the object.
  Object **out() { return &object_; }

private:
  Object *object_;
};

using Error = Handle<bcr_error, bcr_error_destroy>;
using Options = Handle<bcr_options, bcr_options_destroy>;
using Resolver = Handle<bcr_resolver, bcr_resolver_destroy>;
using Module = Handle<bcr_module, bcr_module_destroy>;
using Job = Handle<bcr_job, bcr_job_destroy>;
using Plan = Handle<bcr_plan, bcr_plan_destroy>;
using Output = Handle<bcr_output, bcr_output_destroy>;
using Verdict = Handle<bcr_verdict, bcr_verdict_destroy>;
using Installs = Handle<bcr_installs, bcr_installs_destroy>;
using Targets = Handle<bcr_targets, bcr_targets_destroy>;
using Gpus = Handle<bcr_gpus, bcr_gpus_destroy>;

} // namespace bcresolve::cli
