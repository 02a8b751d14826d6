// A functional emulator of AMD GPU machine code, stricter than a GPU. A GPU address is a pointer of
// this process, and a kernel reaches only the ranges that its dispatch lists.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace bcresolve::emulator {

enum class FaultKind {
  // What a kernel must not do.
  /// An access outside every range, a store to a read-only one, or a jump out of them.
  Memory,
  Lds,
  Scratch,
  /// A register beyond those that the descriptor asks for.
  Register,
  /// A register is used while a load into it may still be under way.
  MissingWait,
  Trap,
  Barrier,
  TimeLimit,
  /// Bytes that are no instruction of this processor.
  InvalidInstruction,
  // What the emulator lacks.
  UnsupportedInstruction,
  UnsupportedProcessor,
  // Nothing ran.
  InvalidCodeObject,
  InvalidDispatch,
  /// `Dispatch::serveHost` returned false.
  Stopped,
};

/// Such as "missing-wait".
const char *faultKindName(FaultKind kind);

struct Index {
  uint32_t x = 0, y = 0, z = 0;
};

/// Where a running kernel stopped.
struct Site {
  Index group;
  /// Within the group. For a fault of a whole wave, its first active work-item.
  Index workItem;
  /// As LLVM disassembles it.
  std::string instruction;
  /// The address as llvm-objdump shows it; without `Dispatch::file`, from the kernel's entry.
  int64_t offset = 0;
  /// Empty without `Dispatch::file`.
  std::string function;
  /// Empty and 0 without debug information.
  std::string sourceFile;
  unsigned sourceLine = 0;
};

struct Fault {
  FaultKind kind = FaultKind::InvalidDispatch;
  /// A clause, such as "a load of 4 bytes at 0x7f3c40, 0 bytes past the end of argument 2".
  std::string what;
  std::string kernel = {};
  std::optional<Site> site = {};

  /// All of it as one line.
  std::string str() const;
};

struct Range {
  uint64_t address = 0, size = 0;
  bool isWritable = true;
  /// For faults, such as "argument 2"; may be empty.
  std::string name = {};
  /// From the kernel's address to this process's, for memory that a driver has mapped elsewhere.
  uint64_t shift = 0;
};

/// Zeroed, page-aligned memory, so far from any other that an overrun lands in no range.
class Buffer {
public:
  /// Nothing if there is no memory for it.
  static std::optional<Buffer> allocate(uint64_t size);
  Buffer(Buffer &&other) noexcept;
  Buffer &operator=(Buffer &&other) noexcept;
  ~Buffer();

  char *data() const { return start; }
  uint64_t size() const { return length; }
  uint64_t address() const { return reinterpret_cast<uintptr_t>(start); }

private:
  Buffer(char *start, uint64_t length) : start(start), length(length) {}
  char *start;
  uint64_t length;
};

/// A code object in memory, with its relocations applied.
struct Image {
  /// Its address is where the file's address 0 lies.
  Buffer memory;
  std::vector<Range> segments;
  /// The address of each defined symbol. A kernel's descriptor is "NAME.kd".
  std::map<std::string, uint64_t, std::less<>> symbols;
};

std::variant<Image, Fault> load(std::string_view codeObject);

/// HSA's hsa_kernel_dispatch_packet_t.
struct Packet {
  uint16_t header = 0;
  /// The number of dimensions.
  uint16_t setup = 3;
  uint16_t groupSize[3] = {1, 1, 1};
  uint16_t reserved0 = 0;
  /// In work-items. The last group of a dimension may be partial.
  uint32_t gridSize[3] = {1, 1, 1};
  /// Scratch for each work-item, and LDS for each group: the descriptor's and the dynamic part.
  uint32_t scratchBytes = 0, ldsBytes = 0;
  uint64_t descriptor = 0, arguments = 0;
  uint64_t reserved1 = 0, completionSignal = 0;
};

/// The flat addresses at which LDS and scratch appear, 4 GiB of each.
inline constexpr uint64_t defaultSharedBase = 1ULL << 48, defaultPrivateBase = 2ULL << 48;

struct Dispatch {
  /// Without features: "gfx90a" or "gfx11-generic".
  std::string processor;
  /// For faults only.
  std::string kernel;
  /// The kernel's dispatch pointer, which it may read whatever `memory` lists.
  const Packet *packet = nullptr;
  /// All else that it may reach: code, descriptor, arguments and buffers. They must not overlap.
  std::vector<Range> memory;

  /// The address of an amd_queue_t in `memory`. With 0, one is made that has only the two bases.
  uint64_t queue = 0;
  uint64_t id = 0;
  uint64_t sharedBase = defaultSharedBase, privateBase = defaultPrivateBase;

  /// The code object and where its address 0 lies, to name a fault's function and line. Optional.
  std::string_view file;
  uint64_t fileBase = 0;

  /// Called when a wave interrupts the host (s_sendmsg) or sleeps (s_sleep), which is how it waits
  /// for a hostcall. Calls come one at a time, from any thread, while other groups go on running.
  /// False stops the kernel. Optional.
  std::function<bool()> serveHost;
  /// Elapsed time; 0 for none.
  std::chrono::milliseconds timeLimit{0};
  /// 0 for the cores that the process may use.
  unsigned threads = 0;
};

struct Outcome {
  /// Wave instructions.
  uint64_t instructions = 0;
  /// If several groups have one, that of the first. Memory is then partly written.
  std::optional<Fault> fault;
};

bool hasProcessor(std::string_view processor);

/// Runs a kernel to its end. Several may run at once.
Outcome run(const Dispatch &dispatch);

} // namespace bcresolve::emulator
