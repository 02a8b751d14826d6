#include "kernels.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <random>

namespace bcresolve::benchmark {
namespace {

// The first sixteen, in both precisions, are the stream's.
constexpr const char *unaryFunctions[] = {
    "exp",   "tanh",   "erf",   "sin",    "cos",    "log",     "log1p",     "expm1", "atan",
    "cbrt",  "lgamma", "tan",   "sqrt",   "rsqrt",  "asin",    "acos",      "acosh", "acospi",
    "asinh", "asinpi", "atanh", "atanpi", "ceil",   "cosh",    "cospi",     "erfc",  "erfcinv",
    "erfcx", "erfinv", "exp10", "exp2",   "fabs",   "floor",   "i0",        "i1",    "j0",
    "j1",    "log10",  "log2",  "logb",   "ncdf",   "ncdfinv", "nearbyint", "rcbrt", "rint",
    "round", "sinh",   "sinpi", "tanpi",  "tgamma", "trunc",   "y0",        "y1"};

} // namespace

KernelShape kernelCalling(size_t count) {
  KernelShape shape{{}, true};
  for (const char *name : unaryFunctions)
    for (const char *type : {"_f32", "_f64"})
      if (shape.functions.size() < count)
        shape.functions.push_back(std::string("__ocml_") + name + type);
  return shape;
}

std::vector<KernelShape> kernelStream(size_t count) {
  std::vector<std::string> pool = kernelCalling(32).functions;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must link the same kernels.
  std::mt19937 random(1);
  std::vector<KernelShape> stream;
  for (size_t index = 0; index < count; ++index) {
    KernelShape shape{{}, index % 2 == 1};
    for (size_t taken = 0, wanted = 1 + random() % 4; taken < wanted; ++taken) {
      std::swap(pool[taken], pool[taken + random() % (pool.size() - taken)]);
      shape.functions.push_back(pool[taken]);
    }
    stream.push_back(std::move(shape));
  }
  return stream;
}

std::unique_ptr<llvm::Module> buildKernel(const KernelShape &shape, llvm::LLVMContext &context) {
  auto module = std::make_unique<llvm::Module>("kernel", context);
  module->setTargetTriple(llvm::Triple("amdgcn-amd-amdhsa"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  llvm::IRBuilder<> ir(context);
  auto *kernel =
      llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), {ir.getPtrTy(1)}, false),
                             llvm::Function::ExternalLinkage, "k", *module);
  kernel->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  ir.SetInsertPoint(llvm::BasicBlock::Create(context, "", kernel));

  llvm::Value *id =
      shape.callsOckl ? ir.CreateCall(module->getOrInsertFunction("__ockl_get_local_id",
                                                                  ir.getInt64Ty(), ir.getInt32Ty()),
                                      ir.getInt32(0))
                      : ir.CreateZExt(ir.CreateCall(module->getOrInsertFunction(
                                          "llvm.amdgcn.workitem.id.x", ir.getInt32Ty())),
                                      ir.getInt64Ty());
  uint64_t firstSlot = 0;
  for (const std::string &name : shape.functions) {
    llvm::Type *type = llvm::StringRef(name).ends_with("f32") ? ir.getFloatTy() : ir.getDoubleTy();
    llvm::Value *slot =
        ir.CreateGEP(ir.getDoubleTy(), kernel->getArg(0), ir.CreateAdd(id, ir.getInt64(firstSlot)));
    ir.CreateStore(
        ir.CreateCall(module->getOrInsertFunction(name, type, type), ir.CreateLoad(type, slot)),
        slot);
    firstSlot += 1024;
  }
  ir.CreateRetVoid();
  return module;
}

} // namespace bcresolve::benchmark
