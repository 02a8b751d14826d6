#include "kernel.h"

#include <fmt/core.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace bcresolve::test {

Kernel::Kernel(const std::string &ir) {
  llvm::SMDiagnostic problem;
  module_ = llvm::parseAssemblyString(ir, problem, *context_);
  INFO(problem.getMessage().str());
  REQUIRE(module_);
}

std::string Kernel::text() const {
  std::string text;
  llvm::raw_string_ostream(text) << *module_;
  return text;
}

LinkResult Kernel::link(const DeviceLibraryLinker &linker, const char *target) const {
  llvm::Expected<LinkResult> result = linker.link(*module_, target);
  if (!result)
    FAIL(llvm::toString(result.takeError()));
  REQUIRE_FALSE(llvm::verifyModule(*module_, &llvm::errs()));
  return *result;
}

std::string Kernel::refusal(const DeviceLibraryLinker &linker, const char *target,
                            bcr_error_code code) const {
  const std::string before = text();
  llvm::Error error = linker.link(*module_, target).takeError();
  const bcr_error_code actualCode = errorCode(error);
  std::string message = llvm::toString(std::move(error));
  INFO(message);
  REQUIRE(actualCode == code);
  CHECK(text() == before);
  return message;
}

LinkOptions optionsFor(const std::string &folder) {
  LinkOptions options;
  options.deviceLibPath = folder;
  options.environment.emplace();
  return options;
}

std::string kernelWithCall(const std::string &declarations, const std::string &call) {
  return fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
{}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %result = call {}
  store {} %result, ptr addrspace(1) %out
  ret void
}})",
                     declarations, call, call.substr(0, call.find(" @")));
}

} // namespace bcresolve::test
