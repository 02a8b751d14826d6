"""The repositories that a host must supply, when it uses Bazel's modules.

A `bazel_dep` on LLVM would not do: XLA's LLVM is no module, so it would get a second one.
"""

def _missing_llvm_impl(_context):
    fail("""bcresolve must be built with your own LLVM. Add this to your MODULE.bazel:
    override_repo(use_extension("@bcresolve//bazel:host.bzl", "host"), "llvm-project")""")

_missing_llvm = repository_rule(implementation = _missing_llvm_impl)

def _host_impl(_context):
    _missing_llvm(name = "llvm-project")

host = module_extension(implementation = _host_impl)
