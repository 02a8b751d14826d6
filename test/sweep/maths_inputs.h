#pragma once

#include "maths_functions.h"

#include <limits>
#include <random>

namespace bcresolve::sweep {

/// Every pair of the edge values, and then values of every size, of moderate size, and near
/// integers, in turn.
template <typename Real> std::vector<Item<Real>> makeInputs(size_t count, unsigned seed) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> edges = {Limits::quiet_NaN()};
  for (Real size : {Real(0), Limits::denorm_min(), Limits::min() / 2, Limits::min(),
                    Limits::epsilon(), Real(0.5), 1 - Limits::epsilon(), Real(1),
                    1 + Limits::epsilon(), Real(1.5), Real(2), Real(2.5), Real(3), Real(M_PI_2),
                    Real(M_PI), 1 / Limits::epsilon(), Limits::max(), Limits::infinity()})
    edges.insert(edges.end(), {size, -size});

  // Only the generator's own output is the same in every C++ library.
  std::mt19937_64 random(seed);
  const auto between = [&](int lowest, int highest) {
    return lowest + static_cast<int>(random() % static_cast<unsigned>(highest - lowest + 1));
  };
  const auto scaled = [&](int lowest, int highest) {
    const double mantissa = 1 + std::ldexp(static_cast<double>(random() >> 12), -52);
    const double sign = random() % 2 == 0 ? 1 : -1;
    return static_cast<Real>(std::ldexp(sign * mantissa, between(lowest, highest)));
  };
  const auto draw = [&](size_t kind) {
    if (kind % 4 == 0)
      return scaled(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1);
    if (kind % 4 == 3) {
      const auto whole = static_cast<Real>(between(-200, 200));
      return random() % 2 == 0 ? whole : whole + scaled(-Limits::digits, -1);
    }
    return kind % 4 == 1 ? scaled(-4, 3) : scaled(-10, 10);
  };

  std::vector<Item<Real>> items(count);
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

} // namespace bcresolve::sweep
