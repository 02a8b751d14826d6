#include "worker/codegen/kernel_checks.h"

#include "object/occupancy.h"

namespace bcresolve::worker {
namespace {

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

  const uint64_t largestGroup = file.size / total * simdsFor(kernel, processor) * kernel.waveSize;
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
