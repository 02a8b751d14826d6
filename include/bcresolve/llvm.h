// Links ROCm's device libraries into an llvm::Module. For a compiler that has its own LLVM, 15 to
// 23: the CMake target bcresolve::llvm is compiled against that LLVM, and needs no RTTI and no
// exceptions.
//
// Nothing here prints (unless BCRESOLVE_DEBUG is set), exits, or touches LLVM's global options, and
// only linkInputs touches the diagnostic handler. Any number of threads may link at once, each in
// an LLVMContext of its own.
#ifndef BCRESOLVE_LLVM_H
#define BCRESOLVE_LLVM_H

#include <bcresolve/error_code.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Finds the device libraries and links what `module` uses of them, as clang's
/// -mlink-builtin-bitcode would. `target` is a target ID such as "gfx90a:xnack-"; an empty one
/// means the module's own target-cpu, else the machine's GPU. On failure `module` is unchanged.
///
/// Where the module names no processor, wave size or code object version, the choice is recorded in
/// it. Warnings go to the context's diagnostic handler, if you have set one. The libraries stay
/// cached for the life of the process. To set options, or to see what was chosen, use a
/// DeviceLibraryLinker.
llvm::Error linkDeviceLibraries(llvm::Module &module, llvm::StringRef target);

/// An unset option falls to what the module says, then to clang's default. One that contradicts the
/// module is an error. Later releases may add members, so set them by name.
struct LinkOptions {
  enum class Language { Hip, OpenCl, OpenMp };
  Language language = Language::Hip;

  /// 32 or 64.
  std::optional<unsigned> waveSize;
  /// 4, 5 or 6. By default, one that the chosen ROCm's runtime loads.
  std::optional<unsigned> codeObjectVersion;
  /// Flush f32 denormals to zero.
  std::optional<bool> daz;
  std::optional<bool> finiteOnly;
  std::optional<bool> unsafeMath;
  std::optional<bool> correctlyRoundedSqrt;
  /// Link AddressSanitizer's runtime.
  bool asan = false;
  /// Fail on any warning.
  bool strict = false;

  /// Search this bitcode folder, or this root, and no other place.
  std::string deviceLibPath;
  std::string rocmPath;
  /// A prefix for every usual place, such as /opt. Default: BCRESOLVE_SYSROOT.
  std::string sysroot;
  /// NAME=VALUE strings in place of the process's environment.
  std::optional<std::vector<std::string>> environment;

  /// Use these, and search nowhere. A buffer may have any name and may hold several libraries,
  /// merged with llvm-link: what it defines decides. ocml must be among them. The bytes are copied.
  /// The controls are generated, unless their files are here under their own names.
  std::vector<llvm::MemoryBufferRef> libraries;

  /// By default, LLVM's maths intrinsics become calls to ocml where the back end would fail on them
  /// or be inexact. True does that for C's names too, such as sinf and printf; false, for neither.
  std::optional<bool> lowerMath;

  /// Try the libraries that came with this library, after all others. By default it does, unless
  /// BCRESOLVE_BUILT_IN is 0.
  std::optional<bool> builtIn;

  /// Let the module's own multiplies and adds be fused, or none of them. By default, as each says.
  std::optional<bool> fpContract;
  /// More of LLVM's target features, such as "+cumode,-tgsplit".
  std::string features;
};

/// What a link chose. The code generator and the launch must agree with it.
struct LinkResult {
  /// The canonical target ID.
  std::string target;
  /// For Target::createTargetMachine.
  std::string processor;
  std::string features;
  /// The first kernel's, if they differ.
  unsigned waveSize = 0;
  unsigned codeObjectVersion = 0;

  /// The install's bitcode folder; empty for libraries in memory, and if there is no ROCm.
  std::string directory;
  /// The names of the files used, in link order.
  std::vector<std::string> files;
  /// Each has the cause and the next step. A symbol that stays undefined, because it is no device
  /// library's, is one.
  std::vector<std::string> warnings;
  /// One for each of those.
  std::vector<bcr_warning_code> warningCodes;
};

/// Options, and a cache of the libraries that have been read with them. Keep one for many links.
/// Copies share the cache. The environment is read at construction; a library that changes on disk
/// is read afresh.
class DeviceLibraryLinker {
public:
  explicit DeviceLibraryLinker(const LinkOptions &options = {});
  DeviceLibraryLinker(const DeviceLibraryLinker &) = default;
  DeviceLibraryLinker &operator=(const DeviceLibraryLinker &) = default;

  /// As linkDeviceLibraries. An invalid option is reported here.
  llvm::Expected<LinkResult> link(llvm::Module &module, llvm::StringRef target) const;

  /// For a cache key of your own: it changes whenever the libraries, LLVM, this library, the target
  /// or an option could change what a link gives. It leaves the module out.
  llvm::Expected<std::string> fingerprint(llvm::StringRef target) const;

private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Links all of `inputs` into `module` and, of your own `libraries`, what those reach; the first
/// library that defines a symbol supplies it. Call it before linking the device libraries. All must
/// be in `module`'s context, whose diagnostic handler is replaced during the call. A duplicate or
/// conflicting symbol, or a difference of target, is an error that names both modules.
llvm::Error linkInputs(llvm::Module &module, std::vector<std::unique_ptr<llvm::Module>> inputs,
                       std::vector<std::unique_ptr<llvm::Module>> libraries = {});

/// The kind of an error from this library. The error must still be handled.
bcr_error_code errorCode(llvm::Error &error);

} // namespace bcresolve

#endif
