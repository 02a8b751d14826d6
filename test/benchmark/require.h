#pragma once

#include <bcresolve/bcresolve.h>

#include <stdexcept>

namespace bcresolve::benchmark {

inline void require(bcr_error *error) {
  if (error)
    throw std::runtime_error(bcr_error_text(error));
}

} // namespace bcresolve::benchmark
