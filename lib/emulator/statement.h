// An instruction as LLVM's disassembler spells it, taken apart. Its tables of operands are private
// to LLVM, and the assembly language is the same in every release.
#pragma once

#include "emulator/kernel.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace bcresolve::emulator {

/// Places in the file of scalar registers.
namespace sgpr {
inline constexpr unsigned vcc = 106, trapTemporaries = 108, m0 = 124, exec = 126, flatScratch = 128,
                          xnackMask = 130, count = 132;
} // namespace sgpr
/// In the file of vector registers.
inline constexpr unsigned firstAccumulator = 256, vectorCount = 512;

enum class Half : uint8_t { Both, Low, High };

struct Operand {
  /// Null reads as 0, and is "off" too. An Integer is inline or a literal, and a Float is inline.
  enum class Kind : uint8_t { Null, Vector, Scalar, Integer, Float, Scc };
  Kind kind = Kind::Null;
  Half half = Half::Both;
  bool isNegated = false, isAbsolute = false, isSignExtended = false;
  /// The load that writes it waits by itself where it must.
  bool isLoaded = false;
  unsigned index = 0, count = 0;
  uint64_t integer = 0;
  double number = 0;

  bool isVector() const { return kind == Kind::Vector; }
  bool isRegister() const { return kind == Kind::Vector || kind == Kind::Scalar; }
  bool isConstant() const { return kind == Kind::Integer || kind == Kind::Float; }

  static Operand scalar(unsigned index, unsigned count);
  static Operand constant(uint64_t value);
};

struct Statement {
  /// Without the suffix of its encoding, such as "_e32".
  llvm::StringRef name;
  llvm::SmallVector<Operand, 6> operands;
  uint64_t address = 0;
  unsigned size = 0;
  /// The first 32 bits, whose low half is the immediate of several encodings.
  uint32_t word = 0;

  /// These take a modifier such as "clamp", "offset:16", "op_sel:[1,0]" or "vmcnt(0)". An
  /// instruction with one that nothing has taken is unsupported.
  std::optional<llvm::StringRef> take(llvm::StringRef key);
  std::optional<int64_t> takeNumber(llvm::StringRef key);
  /// Empty if it is absent.
  llvm::SmallVector<unsigned, 8> takeList(llvm::StringRef key);

  llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>, 4> modifiers;
};

/// `text` must outlive the result.
Statement parseStatement(llvm::StringRef text, const Kernel &kernel);

/// The text of the instruction that `bytes` start with, and its size; 0 if they are none.
std::pair<std::string, unsigned> disassemble(std::string_view bytes, const Kernel &kernel);

} // namespace bcresolve::emulator
