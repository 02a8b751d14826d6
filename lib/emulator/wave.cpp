#include "emulator/wave.h"

namespace bcresolve::emulator {

void Wave::fail(FaultKind kind, std::string what, std::optional<unsigned> lane) {
  if (state == State::Faulted)
    return;
  state = State::Faulted;
  faultKind = kind;
  faultText = std::move(what);
  faultLane = lane.value_or(exec() == 0 ? 0 : __builtin_ctzll(exec()));
}

void Wave::write(unsigned index, const Row &values, uint64_t enabled) {
  Row &row = v[index];
  if (enabled == ~uint64_t{0})
    row = values;
  else if (enabled == 0xFFFFFFFF)
    std::memcpy(row.data(), values.data(), sizeof(Row) / 2);
  else
    forEachLane(enabled, [&](unsigned lane) {
      row[lane] = values[lane];
      return true;
    });
}

void Wave::startLoad(Counter counter, const Operand &result) {
  if (!result.isRegister())
    return;
  checkArrived(result, counter == ScalarLoads ? CounterCount : counter);
  lastLoad[counter] = issued[counter];
  Pending *first = pendingOf(result);
  for (Pending *each = first; each != first + result.count; ++each) {
    const bool isOtherHalfLoading =
        each->ticket[counter] > arrived[counter] && each->half != result.half;
    each->half = isOtherHalfLoading ? Half::Both : result.half;
    each->ticket[counter] = issued[counter];
  }
}

void Wave::wait(Counter counter, unsigned left) {
  if (issued[counter] > left && (left == 0 || counter != ScalarLoads))
    arrived[counter] = std::max(arrived[counter], issued[counter] - left);
  // Long before a counter could wrap.
  if (issued[counter] >> 30 && !isLoading())
    forgetLoads();
}

void Wave::checkArrived(const Operand &operand, Counter inOrder) {
  const Pending *first = pendingOf(operand);
  for (unsigned offset = 0; offset < operand.count; ++offset)
    for (unsigned counter = 0; counter < CounterCount; ++counter) {
      const Pending &each = first[offset];
      if (each.ticket[counter] <= arrived[counter] || counter == inOrder ||
          (operand.half != Half::Both && each.half != Half::Both && operand.half != each.half))
        continue;
      const unsigned index = operand.index + offset;
      const char *file = !operand.isVector() ? "s" : index < firstAccumulator ? "v" : "a";
      return fail(FaultKind::MissingWait, file + std::to_string(index % firstAccumulator) +
                                              " is used before a wait for the load into it");
    }
}

void Wave::forgetLoads() {
  issued = arrived = lastLoad = {};
  std::fill(pending.begin(), pending.end(), Pending());
}

} // namespace bcresolve::emulator
