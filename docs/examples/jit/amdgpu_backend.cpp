// A small JIT in the shape of XLA's AMDGPU back end: emit IR, link the device libraries, optimise,
// generate an object, and have lld make a code object of it.
//
//   example-jit gfx90a gelu.hsaco                           its own kernel, the machine's ROCm
//   example-jit gfx90a fusion.hsaco fusion.ll device_lib    as docs/integrations.md describes
#include <bcresolve/llvm.h>

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace {

llvm::Error failure(const llvm::Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

/// values[i] = x * (1 + erf(x / sqrt(2))) / 2
void emitGeluKernel(llvm::Module &module) {
  llvm::IRBuilder<> ir(module.getContext());
  llvm::Type *f32 = ir.getFloatTy();
  auto *kernel = llvm::Function::Create(
      llvm::FunctionType::get(ir.getVoidTy(), {llvm::PointerType::get(ir.getContext(), 1)}, false),
      llvm::Function::ExternalLinkage, "gelu", module);
  kernel->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", kernel));

  const auto globalId =
      module.getOrInsertFunction("__ockl_get_global_id", ir.getInt64Ty(), ir.getInt32Ty());
  const auto erf = module.getOrInsertFunction("__ocml_erf_f32", f32, f32);
  const auto constant = [&](double value) { return llvm::ConstantFP::get(f32, value); };
  llvm::Value *address =
      ir.CreateGEP(f32, kernel->getArg(0), ir.CreateCall(globalId, ir.getInt32(0)));
  llvm::Value *x = ir.CreateLoad(f32, address);
  llvm::Value *weight = ir.CreateFAdd(
      constant(1), ir.CreateCall(erf, ir.CreateFMul(x, constant(0.7071067811865476))));
  ir.CreateStore(ir.CreateFMul(ir.CreateFMul(x, weight), constant(0.5)), address);
  ir.CreateRetVoid();
}

void optimise(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes(&machine);
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(callGraph);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, callGraph, modules);
  passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3).run(module, modules);
}

llvm::Error emitCodeObject(llvm::Module &module, llvm::TargetMachine &machine,
                           llvm::StringRef path) {
#if LLVM_VERSION_MAJOR >= 18
  constexpr auto objectFile = llvm::CodeGenFileType::ObjectFile;
#else
  constexpr auto objectFile = llvm::CGFT_ObjectFile;
#endif
  int descriptor = -1;
  llvm::SmallString<128> object;
  if (const auto error = llvm::sys::fs::createTemporaryFile("kernel", "o", descriptor, object))
    return llvm::errorCodeToError(error);
  const llvm::FileRemover remover(object);
  {
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, objectFile))
      return failure("this LLVM cannot write AMDGPU objects");
    passes.run(module);
  }
  if (llvm::sys::ExecuteAndWait(LLD, {LLD, "-shared", "--no-undefined", object, "-o", path}) != 0)
    return failure(LLD " failed");
  return llvm::Error::success();
}

llvm::Error compileToHsaco(llvm::Module &module, const bcresolve::DeviceLibraryLinker &linker,
                           llvm::StringRef gpu, llvm::StringRef path) {
  // This replaces the search for a folder, the list of files, the control constants and the loop
  // over llvm::Linker.
  llvm::Expected<bcresolve::LinkResult> linked = linker.link(module, gpu);
  if (!linked)
    return linked.takeError();
  for (const std::string &warning : linked->warnings)
    llvm::errs() << "warning: " << warning << '\n';
  if (llvm::verifyModule(module, &llvm::errs()))
    return failure("the linked module is not valid");

  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (!target)
    return failure(problem);
  llvm::TargetOptions targetOptions;
  targetOptions.UseInitArray = true; // or no constructor would run
  const std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(module.getTargetTriple(), linked->processor, linked->features,
                                  targetOptions, llvm::Reloc::PIC_));
  optimise(module, *machine);
  if (llvm::Error error = emitCodeObject(module, *machine, path))
    return error;
  llvm::outs() << path << ": " << linked->target << ", wave size " << linked->waveSize
               << ", code object version " << linked->codeObjectVersion << ", from "
               << (linked->directory.empty() ? "memory" : linked->directory) << '\n';
  return llvm::Error::success();
}

llvm::Error compileGelu(llvm::StringRef gpu, llvm::StringRef path) {
  llvm::LLVMContext context;
  llvm::Module module("fusion", context);
  emitGeluKernel(module);
  return compileToHsaco(module, bcresolve::DeviceLibraryLinker(), gpu, path);
}

/// The link goes by what the module says, so this comes first.
void stateSettings(llvm::Module &module, bool flushDenormals) {
  module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 500);
  if (flushDenormals)
    for (llvm::Function &function : module)
      if (!function.isDeclaration())
        function.addFnAttr("denormal-fp-math-f32", "preserve-sign");
}

llvm::Error compileLikeXla(llvm::StringRef gpu, llvm::StringRef path, llvm::StringRef modulePath,
                           llvm::StringRef libraryPath) {
  // XLA has these bytes, ocml and ockl merged, in its binary.
  const auto deviceLib = llvm::MemoryBuffer::getFile(libraryPath);
  if (!deviceLib)
    return llvm::createFileError(libraryPath, deviceLib.getError());
  bcresolve::LinkOptions options;
  options.libraries = {{(*deviceLib)->getBuffer(), "device_lib"}};
  // A JIT keeps this for all its modules.
  const bcresolve::DeviceLibraryLinker linker(options);

  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(modulePath, problem, context);
  if (!module)
    return failure(modulePath + ": " + problem.getMessage());
  stateSettings(*module, /*flushDenormals=*/true);
  return compileToHsaco(*module, linker, gpu, path);
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3 && argc != 5) {
    llvm::errs() << "usage: example-jit TARGET OUT [MODULE DEVICE-LIB]\n";
    return 2;
  }
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();

  if (llvm::Error error = argc == 3 ? compileGelu(argv[1], argv[2])
                                    : compileLikeXla(argv[1], argv[2], argv[3], argv[4])) {
    llvm::errs() << "error: " << llvm::toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
