// What one work-item of a HIP program needs, to be built for the CPU as the judge of its GPU code.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define __launch_bounds__(...)

using std::isnan;

struct Index {
  unsigned x, y, z;
};
inline const Index threadIdx{0, 0, 0}, blockIdx{0, 0, 0}, blockDim{1, 1, 1}, gridDim{1, 1, 1};

inline void __syncthreads() {}
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
inline int __syncthreads_count(int value) {
  return value != 0;
}
inline int __syncthreads_or(int value) {
  return value != 0;
}

inline double rsqrt(double x) {
  return 1 / std::sqrt(x);
}
inline float normcdff(float x) {
  return static_cast<float>(std::erfc(-x / M_SQRT2) / 2);
}
inline int __float2int_rd(float x) {
  return static_cast<int>(std::floor(x));
}

inline unsigned __popc(unsigned x) {
  return __builtin_popcount(x);
}
inline unsigned __popcll(unsigned long long x) {
  return __builtin_popcountll(x);
}
inline int __clz(unsigned x) {
  return __builtin_clz(x);
}
inline unsigned __ffs(int x) {
  return __builtin_ffs(x);
}
inline unsigned __brev(unsigned x) {
  return __builtin_bitreverse32(x);
}
inline unsigned __umul24(unsigned a, unsigned b) {
  return (a & 0xFFFFFF) * (b & 0xFFFFFF);
}
inline unsigned __sad(int a, int b, unsigned c) {
  return std::abs(a - b) + c;
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<__uint128_t>(a) * b >> 64;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (unsigned index = 0; index < 4; ++index)
    result |= ((low | 1ULL * high << 32) >> 8 * (selectors >> 4 * index & 7) & 255) << 8 * index;
  return result;
}

template <typename T> T atomicExch(T *at, T value) {
  return std::exchange(*at, value);
}
template <typename T> T atomicAdd(T *at, T value) {
  return atomicExch(at, *at + value);
}
template <typename T> T atomicAdd_system(T *at, T value) {
  return atomicAdd(at, value);
}
template <typename T> T atomicXor(T *at, T value) {
  return atomicExch(at, *at ^ value);
}
template <typename T> T atomicMax(T *at, T value) {
  return atomicExch(at, std::max(*at, value));
}
template <typename T> T atomicCAS(T *at, T expected, T value) {
  return atomicExch(at, *at == expected ? value : *at);
}
// NOLINTEND(bugprone-reserved-identifier)
