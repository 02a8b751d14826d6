#pragma once

#include <string>

namespace bcresolve::benchmark {

/// comgr's two actions that add its embedded device libraries to `bitcode` and link them, for
/// gfx90a. Gives the size of the result.
size_t linkWithComgr(const std::string &bitcode);

} // namespace bcresolve::benchmark
