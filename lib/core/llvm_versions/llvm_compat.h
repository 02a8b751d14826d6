// The parts of LLVM's IR interface that changed between releases 15 and 23.
#pragma once

#include "support/diagnostic.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <memory>

namespace llvm {
class GlobalValue;
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve {

inline constexpr llvm::StringLiteral hsaTriple = "amdgcn-amd-amdhsa";

/// Whether this LLVM takes it for an AMD GPU under ROCm.
bool knowsHsaTriple();

std::string tripleOf(const llvm::Module &module);
void setTriple(llvm::Module &module, StringRef triple);

/// Whether the module-level assembly has `text` in it.
bool assemblyMentions(const llvm::Module &module, StringRef text);

/// The data layout that this LLVM's AMDGPU back end uses.
const std::string &amdgpuDataLayout();
/// That of a release up to 23.
std::string amdgpuDataLayoutOf(unsigned major);

/// Its value was "true" or "false". From LLVM 23 on it has none, and is absent for false.
inline constexpr llvm::StringLiteral uniformWorkGroupSizeKey = "uniform-work-group-size";

/// A context that prints nothing and uses opaque pointers.
std::unique_ptr<llvm::LLVMContext> makeQuietContext();

/// Leaves function bodies unread. The file's own data layout is replaced before LLVM sees it,
/// because LLVM 22 "upgrades" ROCm 2.7's into one that it cannot parse. It goes to `statedLayout`.
Expected<std::unique_ptr<llvm::Module>> loadLazily(llvm::MemoryBufferRef bitcode,
                                                   llvm::LLVMContext &context,
                                                   std::string *statedLayout = nullptr);

/// Whether this LLVM has `processor` in its own table.
bool llvmKnowsProcessor(StringRef processor);

/// The features, but for the wave size, that clang gives `processor`. Empty if this LLVM does not
/// know it, and before LLVM 17, where only clang had the table.
std::vector<std::string> processorFeatures(StringRef processor);

inline constexpr llvm::StringLiteral newVersionFlag = "amdhsa_code_object_version";
inline constexpr llvm::StringLiteral oldVersionFlag = "amdgpu_code_object_version";

/// The value of a defined integer constant, such as a control; nothing for anything else.
std::optional<unsigned> integerValueOf(const llvm::GlobalValue *global);

/// The name of the module flag that this LLVM's back end takes the code object version from.
StringRef codeObjectVersionFlag();

} // namespace bcresolve
