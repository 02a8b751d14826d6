// A kernel's instructions, each decoded once, when a wave first reaches it.
#pragma once

#include "emulator/wave.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace bcresolve::emulator {

struct Instruction {
  uint64_t address = 0;
  uint64_t end = 0;
  Action action;
  /// The registers that must have arrived before it runs.
  llvm::SmallVector<Operand, 4> registers;
  std::string text;
  /// The one after it, and where it last jumped to.
  mutable std::array<std::atomic<const Instruction *>, 2> successors = {};
};

/// Safe to share between threads.
class Program {
public:
  explicit Program(const Kernel &kernel) : kernel(kernel) {}

  /// What cannot be run is an instruction too, whose action is the fault.
  const Instruction &at(uint64_t address);

  const Instruction &after(const Instruction &last, uint64_t address) {
    std::atomic<const Instruction *> &link = last.successors[address != last.end];
    const Instruction *next = link.load(std::memory_order_acquire);
    if (!next || next->address != address) {
      next = &at(address);
      link.store(next, std::memory_order_release);
    }
    return *next;
  }

private:
  void decode(Instruction &instruction) const;

  const Kernel &kernel;
  std::mutex mutex;
  std::unordered_map<uint64_t, Instruction> instructions;
};

} // namespace bcresolve::emulator
