#include "worker/execute/execute.h"

#include "worker/execute/hostcall.h"
#include "worker/execute/printf.h"
#include "worker/reply.h"

#include <bcresolve/error_code.h>
#include <llvm/Support/MathExtras.h>

namespace bcresolve::worker {
namespace {

using emulator::Buffer;
using emulator::Fault;
using emulator::FaultKind;

/// ockl's heap_t. It is all zeros but for a counter for each size of block, of the slabs that it
/// has room to record. Older releases set those themselves, to the same number.
constexpr uint64_t heapBytes = 128 << 10, firstHeapCounter = 4096, heapCounterStride = 128,
                   heapCounters = 16;
constexpr uint32_t recordableSlabs = 256;
/// It starts with the bytes that are used, and those that there are. A printf that finds it full
/// prints nothing, so it is far larger than what is allowed.
constexpr uint32_t printfBytes = 2 * LAUNCH_MAX_OUTPUT_BYTES, printfHeaderBytes = 8;

bcr_error_code errorCodeOf(FaultKind kind) {
  switch (kind) {
  case FaultKind::UnsupportedInstruction:
  case FaultKind::UnsupportedProcessor:
    return BCR_ERROR_NOT_EMULATED;
  case FaultKind::InvalidCodeObject:
    return BCR_ERROR_INVALID_MODULE;
  case FaultKind::InvalidDispatch:
    return BCR_ERROR_INVALID_ARGUMENT;
  default:
    return BCR_ERROR_KERNEL_FAULT;
  }
}

[[noreturn]] void failForMemory() {
  endWith({BCR_ERROR_OUT_OF_MEMORY, "the emulator has no memory for the kernel's buffers",
           shortageAdvice});
}

template <typename Item> Item takeItem(StringRef &bytes) {
  Item item = {};
  llvm::copy(bytes.take_front(sizeof item), reinterpret_cast<char *>(&item));
  bytes = bytes.drop_front(sizeof item);
  return item;
}

Fault tooMuchOutput() {
  return {FaultKind::Stopped,
          compose("it printed more than {0} MiB", LAUNCH_MAX_OUTPUT_BYTES >> 20)};
}

/// A loaded code object, its memory, and the services of a runtime.
class Execution {
public:
  Execution(const ExecuteRequest &request, emulator::Image image)
      : request_(request), image_(std::move(image)) {
    dispatch_.processor = request.processor;
    dispatch_.memory = image_.segments;
    dispatch_.file = *request.codeObject;
    dispatch_.fileBase = image_.memory.address();
    dispatch_.serveHost = [this] { return serveHost(); };
    dispatch_.timeLimit = std::chrono::milliseconds(request.milliseconds);
    for (const auto &[buffer, name] : llvm::zip(request.layout, request.bufferNames)) {
      char *data = allocate(buffer.size, buffer.is_writable, name);
      llvm::copy(StringRef(*request.memory).substr(buffer.start, buffer.size), data);
      buffers_.emplace_back(data, buffer.size);
    }
  }

  std::optional<Fault> run(const std::string &kernel, StringRef symbol, StringRef encoded) {
    const auto descriptor = image_.symbols.find(std::string_view(symbol));
    if (descriptor == image_.symbols.end())
      return Fault{FaultKind::InvalidCodeObject, "the code object lacks " + symbol.str()};
    const auto header = takeItem<launch_header>(encoded);
    emulator::Packet packet;
    for (size_t dimension = 0; dimension < 3; ++dimension) {
      packet.groupSize[dimension] = header.group_size[dimension];
      packet.gridSize[dimension] = header.groups[dimension] * header.group_size[dimension];
    }
    packet.scratchBytes = header.scratch_bytes;
    packet.ldsBytes = header.fixed_lds_bytes + header.dynamic_lds_bytes;
    packet.descriptor = descriptor->second;
    packet.arguments = placeArguments(header.slot_count, encoded);
    dispatch_.kernel = kernel;
    dispatch_.packet = &packet;

    emulator::Outcome outcome = emulator::run(dispatch_);
    dispatch_.packet = nullptr;
    instructions_ += outcome.instructions;
    if (std::optional<Fault> fault = emptyPrintfBuffer(); fault && !outcome.fault) {
      fault->kernel = kernel;
      return fault;
    }
    if (outcome.fault && outcome.fault->kind == FaultKind::Stopped && hostFault_) {
      outcome.fault->kind = hostFault_->kind;
      outcome.fault->what = hostFault_->what;
    }
    return outcome.fault;
  }

  StringRef output() const { return StringRef(output_).take_front(LAUNCH_MAX_OUTPUT_BYTES); }

