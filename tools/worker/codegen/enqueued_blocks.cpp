#include "worker/codegen/enqueued_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {
namespace {

constexpr llvm::StringLiteral blockMark = "enqueued-block";
/// Left by the old back end's own pass, with the name of the handle that it made.
constexpr llvm::StringLiteral handleMark = "runtime-handle";

llvm::GlobalVariable &createHandle(llvm::Function &kernel) {
  constexpr unsigned globalAddressSpace = 1;
  llvm::LLVMContext &context = kernel.getContext();
  llvm::Type *word = llvm::Type::getInt32Ty(context);
  // The kernel's descriptor, and the sizes of its private and its shared memory.
  auto *type = llvm::StructType::get(llvm::PointerType::getUnqual(context), word, word);
  auto *handle = new llvm::GlobalVariable(
      *kernel.getParent(), type, /*isConstant=*/true, llvm::GlobalValue::ExternalLinkage,
      llvm::Constant::getNullValue(type), kernel.getName() + ".runtime_handle", nullptr,
      llvm::GlobalValue::NotThreadLocal, globalAddressSpace, /*isExternallyInitialized=*/true);
  kernel.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(handle, kernel.getType()));
  return *handle;
}

/// clang 19 passes the range as a copy on the stack, where the libraries that it built take a
/// pointer. Only inlining hides that.
void passRangeAsDefined(llvm::Function &enqueue) {
  for (llvm::User *user : enqueue.users())
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
        call && call->getCalledFunction() == &enqueue)
      for (const llvm::Argument &parameter : enqueue.args())
        if (parameter.hasByRefAttr())
          call->removeParamAttr(parameter.getArgNo(), llvm::Attribute::ByVal);
}

} // namespace

void upgradeEnqueuedBlocks(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (function.getName().starts_with("__enqueue_kernel"))
      passRangeAsDefined(function);
  for (llvm::Function &kernel : module) {
    if (!kernel.hasFnAttribute(blockMark) || kernel.hasMetadata(llvm::LLVMContext::MD_associated))
      continue;
    if (!kernel.hasName())
      kernel.setName("__amdgpu_enqueued_kernel");
    llvm::GlobalVariable *handle =
        module.getNamedGlobal(kernel.getFnAttribute(handleMark).getValueAsString());
    if (!handle)
      handle = &createHandle(kernel);
    handle->setExternallyInitialized(true);
    handle->setSection(".amdgpu.kernel.runtime.handle");
    kernel.setMetadata(llvm::LLVMContext::MD_associated,
                       llvm::MDNode::get(module.getContext(), llvm::ValueAsMetadata::get(handle)));
    llvm::appendToUsed(module, {handle});
  }
}

} // namespace bcresolve::worker
