#include "launch/buffers.h"

namespace bcresolve {
namespace {

uintptr_t addressOf(const char *data) {
  return reinterpret_cast<uintptr_t>(data);
}

/// Leaves the other bytes alone: another thread's launch may be filling those.
void copyChanges(StringRef before, StringRef after, char *to) {
  constexpr size_t step = 256;
  for (size_t start = 0; start < before.size(); start += step)
    if (before.substr(start, step) != after.substr(start, step))
      for (size_t at = start, end = std::min(start + step, before.size()); at < end; ++at)
        if (before.data()[at] != after.data()[at])
          to[at] = after.data()[at];
}

} // namespace

std::string nameArgument(const KernelFacts &kernel, size_t index) {
  const std::string &name = kernel.arguments[index].name;
  return compose("argument {0}", index + 1) + (name.empty() ? "" : " (" + name + ")");
}

Expected<BufferCopies> BufferCopies::make(const KernelFacts &kernel,
                                          ArrayRef<LaunchArgument> arguments) {
  BufferCopies copies(kernel, arguments);
  for (const auto &[index, argument] : llvm::enumerate(arguments))
    if (const auto *buffer = std::get_if<HostBuffer>(&argument); buffer && buffer->data)
      copies.order_.push_back(index);
  const auto start = [&](size_t index) { return addressOf(copies.bufferAt(index).data); };
  llvm::sort(copies.order_,
             [&](size_t a, size_t b) { return std::pair(start(a), a) < std::pair(start(b), b); });

  uint64_t total = 0;
  std::vector<std::pair<ArrayRef<size_t>, uintptr_t>> overlaps;
  for (ArrayRef<size_t> rest = copies.order_; !rest.empty();) {
    size_t count = 0;
    uintptr_t end = 0;
    for (; count < rest.size() && (count == 0 || start(rest[count]) < end); ++count)
      end =
          std::max(end, llvm::SaturatingAdd(start(rest[count]), copies.bufferAt(rest[count]).size));
    total = llvm::SaturatingAdd(total, end - start(rest.front()));
    overlaps.emplace_back(rest.take_front(count), end - start(rest.front()));
    rest = rest.drop_front(count);
  }
  if (total > maxBytes)
    return fail(BCR_ERROR_INVALID_ARGUMENT,
                compose("the buffers hold {0:N} bytes, and the limit is {1:N}", total, maxBytes),
                "launch the kernel on a part of the data at a time");
  copies.memory_->reserve(total);
  for (const auto &[members, size] : overlaps)
    copies.add(members, size);
  return copies;
}

void BufferCopies::add(ArrayRef<size_t> members, size_t size) {
  const char *first = bufferAt(members.front()).data;
  // A copy starts well aligned, and an array that overlaps a view of bytes must stay so.
  size_t lead = 0;
  for (const size_t alignment : {2, 4, 8})
    for (const size_t member : members)
      if (addressOf(bufferAt(member).data) % alignment == 0)
        lead = addressOf(first) % alignment;
  launch_buffer buffer = {static_cast<uint32_t>(memory_->size()),
                          static_cast<uint32_t>(lead + size), 0};
  memory_->append(lead, '\0').append(first, size);
  std::vector<std::string> names;
  for (const size_t member : members) {
    places_[member] = {static_cast<uint32_t>(layout_.size()),
                       static_cast<uint32_t>(bufferAt(member).data - first + lead)};
    buffer.is_writable |= bufferAt(member).isWritable;
    names.push_back(nameArgument(kernel_, member));
  }
  layout_.push_back(buffer);
  names_.push_back(listInWords(names));
}

size_t BufferCopies::startOf(size_t index) const {
  return layout_[places_[index].buffer].start + places_[index].offset;
}

bool BufferCopies::isWritableAt(size_t place) const {
  return llvm::any_of(order_, [&](size_t index) {
    return bufferAt(index).isWritable && place - startOf(index) < bufferAt(index).size;
  });
}

Error BufferCopies::copyBack(StringRef after) const {
  const StringRef before = *memory_;
  if (after.size() != before.size())
    return fail(BCR_ERROR_CHILD_PROCESS, "the kernel's buffers came back with the wrong size",
                "reinstall libbcresolve: its child programs may be from another release");
  for (const size_t index : order_) {
    const size_t start = startOf(index), size = bufferAt(index).size;
    if (bufferAt(index).isWritable || before.substr(start, size) == after.substr(start, size))
      continue;
    for (size_t place = start; place < start + size; ++place)
      if (before[place] != after[place] && !isWritableAt(place))
        return fail(BCR_ERROR_KERNEL_FAULT,
                    compose("{0} wrote to byte {1} of {2}, which is read-only", kernel_.name,
                            place - start, nameArgument(kernel_, index)),
                    "pass a writable buffer, or check the order of the arguments");
  }
  for (const size_t index : order_)
    if (const HostBuffer &buffer = bufferAt(index); buffer.isWritable)
      copyChanges(before.substr(startOf(index), buffer.size),
                  after.substr(startOf(index), buffer.size), buffer.data);
  return Error::success();
}

} // namespace bcresolve
