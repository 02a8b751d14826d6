// The vector unit's comparisons, which give a bit for each lane.
#include "emulator/instructions/lane_operations.h"

namespace bcresolve::emulator {
namespace {

/// One bit for each way in which two values can stand.
enum Relation : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// In the order of the sets of relations for which each is true.
constexpr const char *floatTests[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                      "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"};
constexpr const char *integerTests[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

template <typename T, unsigned... Sets>
void addTests(LaneTable &table, const char *const *tests, const char *type,
              std::integer_sequence<unsigned, Sets...>) {
  using V = typename Traits<T>::Value;
  const auto add = [&](auto set) {
    table.add<bool, T, T>(std::string("v_cmp_") + tests[set] + type, [](V a, V b) {
      constexpr unsigned wanted = decltype(set)::value;
      const unsigned relation = (a < b) * Less | (a == b) * Equal | (a > b) * Greater;
      return (relation & wanted) != 0 || (relation == 0 && (wanted & Unordered) != 0);
    });
  };
  (add(std::integral_constant<unsigned, Sets>()), ...);
}

/// The mask has the two kinds of NaN, and then the other classes from -infinity to infinity.
template <typename T> void addClassTest(LaneTable &table, const std::string &type) {
  using V = typename Traits<T>::Value;
  using Mask = std::conditional_t<std::is_same_v<T, F16>, uint16_t, uint32_t>;
  table
      .add<bool, T, Mask>("v_cmp_class" + type,
                          [](V a, uint32_t classes) {
                            const V leastNormal =
                                std::is_same_v<T, F16> ? V{0x1p-14} : std::numeric_limits<V>::min();
                            const unsigned size = a == 0                      ? 0
                                                  : std::abs(a) < leastNormal ? 1
                                                  : std::isinf(a)             ? 3
                                                                              : 2;
                            const unsigned bit = std::isnan(a)     ? !isSignalling(a)
                                                 : std::signbit(a) ? 5 - size
                                                                   : 6 + size;
                            return (classes >> bit & 1) != 0;
                          })
      .denormals = LaneOperation::Denormals::Kept;
}

template <typename T> void addFloatTests(LaneTable &table, const char *type) {
  addTests<T>(table, floatTests, type,
              std::make_integer_sequence<unsigned, std::size(floatTests)>());
  addClassTest<T>(table, type);
}

template <typename T> void addIntegerTests(LaneTable &table, const char *type) {
  addTests<T>(table, integerTests, type,
              std::make_integer_sequence<unsigned, std::size(integerTests)>());
}

} // namespace

void addComparisons(LaneTable &table) {
  addFloatTests<F16>(table, "_f16");
  addFloatTests<float>(table, "_f32");
  addFloatTests<double>(table, "_f64");
  addIntegerTests<int16_t>(table, "_i16");
  addIntegerTests<uint16_t>(table, "_u16");
  addIntegerTests<int32_t>(table, "_i32");
  addIntegerTests<uint32_t>(table, "_u32");
  addIntegerTests<int64_t>(table, "_i64");
  addIntegerTests<uint64_t>(table, "_u64");
}

} // namespace bcresolve::emulator
