#pragma once

#include "maths_functions.h"

#include <random>

namespace bcresolve::sweep {

/// Every pair of the edge values, and then values of every size, of moderate size, and near
/// integers, in turn.
inline std::vector<Item> makeInputs(const Format &format, size_t count, unsigned seed) {
  const long double epsilon = format.ulpAt(1), least = format.leastNormal();
  std::vector<double> edges = {NAN};
  for (const long double size :
       {0.0L, format.ulpAt(0), least / 2, least, epsilon, 0.5L, 1 - epsilon, 1.0L, 1 + epsilon,
        1.5L, 2.0L, 2.5L, 3.0L, M_PI_2l, M_PIl, 1 / epsilon, format.largest(), HUGE_VALL})
    for (const int sign : {1, -1})
      edges.push_back(static_cast<double>(format.rounded(sign * size)));

  // Only the generator's own output is the same in every C++ library.
  std::mt19937_64 random(seed);
  const auto between = [&](int lowest, int highest) {
    return lowest + static_cast<int>(random() % static_cast<unsigned>(highest - lowest + 1));
  };
  const auto scaled = [&](int lowest, int highest) {
    const double mantissa = 1 + std::ldexp(static_cast<double>(random() >> 12), -52);
    const double sign = random() % 2 == 0 ? 1 : -1;
    return std::ldexp(sign * mantissa, between(lowest, highest));
  };
  const auto unrounded = [&](size_t kind) {
    if (kind % 4 == 0)
      return scaled(2 - format.maxExponent - format.digits, format.maxExponent);
    if (kind % 4 == 3) {
      const int bound = format.isHalf() ? 20 : 200;
      const double whole = between(-bound, bound);
      return random() % 2 == 0 ? whole : whole + scaled(-format.digits, -1);
    }
    return kind % 4 == 1 ? scaled(-4, 3) : scaled(-10, 10);
  };
  const auto draw = [&](size_t kind) {
    return static_cast<double>(format.rounded(unrounded(kind)));
  };

  std::vector<Item> items(count);
  for (size_t index = 0; index < count; ++index) {
    const bool isEdge = index < edges.size() * edges.size();
    items[index] = {isEdge ? edges[index % edges.size()] : draw(index),
                    isEdge ? edges[index / edges.size()] : draw(index / 4),
                    isEdge ? edges[random() % edges.size()] : draw(index / 16),
                    0,
                    0,
                    index % 2 == 0 ? between(-30, 30) : between(-2200, 2200),
                    0};
  }
  return items;
}

/// libm has no scalb by a fraction.
inline void adaptInputs(const MathsFunction &function, std::vector<Item> &items) {
  if (function.name == "scalb")
    for (Item &item : items)
      item.y = item.n % 2048;
}

} // namespace bcresolve::sweep
