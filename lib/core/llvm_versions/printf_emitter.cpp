#include "llvm_versions/printf_emitter.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Transforms/Utils/AMDGPUEmitPrintf.h>

namespace bcresolve {

llvm::Value *emitHostcallPrintf(llvm::IRBuilder<> &builder,
                                llvm::ArrayRef<llvm::Value *> arguments) {
#if LLVM_VERSION_MAJOR >= 17
  return llvm::emitAMDGPUPrintfCall(builder, arguments, /*isBuffered=*/false);
#else
  return llvm::emitAMDGPUPrintfCall(builder, arguments);
#endif
}

} // namespace bcresolve
