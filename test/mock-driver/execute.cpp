#include "execute.h"

#include "emulator/emulator.h"

#include <cstdio>
#include <unistd.h>

namespace emulator = bcresolve::emulator;

bool mock_execute(const mock_dispatch *given) {
  emulator::Dispatch dispatch;
  dispatch.processor = given->processor;
  dispatch.packet = static_cast<const emulator::Packet *>(given->packet);
  dispatch.queue = reinterpret_cast<uintptr_t>(given->queue);
  dispatch.id = given->dispatch_id;
  for (size_t index = 0; index < given->range_count; ++index) {
    const mock_range &range = given->ranges[index];
    dispatch.memory.push_back(
        {range.address, range.size, true, "", range.host_address - range.address});
  }
  // One of HIP's own threads answers the kernel's calls.
  dispatch.serveHost = [] { return usleep(100), true; };
  const emulator::Outcome outcome = emulator::run(dispatch);
  if (outcome.fault)
    std::fprintf(stderr, "mock driver: on the emulator, %s\n", outcome.fault->str().c_str());
  return !outcome.fault;
}
