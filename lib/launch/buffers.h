// The caller's buffers, on their way to a child and back.
#pragma once

#include "launch/launch.h"
#include "protocol/launch_layout.h"

namespace bcresolve {

/// Such as "argument 2 (x)". They count from 1.
std::string nameArgument(const KernelFacts &kernel, size_t index);

/// Buffers that overlap become one, so that the kernel sees them overlap too.
class BufferCopies {
public:
  static constexpr uint64_t maxBytes = 1'000'000'000;

  /// Both must outlive the result.
  static Expected<BufferCopies> make(const KernelFacts &kernel, ArrayRef<LaunchArgument> arguments);

  struct Place {
    uint32_t buffer = 0, offset = 0;
  };
  /// Where an argument that is not null points.
  Place placeOf(size_t argument) const { return places_[argument]; }

  std::shared_ptr<const std::string> memory() const { return memory_; }
  const std::vector<launch_buffer> &layout() const { return layout_; }
  ArrayRef<std::string> names() const { return names_; }

  /// Gives the caller the bytes that the kernel changed, or, on failure, none.
  Error copyBack(StringRef after) const;

private:
  BufferCopies(const KernelFacts &kernel, ArrayRef<LaunchArgument> arguments)
      : kernel_(kernel), arguments_(arguments), places_(arguments.size()) {}

  const HostBuffer &bufferAt(size_t index) const { return std::get<HostBuffer>(arguments_[index]); }
  size_t startOf(size_t index) const;
  bool isWritableAt(size_t place) const;
  void add(ArrayRef<size_t> members, size_t size);

  const KernelFacts &kernel_;
  const ArrayRef<LaunchArgument> arguments_;
  /// The arguments that point to memory, by address.
  std::vector<size_t> order_;
  std::vector<Place> places_;
  std::vector<launch_buffer> layout_;
  std::vector<std::string> names_;
  std::shared_ptr<std::string> memory_ = std::make_shared<std::string>();
};

} // namespace bcresolve
