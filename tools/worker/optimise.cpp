#include "worker/optimise.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <array>

namespace bcresolve::worker {

namespace {

void run(llvm::Module &module, llvm::TargetMachine &machine,
         const llvm::PipelineTuningOptions &tuning,
         llvm::function_ref<llvm::ModulePassManager(llvm::PassBuilder &)> makePasses) {
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  // Without this, passes would ignore `optnone`. It costs an allocation or two for every pass.
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation optNone(/*DebugLogging=*/false);
  if (llvm::any_of(module, [](const llvm::Function &each) { return each.hasOptNone(); }))
    optNone.registerCallbacks(callbacks);

  // Given the machine, the builder adds AMDGPU's own passes, among them the attributor.
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);
  makePasses(builder).run(module, moduleAnalyses);
}

} // namespace

void optimise(llvm::Module &module, llvm::TargetMachine &machine, unsigned level) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = level >= 2;
  tuning.LoopInterleaving = level >= 2;
  tuning.LoopVectorization = level >= 2;
  tuning.SLPVectorization = level >= 2;
  const std::array levels = {llvm::OptimizationLevel::O0, llvm::OptimizationLevel::O1,
                             llvm::OptimizationLevel::O2, llvm::OptimizationLevel::O3};
  run(module, machine, tuning, [&](llvm::PassBuilder &builder) {
    return builder.buildPerModuleDefaultPipeline(levels.at(level));
  });
}

void runPasses(llvm::Module &module, llvm::TargetMachine &machine, const char *pipeline) {
  run(module, machine, {}, [&](llvm::PassBuilder &builder) {
    llvm::ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
      llvm::report_fatal_error(std::move(error));
    return passes;
  });
}

void eraseUnreachable(llvm::Module &module) {
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(module, analyses);
}

} // namespace bcresolve::worker
