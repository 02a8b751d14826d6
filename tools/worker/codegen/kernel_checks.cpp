#include "worker/codegen/kernel_checks.h"

#include <llvm/Support/MathExtras.h>

namespace bcresolve::worker {
namespace {

/// A SIMD is one of the units that share a group's waves.
struct RegisterFile {
  /// For each lane of a SIMD, and the step in which a descriptor counts them.
  uint64_t size, granule;
  /// Whether the accumulators come out of it, and are counted with the others.
  bool isUnified;
};

RegisterFile registerFileOf(const Processor &processor, unsigned waveSize) {
  const StringRef name = processor.name;
  if (name == "gfx90a" || startsWith(name, "gfx94") || startsWith(name, "gfx95") ||
      startsWith(name, "gfx9-4"))
    return {512, 8, true};
  if (!processor.hasWave32)
    return {256, 4, false};
  if (startsWith(name, "gfx125") || startsWith(name, "gfx12-5"))
    return {1024, 16, false};
  const bool isLarge =
      isOneOf(name, {"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201", "gfx12-generic"});
  return {(isLarge ? 1536U : 1024U) * 32 / waveSize, 256U / waveSize, false};
}

Error checkRegisters(const KernelFacts &kernel, const Registers &reached,
                     const Processor &processor) {
  const RegisterFile file = registerFileOf(processor, kernel.waveSize == 32 ? 32 : 64);
  const uint64_t total = kernel.descriptor.vgprBlocks * file.granule;
  Registers declared{total, total,
                     processor.hasWave32 ? reached.sgprs : kernel.descriptor.sgprBlocks * 8};
  if (file.isUnified) {
    declared.vgprs = std::min(total, kernel.descriptor.firstAccumulator);
    declared.agprs = total - declared.vgprs;
  }
  if (declared.vgprs < reached.vgprs || declared.agprs < reached.agprs ||
      declared.sgprs < reached.sgprs)
    return fail(
        BCR_ERROR_CODE_GENERATION,
        compose("the kernel {0} uses more registers than its descriptor declares", kernel.name),
        "if it comes from an object or from assembly, give its LLVM IR; else report this to "
        "the\nlibbcresolve project, with the module and the command",
        {{"declares", declared.str()}, {"uses", reached.str()}});

  const uint64_t simds =
      processor.hasWave32 && !kernel.descriptor.spansTwoUnits && file.granule < 16 ? 2 : 4;
  const uint64_t largestGroup = file.size / total * simds * kernel.waveSize;
  if (kernel.maxWorkgroupSize > largestGroup)
    return fail(
        BCR_ERROR_CODE_GENERATION,
        compose("the kernel {0} is for groups of up to {1} work-items, but with its {2} vector "
                "registers only {3} fit",
                kernel.name, kernel.maxWorkgroupSize, total, largestGroup),
        compose("state a size of at most {0} (__launch_bounds__, or the attribute\n"
                "amdgpu-flat-work-group-size), or let what it calls be inlined",
                largestGroup));
  return Error::success();
}

} // namespace

Error checkKernels(const CodeObjectFacts &object, const std::map<std::string, Registers> &reached) {
  const std::optional<Processor> processor = findProcessor(object.processor);
  for (const KernelFacts &kernel : object.kernels) {
    if (kernel.codeBytes == 0)
      return fail(
          BCR_ERROR_CODE_GENERATION, compose("the kernel {0} has no instructions", kernel.name),
          "LLVM drops code whose behaviour is undefined: look for `unreachable`, a null pointer,\n"
          "or a call with the wrong calling convention at its start; in assembly, give it a .size");
    const auto own = reached.find(StringRef(kernel.symbol).rsplit(".kd").first.str());
    if (processor && kernel.descriptor.vgprBlocks > 0)
      if (Error error =
              checkRegisters(kernel, own == reached.end() ? Registers() : own->second, *processor))
        return error;
  }
  return Error::success();
}

} // namespace bcresolve::worker