  Executed results() const {
    Executed done;
    done.instructions = instructions_;
    done.memory.reserve(request_.memory->size());
    for (const StringRef buffer : buffers_)
      done.memory += buffer;
    return done;
  }

private:
  char *allocate(uint64_t size, bool isWritable, std::string name) {
    std::optional<Buffer> buffer = Buffer::allocate(size);
    if (!buffer)
      failForMemory();
    dispatch_.memory.push_back({buffer->address(), size, isWritable, std::move(name)});
    return owned_.emplace_back(std::move(*buffer)).data();
  }

  /// `encoded` is the slots and then the block.
  uint64_t placeArguments(size_t slotCount, StringRef encoded) {
    const StringRef block = encoded.drop_front(slotCount * sizeof(launch_slot));
    // LLVM widens a scalar load past the last argument.
    char *placed = allocate(llvm::alignTo(block.size() + 1, 64), false, "the kernel's arguments");
    llvm::copy(block, placed);
    for (; slotCount > 0; --slotCount) {
      const auto slot = takeItem<launch_slot>(encoded);
      if (slot.kind == LAUNCH_VALUE)
        continue;
      StringRef offset = block.drop_front(slot.offset);
      const uint64_t address = addressFor(slot) + takeItem<uint64_t>(offset);
      std::memcpy(placed + slot.offset, &address, sizeof address);
    }
    return reinterpret_cast<uintptr_t>(placed);
  }

  /// A service is set up when a kernel first asks for it.
  uint64_t addressFor(const launch_slot &slot) {
    if (slot.kind == LAUNCH_BUFFER)
      return reinterpret_cast<uintptr_t>(buffers_[slot.buffer].data());
    if (slot.kind == LAUNCH_HEAP) {
      if (!heap_) {
        heap_ = allocate(heapBytes, true, "malloc's tables");
        for (uint64_t index = 0; index < heapCounters; ++index)
          std::memcpy(heap_ + firstHeapCounter + index * heapCounterStride, &recordableSlabs,
                      sizeof recordableSlabs);
      }
      return reinterpret_cast<uintptr_t>(heap_);
    }
    if (slot.kind == LAUNCH_PRINTF) {
      if (!printfBuffer_)
        printfBuffer_ =
            reinterpret_cast<uint32_t *>(allocate(printfBytes, true, "printf's buffer"));
      printfBuffer_[1] = printfBytes - printfHeaderBytes;
      return reinterpret_cast<uintptr_t>(printfBuffer_);
    }
    if (!hostcalls_) {
      hostcalls_ = Hostcalls::create(output_);
      if (!hostcalls_)
        failForMemory();
      llvm::append_range(dispatch_.memory, hostcalls_->ranges());
    }
    return hostcalls_->address();
  }

  bool serveHost() {
    if (hostcalls_ && !hostFault_)
      hostFault_ = hostcalls_->serve();
    if (output_.size() > LAUNCH_MAX_OUTPUT_BYTES)
      hostFault_ = tooMuchOutput();
    return !hostFault_;
  }

  std::optional<Fault> emptyPrintfBuffer() {
    const uint32_t used = printfBuffer_ ? std::exchange(printfBuffer_[0], 0) : 0;
    if (used > LAUNCH_MAX_OUTPUT_BYTES)
      return tooMuchOutput();
    if (used > 0 &&
        !printRecords({reinterpret_cast<const char *>(printfBuffer_) + printfHeaderBytes, used},
                      request_.printfFormats, output_))
      return Fault{FaultKind::Memory, "printf's buffer does not hold what its formats say"};
    return output_.size() > LAUNCH_MAX_OUTPUT_BYTES ? std::optional(tooMuchOutput()) : std::nullopt;
  }

  const ExecuteRequest &request_;
  const emulator::Image image_;
  emulator::Dispatch dispatch_;
  std::vector<Buffer> owned_;
  std::vector<StringRef> buffers_;
  char *heap_ = nullptr;
  uint32_t *printfBuffer_ = nullptr;
  std::string output_;
  std::unique_ptr<Hostcalls> hostcalls_;
  std::optional<Fault> hostFault_;
  uint64_t instructions_ = 0;
};

Executed failureFrom(const Fault &fault) {
  return {errorCodeOf(fault.kind), "on the emulator, " + fault.str(),
          fault.kind == FaultKind::TimeLimit};
}

} // namespace

Executed execute(const ExecuteRequest &request) {
  std::variant<emulator::Image, Fault> loaded = emulator::load(*request.codeObject);
  if (const auto *fault = std::get_if<Fault>(&loaded))
    return failureFrom(*fault);
  Execution execution(request, std::get<emulator::Image>(std::move(loaded)));
  std::optional<Fault> fault;
  for (const KernelRun &run : request.runs)
    if (!fault)
      fault = execution.run(run.kernel, run.descriptor, run.dispatch);
  Executed done = fault ? failureFrom(*fault) : execution.results();
  done.output = execution.output().str();
  return done;
}

} // namespace bcresolve::worker
