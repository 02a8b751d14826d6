#include "support/front_end.h"

#include <iterator>
#include <utility>

namespace bcresolve {
namespace {

thread_local FrontEnd current = FrontEnd::Command;

/// In the order of Option, then of FrontEnd. Null where a front end has no such option.
constexpr const char *spellings[][4] = {
    {"--device-lib-path", "bcr_options_set_device_lib_path",
     "device_lib_path=", "LinkOptions::deviceLibPath"},
    {"--rocm-path", "bcr_options_set_rocm_path", "rocm_path=", "LinkOptions::rocmPath"},
    {"--hip-library", "bcr_options_set_hip_library", "hip_library=", nullptr},
    {"--llvm", "bcr_options_set_llvm_major", "llvm_major=", nullptr},
    {"--timeout", "bcr_options_set_timeout", "timeout=", nullptr},
    {"--language", "bcr_options_set_language", "language=", "LinkOptions::language"},
    {"--wave", "bcr_options_set_wave_size", "wave_size=", "LinkOptions::waveSize"},
    {"--code-object-version", "bcr_options_set_code_object_version",
     "code_object_version=", "LinkOptions::codeObjectVersion"},
    {"--daz", "BCR_SWITCH_DAZ", "daz=", "LinkOptions::daz"},
    {"--finite-only", "BCR_SWITCH_FINITE_ONLY", "finite_only=", "LinkOptions::finiteOnly"},
    {"--unsafe-math", "BCR_SWITCH_UNSAFE_MATH", "unsafe_math=", "LinkOptions::unsafeMath"},
    {"--asan", "BCR_SWITCH_ASAN", "asan=", "LinkOptions::asan"},
    {"--strict", "BCR_SWITCH_STRICT", "strict=", "LinkOptions::strict"},
    {"--lower-math", "BCR_SWITCH_LOWER_MATH", "lower_math=", "LinkOptions::lowerMath"},
    {"--features", "bcr_options_set_features", "features=", "LinkOptions::features"},
    {"--library", nullptr, "libraries=", "LinkOptions::libraries"},
};
static_assert(std::size(spellings) == static_cast<size_t>(Option::Libraries) + 1);

} // namespace

FrontEndScope::FrontEndScope(FrontEnd frontEnd) : outer_(std::exchange(current, frontEnd)) {}

FrontEndScope::~FrontEndScope() {
  current = outer_;
}

FrontEnd currentFrontEnd() {
  return current;
}

std::string optionName(Option option) {
  const auto &row = spellings[static_cast<size_t>(option)];
  const char *own = row[static_cast<size_t>(current)];
  return own ? own : row[0];
}

} // namespace bcresolve
