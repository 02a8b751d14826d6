// The host's side of ockl's calls from a kernel: printf, and memory for malloc.
//
// A wave takes a packet from one stack, fills it, pushes it on another, rings a doorbell, and waits
// for a flag. The kernel can write to all of that, so nothing that is read from it is trusted.
#pragma once

#include "emulator/emulator.h"

#include <array>
#include <memory>

namespace bcresolve::worker {

class Hostcalls {
public:
  /// Null if there is no memory for it. What kernels print is added to `output`.
  static std::unique_ptr<Hostcalls> create(std::string &output);

  /// The value of the hidden argument.
  uint64_t address() const { return shared_.address(); }
  std::vector<emulator::Range> ranges() const;

  /// Answers every packet that is ready. A fault has only its kind and its words.
  std::optional<emulator::Fault> serve();

private:
  /// What one work-item sends, and gets back.
  using Slot = std::array<uint64_t, 8>;
  struct Shared;

  Hostcalls(emulator::Buffer memory, std::string &output);
  Shared &shared() const;
  bool print(Slot &slot);
  uint64_t allocate(uint64_t size);
  bool release(uint64_t address);

  const emulator::Buffer shared_;
  std::string &output_;
  /// The messages that are begun and not ended.
  std::map<uint64_t, std::string> messages_;
  uint64_t messageCount_ = 0, messageBytes_ = 0;

  /// Without it, malloc gives null.
  const std::optional<emulator::Buffer> arena_;
  /// The start and the size of each block of it that is in use.
  std::map<uint64_t, uint64_t> blocks_;
};

} // namespace bcresolve::worker
