// Links every function of a release with bcresolve and with llvm::Linker, and compares the IR.
// llvm::Linker's result gets the same cures, folding and attributes first, so what this proves is
// that the same definitions arrive, whole. Other tests cover those three.
#include "canonical_text.h"
#include "module_using.h"
#include "plain_link.h"

#include "libraries/fold_controls.h"
#include "libraries/known_faults.h"
#include "libraries/target_attributes.h"
#include "link/convergence.h"
#include "link/rounding.h"
#include "llvm_versions/llvm_compat.h"
#include "search/install.h"
#include "support/system.h"
#include "translate/newer_bitcode.h"
#include "translate/newer_ir.h"

#include <bcresolve/llvm.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>

using namespace bcresolve;
using benchmark::orExit;

namespace {

using Names = std::vector<std::string>;
using Globals = std::vector<const llvm::GlobalValue *>;

/// The files as this LLVM can read them, and the functions that they export.
struct Libraries {
  explicit Libraries(const Names &paths) {
    for (const std::string &path : paths) {
      const std::string bytes = benchmark::readBitcode(path)->getBuffer().str();
      files.push_back(orExit(translatedFor(LLVM_VERSION_MAJOR, bytes, path)).value_or(bytes));
    }
    for (const std::string &file : files) {
      modules.push_back(orExit(loadLazily({file, ""}, *context)));
      // Not printf, which is left for the back end to lower although ROCm 5.2 has a dummy for it.
      for (const llvm::GlobalValue &global : modules.back()->global_values())
        if (global.getValueType()->isFunctionTy() && !global.isDeclaration() &&
            !global.hasLocalLinkage() && global.getName() != "printf")
          functions.push_back(&global);
    }
  }

  Names files;
  std::unique_ptr<llvm::LLVMContext> context = makeQuietContext();
  std::vector<std::unique_ptr<llvm::Module>> modules;
  Globals functions;
};

/// Leaves out the functions that are refused for this processor, and prints their names.
Globals linkableFunctions(const Globals &functions, const DeviceLibraryLinker &linker,
                          StringRef target) {
  Globals linkable;
  for (const llvm::GlobalValue *function : functions) {
    Error error = linker.link(*moduleUsing(function), target).takeError();
    const bcr_error_code code = errorCode(error);
    if (code == BCR_ERROR_UNSUPPORTED_FUNCTION || code == BCR_ERROR_UNDEFINED_SYMBOL) {
      llvm::outs() << function->getName() << '\t' << takeDiagnostic(std::move(error)).message
                   << '\n';
      continue;
    }
    orExit(std::move(error));
    linkable.push_back(function);
  }
  return linkable;
}

Names plainText(const Globals &functions, const Names &files, unsigned producer,
                const LinkResult &choice) {
  Request request;
  request.language = Language::OpenCl;
  request.codeObjectVersion = choice.codeObjectVersion;
  Warnings warnings;
  const Settings settings =
      orExit(settle(request, orExit(parseTargetId(choice.target)), {}, warnings));
  const TargetAttributes attributes(settings);
  const auto module = moduleUsing(functions);
  setTriple(*module, hsaTriple);
  module->setDataLayout(amdgpuDataLayout());
  for (const std::string &file : files)
    benchmark::linkBitcode(*module, {file, ""}, benchmark::Loading::Lazy);
  for (llvm::Function &function : *module)
    if (!function.isDeclaration()) {
      replaceNewerIntrinsics(function, settings);
      cureKnownFault(function, producer);
      foldControls(function, settings);
      attributes.applyToLibraryFunction(function);
    }
  markConvergentCallers(*module);
  keepSignOfRounding(*module, LLVM_VERSION_MAJOR);
  return canonicalText(*module->getNamedValue("roots"));
}

bool reportDifference(const Names &ours, const Names &plain) {
  const auto [left, right] = std::mismatch(ours.begin(), ours.end(), plain.begin(), plain.end());
  if (left == ours.end() && right == plain.end())
    return false;
  llvm::errs() << "line " << left - ours.begin()
               << " differs\nbcresolve:    " << (left == ours.end() ? "" : left->substr(0, 400))
               << "\nllvm::Linker: " << (right == plain.end() ? "" : right->substr(0, 400)) << '\n';
  return true;
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 4) {
    llvm::errs() << "usage: compare-links BITCODE-FOLDER TARGET LIBRARY...\n";
    return 2;
  }
  LinkOptions options;
  options.deviceLibPath = argv[1];
  options.language = LinkOptions::Language::OpenCl;
  const StringRef target = argv[2];
  Names paths;
  for (const char *library : ArrayRef<char *>(argv + 3, argv + argc)) {
    const std::string stem = joinPath(options.deviceLibPath, library);
    const char *suffix = llvm::sys::fs::exists(stem + ".bc") ? ".bc" : ".amdgcn.bc";
    paths.push_back(stem + suffix);
  }
  const DeviceLibraryLinker linker(options);
  const Libraries libraries(paths);
  const Globals functions = linkableFunctions(libraries.functions, linker, target);

  const auto module = moduleUsing(functions);
  const LinkResult choice = orExit(linker.link(*module, target));
  if (llvm::verifyModule(*module, &llvm::errs()))
    return 1;
  const Names ours = canonicalText(*module->getNamedValue("roots"));
  const unsigned producer = orExit(readLibraryFile(System({}), paths.front())).summary.llvmMajor;
  if (reportDifference(ours, plainText(functions, libraries.files, producer, choice)))
    return 1;
  llvm::outs() << functions.size() << " functions, " << ours.size() << " lines of IR, identical\n";
  return 0;
}
