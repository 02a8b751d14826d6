// Reads the caller's module from bytes, and writes it back.
#pragma once

#include "support/diagnostic.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Which LLVM will generate a module's code, and so has to know its intrinsics.
enum class IntrinsicsFor { ThisLlvm, LaterLlvm };

std::string bitcodeOf(const llvm::Module &module, bool hasSymbolTable = false);

/// A module and the context that it lives in.
class ParsedModule {
public:
  /// Takes bitcode or text. The result has passed LLVM's verifier.
  static Expected<ParsedModule> parse(StringRef contents, StringRef name,
                                      IntrinsicsFor intrinsics = IntrinsicsFor::ThisLlvm);

  ParsedModule(ParsedModule &&) noexcept;
  ~ParsedModule();

  llvm::Module &get() const { return *module_; }
  std::string name() const;

  /// LLVM's verifier, for after a link.
  Error verify() const;

  std::string bitcode() const;
  std::string text() const;

  /// What reading it has lost.
  Warnings warnings;

private:
  ParsedModule();

  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

} // namespace bcresolve::worker
