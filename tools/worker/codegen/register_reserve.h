// A kernel's descriptor must declare every register that its callees use, or it corrupts other
// waves. LLVM counts only the code that it generates itself, so a user's objects get a stand-in
// that uses as many.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

struct RegisterCounts {
  unsigned vgprs = 0, agprs = 0, sgprs = 0;

  static RegisterCounts parse(llvm::StringRef text);
  std::string str() const;

  /// Whether any has changed.
  bool raiseTo(const RegisterCounts &other) {
    const bool isLower = vgprs < other.vgprs || agprs < other.agprs || sgprs < other.sgprs;
    vgprs = std::max(vgprs, other.vgprs);
    agprs = std::max(agprs, other.agprs);
    sgprs = std::max(sgprs, other.sgprs);
    return isLower;
  }
};

/// LLVM takes a call to another file, or through a pointer, to need as much as any function of this
/// one.
void reserveForExternalCalls(llvm::Module &module, RegisterCounts counts);

} // namespace bcresolve::worker
