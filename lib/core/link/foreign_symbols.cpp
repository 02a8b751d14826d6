#include "link/foreign_symbols.h"

#include "link/c_runtime.h"
#include "link/maths_table.h"
#include "plan/settings.h"
#include "support/options.h"
#include "translate/intrinsic_names.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

namespace bcresolve {
namespace {

struct Family {
  const char *pattern;
  const char *advice;
};

constexpr Family families[] = {
    {"^__(u?(div|mod|divmod)|mul|mulo|add|sub|neg|ash[lr]|lshr|u?cmp|clz|ctz|ffs|popcount|parity|"
     "powi|eq|ne|[lg][te]|unord)([sdt]i|[hsdtx][fc])[234]$|"
     "^__(extend|trunc)[hbsdtx]f[hbsdtx]f2$|^__(fix|float)(uns?)?[hsdtx][fi][hsdtx][fi]$|"
     "^__gnu_(h2f|f2h)_ieee$",
     "it belongs to compiler-rt, which ROCm's device libraries do not include: link in its "
     "built-ins\nas bitcode for amdgcn, or avoid the operation (for complex numbers in clang, "
     "-fcx-limited-range)"},
    {"^__(atomic_(load|store|exchange|compare_exchange|fetch_[a-z]+)|sync_[a-z_]+)(_[0-9]+)?$",
     "it belongs to libatomic, which a GPU lacks: keep atomic objects to 8 bytes, and aligned"},
    {"^(__kmpc_|omp_|ompx_|__llvm_omp_)",
     "it belongs to OpenMP's device runtime, which comes with the clang that made the module (on\n"
     "Debian, in libomp-N-dev): install that, or name its folder in LIBRARY_PATH, or give its\n"
     "libomptarget-amdgpu.bc or libompdevice.a as a library"},
    {"^(__nv_|llvm\\.nvvm\\.)|^vprintf$",
     "it belongs to CUDA: have the front end generate code for AMD GPUs, where libdevice's "
     "__nv_sinf is\n__ocml_sin_f32 and vprintf is printf"},
    {"^_Z(nw|na|dl|da)",
     "of new and delete, a kernel has only the plain and the sized forms: use those, or define it"},
    {"^(__cxa_(throw|rethrow|allocate_exception|begin_catch|end_catch)|__gxx_personality|_Unwind_|"
     "_ZSt[0-9]+__throw_)",
     "a GPU has no C++ exceptions: keep code that can throw out of the kernel"},
    {"^(realloc|aligned_alloc|f?s?n?printf|fputs|fwrite|exit|rand|str(n?(len|cpy|cat)|r?chr|str))$",
     "of C's library, a kernel has only maths, the mem functions, strlen, strcmp, malloc, free,\n"
     "printf and assert: use those, or define it in the module"},
};

std::string howToSupply(StringRef condition) {
  return compose(
      "compiling supplies it, and so does linking with {0}, if\nit is {1} and lowering is "
      "not turned off",
      optionName(&Options::lowerMath), condition);
}

bool isOpenClRuntimeName(StringRef name) {
  return llvm::Regex("^__(printf_alloc$|enqueue_kernel|get_kernel_|(reserve_)?(read|write)_pipe|"
                     "translate_sampler_initializer$|to_(global|local|private)$)")
      .match(name);
}

} // namespace

std::string readableName(StringRef symbol) {
  const std::string name = undisguised(symbol);
  const std::string demangled = startsWith(symbol, "_Z") ? llvm::demangle(name) : name;
  return demangled == name ? name : compose("{0} [{1}]", demangled, name);
}

std::optional<std::string> adviceForRetiredFunction(StringRef name) {
  const llvm::Regex retired(
      "^__atomic_work_item_fence$|^__llvm_(amdgcn|fence)_|^__hip_(malloc|free|hc_)|"
      "^__ocml_(add|sub|mul|div|fma|sqrt)_rt[enpz]_f(16|32|64)$");
  if (!retired.match(name))
    return std::nullopt;
  return "some releases of ROCm retired it, so the headers that the module was built with and "
         "these\nlibraries come from different ROCm releases: take both from one";
}

std::string adviceForLaterIntrinsic() {
  const bool isCommand = currentFrontEnd() == FrontEnd::Command;
  return compose("the module needs a later LLVM:\nuse {0} (or whichever its front end has), "
                 "and let that LLVM generate the code",
                 isCommand
                     ? compose("`bcresolve link --llvm {0}`", newestReadLlvm)
                     : compose("a link with {0}{1}{2}", optionName(&Options::llvmMajor),
                               currentFrontEnd() == FrontEnd::Python ? "" : " ", newestReadLlvm));
}

std::string adviceForForeignSymbol(StringRef name) {
  if (std::optional<std::string> advice = adviceForRetiredFunction(name))
    return std::move(*advice);
  if (const std::optional<LibmName> libm = findLibmName(name))
    return compose("a GPU has no libm: call {0};\n{1}", libm->function->ocmlName(libm->precision),
                   howToSupply("declared as in C"));
  if (const RuntimeFunction *function = findRuntimeFunction(name))
    return howToSupply(compose("declared as {0}{1}", function->prototype,
                               name == "printf" ? ", is called directly with scalars," : ""));
  if (startsWith(name, "__asan_") || startsWith(name, "__sanitizer_"))
    return compose(
        "it belongs to AddressSanitizer's runtime: use {0}, with a target that has xnack+",
        optionName(&Options::asan));
  std::string needsOpenCl =
      compose("an OpenCL built-in needs {0} opencl", optionName(&Options::language));
  if (isOpenClRuntimeName(name))
    return needsOpenCl;
  for (const Family &family : families)
    if (llvm::Regex(family.pattern).match(name))
      return family.advice;
  if (startsWith(name, "llvm."))
    return compose("LLVM {0} has no such intrinsic: check the name. If it is right, {1}",
                   LLVM_VERSION_MAJOR, adviceForLaterIntrinsic());
  const std::string advice =
      "define it in the module, or link the bitcode that does, as another input or a library";
  return startsWith(name, "_Z")
             ? compose("{0};\n{1}, and a ROCm as new as the compiler", advice, needsOpenCl)
             : advice;
}

} // namespace bcresolve
