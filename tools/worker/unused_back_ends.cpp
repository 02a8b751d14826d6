// lld refers to these parts of LLVM for link-time optimisation, which nothing here asks of it.
#include <llvm/Plugins/PassPlugin.h>

/// Stands for each initialiser of each unused back end. Linked in, they would double the size.
extern "C" void initializeNoBackEnd() {}

/// Debian's LLVM expects Polly, but ships its archive in another package.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "absent", [](llvm::PassBuilder &) {}};
}
