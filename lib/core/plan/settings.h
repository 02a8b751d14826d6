// From what the caller asked and what the module says to the values that a link uses.
#pragma once

#include "support/options.h"
#include "target/target_id.h"

#include <array>
#include <cstring>
#include <map>

namespace bcresolve {

inline constexpr unsigned oldestCodeObjectVersion = 4;
inline constexpr unsigned newestCodeObjectVersion = 6;
/// Before it, a module that names no code object version gets version 4.
inline constexpr unsigned firstLlvmWithVersion5 = 18;
/// Before it, a function's features hold the xnack and sramecc settings.
inline constexpr unsigned firstLlvmWithTargetIdFlags = 24;
/// The latest LLVM whose IR is read here.
inline constexpr unsigned newestReadLlvm = 24;

template <typename T> struct Statement {
  T value;
  /// Such as "function 'k'".
  std::string where;
};
template <typename T> using Stated = std::optional<Statement<T>>;

/// The settings in which the functions of one module may differ.
struct FunctionFacts {
  Stated<unsigned> waveSize;
  Stated<bool> daz;
  Stated<bool> finiteOnly;
  Stated<bool> unsafeMath;
  Stated<bool> correctlyRoundedSqrt;
};

/// What a module has already decided. The base has what it says for all of its functions.
struct ModuleFacts : FunctionFacts {
  std::string name;
  Stated<std::string> processor;
  /// A generic target, such as gfx11-generic, that the processor must be or belong to.
  Stated<std::string> family;
  Stated<bool> sramEcc;
  Stated<bool> xnack;
  Stated<unsigned> codeObjectVersion;
  /// The version that its code is written for, where it names none.
  Stated<unsigned> impliedCodeObjectVersion;
  /// The version that its front end meant, where the code does not depend on it.
  std::optional<unsigned> usualCodeObjectVersion;
  Stated<unsigned> isaNumber;
  /// For each setting, the first function that says off or 32, and the first that says on or 64.
  std::array<FunctionFacts, 2> ofFunctions;
  /// Each target feature that a function names, with its sign, and the first such function.
  std::map<std::string, std::string> features;
  /// Whether it has a kernel from OpenCL source.
  bool isOpenCl = false;
  /// Of the newest clang that it names; 0 if it names none.
  unsigned clangMajor = 0;
};

/// Plain values with no padding, so that its bytes are its identity.
struct FunctionChoices {
  unsigned waveSize = 0;
  bool daz = false;
  /// Whether f16 and f64 denormals are flushed too.
  bool flushesAllTypes = false;
  /// Two modes of the floating-point unit.
  bool ieeeModeOff = false;
  bool dx10ClampOff = false;
  bool finiteOnly = false;
  bool unsafeMath = false;
  bool correctlyRoundedSqrt = false;
  bool unused = false;

  bool isSameAs(const FunctionChoices &other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }
};

enum class Contraction : unsigned char { AsModuleSays, On, Off };

/// Every setting but the target, likewise.
struct alignas(8) Choices : FunctionChoices {
  Language language = Language::Hip;
  /// 0 until an install supplies the default.
  unsigned codeObjectVersion = 0;
  unsigned isaNumber = 0;
  bool asan = false;
  bool targetIdInFlags = false;
  /// Whether neither the caller nor the module has chosen `daz`.
  bool isDazByDefault = false;
  Contraction contraction = Contraction::AsModuleSays;
  /// Shrinks or grows to keep the size a multiple of eight.
  bool spare[4] = {};
};
static_assert(std::has_unique_object_representations_v<Choices>, "resize Choices::spare");

struct ChosenTarget {
  TargetId target;
  /// The caller's target features, but for those that other settings stand for.
  std::string features = {};
};

/// A new setting goes into Choices, and is then part of the identity with no further step.
struct Settings : ChosenTarget, Choices {
  /// Differs whenever a setting does. The cache of libraries and the fingerprint go by it, so code
  /// that was made for other settings is never reused.
  std::string identity() const;

  Settings with(const FunctionChoices &choices) const;
};
static_assert(sizeof(Settings) == sizeof(ChosenTarget) + sizeof(Choices), "add it to Choices");

/// The settings of a kernel that says nothing itself. Fails if the request, the target and the
/// module contradict each other.
Expected<Settings> settle(const Request &request, TargetId target, const ModuleFacts &facts,
                          Warnings &warnings);

/// `options`, with the values that were settled in the place of those that were asked for.
Options asSettled(Options options, const Settings &settings);

/// Fails if LLVM `major` cannot generate code for `settings`.
Error checkLlvmKnows(unsigned major, const Settings &settings);

/// Whether `value` is a __oclc_ISA_version that some release has used for `processor`.
bool isIsaNumberOf(const Processor &processor, unsigned value);

} // namespace bcresolve
