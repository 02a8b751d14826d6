// The ways in which compilers link the device libraries, and this library's.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::benchmark {

/// Every recipe links for this, with HIP's default controls and code object version 5.
inline constexpr const char *processor = "gfx90a";

/// Ends the process if the link fails. May be called from several threads.
using Link = std::function<void(llvm::Module &)>;

struct Recipe {
  const char *name;
  /// Takes the bitcode folder. Whatever the recipe caches starts empty.
  Link (*start)(const std::string &folder);
};

/// TensorFlow 2.x XLA's first, this library's last.
const std::vector<Recipe> &recipes();

enum RecipeIndex { Xla, WholeParse, BestKnown, CachedSlices, Bcresolve };

} // namespace bcresolve::benchmark
