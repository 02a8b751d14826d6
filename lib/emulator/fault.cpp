#include "emulator/fault.h"

#include <charconv>

namespace bcresolve::emulator {
namespace {

std::string indexText(Index index) {
  return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " +
         std::to_string(index.z) + ")";
}

} // namespace

std::string hex(uint64_t value) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

const char *faultKindName(FaultKind kind) {
  static constexpr const char *names[] = {"memory",
                                          "lds",
                                          "scratch",
                                          "register",
                                          "missing-wait",
                                          "trap",
                                          "barrier",
                                          "time-limit",
                                          "invalid-instruction",
                                          "unsupported-instruction",
                                          "unsupported-processor",
                                          "invalid-code-object",
                                          "invalid-dispatch",
                                          "stopped"};
  static_assert(std::size(names) == static_cast<size_t>(FaultKind::Stopped) + 1);
  return names[static_cast<size_t>(kind)];
}

std::string Fault::str() const {
  std::string text = kernel.empty() ? what : "kernel " + kernel + ": " + what;
  if (!site)
    return text;
  text += "; work-item " + indexText(site->workItem) + " of group " + indexText(site->group);
  if (!site->instruction.empty())
    text += "; `" + site->instruction + "`";
  const auto offset = static_cast<uint64_t>(site->offset);
  text += site->offset < 0 ? " at -" + hex(0 - offset) : " at " + hex(offset);
  if (!site->function.empty())
    text += " in " + site->function;
  if (site->sourceLine)
    text += "; " + site->sourceFile + ":" + std::to_string(site->sourceLine);
  return text;
}

} // namespace bcresolve::emulator
