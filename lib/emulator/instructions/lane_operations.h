// What the vector instructions compute, as functions of one lane's values. The types say how an
// operand is read: its size, its constants, and whether the denormal mode applies to it.
#pragma once

#include "emulator/instructions/numbers.h"
#include "emulator/wave.h"

#include <llvm/ADT/StringMap.h>

#include <utility>

namespace bcresolve::emulator {

enum class Type : uint8_t {
  None,
  /// One bit of a mask in scalar registers.
  Bit,
  /// No operand: the lane's number.
  LaneNumber,
  Int16,
  Int32,
  Unsigned64,
  Signed64,
  Float16,
  Bfloat16,
  Float32,
  Float64,
  /// Two in one register.
  Float16Pair,
  Bfloat16Pair,
};

unsigned sizeInBits(Type type);

inline constexpr unsigned mostSources = 4;

struct LaneInputs {
  std::array<const uint32_t *, mostSources> low = {}, high = {};
  unsigned count = 0;
};

struct LaneOutputs {
  Row low, high, flag;
};

struct LaneOperation {
  void (*run)(const LaneInputs &, LaneOutputs &) = nullptr;
  Type result = Type::None;
  /// Whether it gives a bit for each lane: a comparison, or a carry.
  bool hasFlag = false;
  std::array<Type, mostSources> sources = {};
  enum class Denormals : uint8_t { ByMode, Flushed, Kept } denormals = Denormals::ByMode;
};

// Names for the types that C++ lacks. An f16 is computed as a double, which rounds only once.
struct F16 {};
struct BF16 {};
struct F16Pair {};
struct BF16Pair {};
struct Lane {};
/// A result with a flag.
template <typename Value> struct Flagged {};

template <typename T, Type Kind, typename V = T> struct PlainTraits {
  static constexpr Type type = Kind;
  static constexpr bool hasFlag = false;
  using Value = V;
  static V load(uint32_t low, uint32_t high) {
    if constexpr (sizeof(V) == 8)
      return bit_cast<V>(low | uint64_t{high} << 32);
    else if constexpr (sizeof(V) == 4)
      return bit_cast<V>(low);
    else
      return static_cast<V>(low);
  }
  static void store(V value, LaneOutputs &out, unsigned lane) {
    if constexpr (sizeof(V) == 8) {
      out.low[lane] = static_cast<uint32_t>(bit_cast<uint64_t>(value));
      out.high[lane] = bit_cast<uint64_t>(value) >> 32;
    } else if constexpr (sizeof(V) == 4) {
      out.low[lane] = bit_cast<uint32_t>(value);
    } else {
      out.low[lane] = static_cast<uint16_t>(value);
    }
  }
};

template <typename T> struct Traits;
template <> struct Traits<uint16_t> : PlainTraits<uint16_t, Type::Int16> {};
template <> struct Traits<int16_t> : PlainTraits<int16_t, Type::Int16> {};
template <> struct Traits<uint32_t> : PlainTraits<uint32_t, Type::Int32> {};
template <> struct Traits<int32_t> : PlainTraits<int32_t, Type::Int32> {};
template <> struct Traits<uint64_t> : PlainTraits<uint64_t, Type::Unsigned64> {};
template <> struct Traits<int64_t> : PlainTraits<int64_t, Type::Signed64> {};
template <> struct Traits<float> : PlainTraits<float, Type::Float32> {};
template <> struct Traits<double> : PlainTraits<double, Type::Float64> {};
template <> struct Traits<BF16> : PlainTraits<BF16, Type::Bfloat16, uint16_t> {};
template <> struct Traits<F16Pair> : PlainTraits<F16Pair, Type::Float16Pair, uint32_t> {};
template <> struct Traits<BF16Pair> : PlainTraits<BF16Pair, Type::Bfloat16Pair, uint32_t> {};
template <> struct Traits<Lane> : PlainTraits<Lane, Type::LaneNumber, uint32_t> {};

template <> struct Traits<F16> : PlainTraits<F16, Type::Float16, double> {
  static double load(uint32_t low, uint32_t /*high*/) { return fromHalf(low); }
  static void store(double value, LaneOutputs &out, unsigned lane) {
    out.low[lane] = toHalf(value);
  }
};

/// As a source it is a mask, and as a result the flag alone.
template <> struct Traits<bool> : PlainTraits<bool, Type::Bit> {
  static constexpr bool hasFlag = true;
  static void store(bool value, LaneOutputs &out, unsigned lane) { out.flag[lane] = value; }
};

template <typename T> struct Traits<Flagged<T>> {
  static constexpr Type type = Traits<T>::type;
  static constexpr bool hasFlag = true;
  using Value = std::pair<typename Traits<T>::Value, bool>;
  static void store(const Value &value, LaneOutputs &out, unsigned lane) {
    Traits<T>::store(value.first, out, lane);
    out.flag[lane] = value.second;
  }
};

template <typename Result, typename... Sources, typename Compute, size_t... Indices>
[[gnu::always_inline]] inline void runLanes(const Compute &compute, const LaneInputs &given,
                                            LaneOutputs &__restrict out,
                                            std::index_sequence<Indices...>) {
  const LaneInputs in = given;
  // Counts that the compiler knows let it use the host's vector unit.
  constexpr unsigned step = 32;
  for (unsigned first = 0; first < in.count; first += step)
    for (unsigned lane = first; lane < first + step; ++lane)
      Traits<Result>::store(
          static_cast<typename Traits<Result>::Value>(
              compute(Traits<Sources>::load(in.low[Indices][lane], in.high[Indices][lane])...)),
          out, lane);
}

/// The names are those of the latest chip that has the instruction. "NAME clamp" is the saturating
/// form of an integer instruction.
class LaneTable {
public:
  /// `compute` must be a lambda that captures nothing.
  template <typename Result, typename... Sources, typename Compute>
  LaneOperation &add(const std::string &name, Compute compute) {
    static const Compute kept = compute;
    const auto run = [](const LaneInputs &in, LaneOutputs &out) {
      runLanes<Result, Sources...>(kept, in, out, std::index_sequence_for<Sources...>());
    };
    const Type result = std::is_same_v<Result, bool> ? Type::None : Traits<Result>::type;
    return operations[name] = {run, result, Traits<Result>::hasFlag, {Traits<Sources>::type...}};
  }

  LaneOperation &at(const std::string &name) { return operations[name]; }

  void alias(const std::string &name, const std::string &known) {
    operations[name] = operations.lookup(known);
  }

  /// Null if there is none.
  const LaneOperation *find(llvm::StringRef name) const {
    const auto found = operations.find(name);
    return found == operations.end() ? nullptr : &found->second;
  }

private:
  llvm::StringMap<LaneOperation> operations;
};

void addIntegerOperations(LaneTable &table);
void addFloatOperations(LaneTable &table);
void addDivisionSteps(LaneTable &table);
void addConversions(LaneTable &table);
void addComparisons(LaneTable &table);

/// By any chip's name for it. Null if there is none.
const LaneOperation *findLaneOperation(llvm::StringRef given, bool clamps, const Kernel &kernel);

} // namespace bcresolve::emulator
