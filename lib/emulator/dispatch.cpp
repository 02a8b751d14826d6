#include "emulator/emulator.h"

namespace bcresolve::emulator {

bool hasProcessor(std::string_view) {
  return false;
}

Outcome run(const Dispatch &dispatch) {
  return {0, Fault{FaultKind::UnsupportedProcessor, "the emulator lacks " + dispatch.processor}};
}

} // namespace bcresolve::emulator
