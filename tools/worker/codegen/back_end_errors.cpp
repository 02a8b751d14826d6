#include "worker/codegen/back_end_errors.h"

#include "libraries/library_set.h"
#include "link/foreign_symbols.h"

#include <llvm/Config/llvm-config.h>

namespace bcresolve::worker {
namespace {

/// In the texts, {0} is the cause's subject and {1} the processor.
struct KnownCause {
  llvm::StringLiteral code;
  /// Completes "the function ...". Null where LLVM's own words say it.
  const char *what;
  const char *fix;
};

constexpr KnownCause knownCauses[] = {
    {"wide-float", "computes with {0}, and a GPU has no type wider than double",
     "use double or, for more precision, a pair of doubles"},
    {"scalable-vector", "has the scalable vector {0}", "give the vector a fixed length"},
    {"scope", "has an atomic operation or a fence with the scope '{0}', which is not AMD's",
     "use wavefront, workgroup (CUDA's block), agent (CUDA's device), or none for the system"},
    {"atomic", "has an atomic operation on {0}",
     "keep atomic objects to 8 bytes, aligned to their size, in memory that can be written"},
    {"mask-for-wave-32", "calls {0}, whose mask has 32 bits, but its wave size is 64",
     "use the form for i64, which has a bit for each work-item of the wave"},
    {"mask-for-wave-64", "calls {0}, whose mask has 64 bits, but its wave size is 32",
     "use the form for i32, or build it for wave size 64"},
    {"other-gpu", "calls {0}, which belongs to another kind of processor",
     "have the front end generate code for AMD GPUs, whose intrinsics are llvm.amdgcn.*"},
    {"exception", "handles exceptions ({0}), and a GPU has none",
     "build it without them (clang: -fno-exceptions; Rust: -C panic=abort)"},
    {"computed-goto", "jumps to a computed label ({0})", "use a switch"},
    {"thread-local", "uses the thread-local variable {0}",
     "make it a local variable, or an array with an element for each work-item"},
    {"shared-initialiser", "gives the shared variable {0} an initial value",
     "make its initialiser poison, and store the value at the start of the kernel"},
    {"shared-outside-kernel", "uses the shared variable {0}, and no kernel calls it",
     "only a kernel has shared memory: make it internal, or call it from one and mark it noinline"},
    {"sanitized-lds", "reaches LDS through {0}, which LLVM gets wrong under AddressSanitizer",
     "use plain loads and stores there, or build it without the sanitizer"},
    {"limit", nullptr, "make the kernel use less {0}, or keep that data in global memory"},
    {"assembly", nullptr, "correct the module's inline assembly: it must suit {1}"},
    {"strict-maths", nullptr,
     "the module has strictfp functions, which LLVM supports only in part on a GPU, as with {0}:\n"
     "try it without strict floating point"},
    {"maths", nullptr, "in the place of {0}, call ocml, as in __ocml_sin_f64"},
};

/// Unlike `compose`, it need not use each.
std::string filledIn(const char *pattern, StringRef subject, StringRef processor) {
  return llvm::formatv(/*Validate=*/false, pattern, subject, processor).str();
}

std::string howToReproduce() {
  return compose("to look closer, run `bcresolve link` and give its output to llc-{0}",
                 LLVM_VERSION_MAJOR);
}

void addDetail(Diagnostic &diagnostic, StringRef laterLines) {
  if (!laterLines.trim().empty())
    diagnostic.notes.push_back({"detail", laterLines.rtrim().str(), /*hasLines=*/true});
}

} // namespace

Diagnostic backEndError(const BackEndFailure &failure, const Origin &origin,
                        const MachineChoice &machine) {
  if (failure.readsFile)
    return {BCR_ERROR_INVALID_MODULE,
            compose("the assembly in {0} reads a file, which a module may not", origin.moduleName),
            "put the file's text in the assembly, or its bytes in a constant",
            {{"reason", failure.message, /*hasLines=*/true}}};
  const std::string &processor = machine.processor;
  const std::string start = compose("cannot compile {0} for {1}: ", origin.moduleName, processor);
  const auto [headline, more] = StringRef(failure.message).trim().split('\n');
  Diagnostic error{BCR_ERROR_CODE_GENERATION, start + headline.str(), ""};
  addDetail(error, more);

  const Cause cause = failure.cause.value_or(Cause{"", ""});
  const auto *known =
      llvm::find_if(knownCauses, [&](const KnownCause &each) { return each.code == cause.code; });
  const bool isKnown = known != std::end(knownCauses);
  if (isKnown && known->what) {
    error.message =
        compose("{0}{1} {2}", start, cause.function.empty() ? "it" : readableName(cause.function),
                filledIn(known->what, cause.subject, processor));
    error.notes.insert(error.notes.begin(), {"LLVM", headline.str()});
  }
  if (!failure.unselected.empty() && !(isKnown && known->what))
    error.fix = compose("do not call {0} on {1}, or compile for a chip that has it",
                        failure.unselected, processor);
  else if (isKnown)
    error.fix = filledIn(known->fix, cause.subject, processor);
  else if (failure.isCrash)
    error.fix = "that is LLVM's fault: try another optimisation level;\n" + howToReproduce();
  else
    error.fix = "change what LLVM names there;\n" + howToReproduce();
  if (StringRef(cause.code) == "mask-for-wave-32" && findProcessor(processor)->hasWave32)
    error.fix += ", or build it for wave size 32";
  return error;
}

Diagnostic backEndWarning(StringRef message) {
  const auto [headline, more] = message.split('\n');
  Diagnostic diagnostic =
      warning(BCR_WARNING_CODE_GENERATION, "code generation: " + headline.str(), howToReproduce());
  addDetail(diagnostic, more);
  return diagnostic;
}

Diagnostic droppedFunctionError(ArrayRef<DroppedFunction> functions, const Origin &origin,
                                const MachineChoice &machine) {
  std::vector<std::string> names;
  for (const DroppedFunction &function : functions)
    names.push_back(StringRef(function.name).split(".part").first.str());
  Diagnostic error{BCR_ERROR_UNSUPPORTED_FUNCTION,
                   compose("{0} cannot run on {1}: it needs the feature {2}", names.front(),
                           machine.processor, functions.front().missingFeature),
                   compose("do not call it on {0}", machine.processor)};
  if (const auto home = homeLibrary(names.front()); home && !origin.libraryPrefix.empty())
    error.notes.push_back(
        {"file", origin.libraryPrefix + libraryStem(*home) + origin.librarySuffix});
  return error.mentionOthers(names);
}

} // namespace bcresolve::worker
