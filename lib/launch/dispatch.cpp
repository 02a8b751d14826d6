#include "launch/dispatch.h"

#include "emulator/emulator.h"
#include "launch/scalars.h"

#include <llvm/ADT/StringSwitch.h>

namespace bcresolve {
namespace {

constexpr uint64_t maxArgumentBytes = 1 << 20;
/// A kernel whose stack has no known bound gets at least this much more than its fixed part,
/// rounded up to the most that every HIP allows.
constexpr uint64_t leastDynamicStack = 1 << 10, stackStep = 16 << 10;

uint64_t ldsBytesOf(StringRef processor) {
  const unsigned isa = findProcessor(processor).value_or(Processor()).isaNumber;
  return (isa == 9500 ? 160 : isa / 100 == 125 ? 320 : 64) << 10;
}

Error badLaunch(std::string message, std::string fix) {
  return fail(BCR_ERROR_INVALID_ARGUMENT, std::move(message), std::move(fix));
}

template <typename Sizes> std::string describeExtent(const Sizes &sizes) {
  return compose("({0:$[, ]})", llvm::make_range(sizes.begin(), sizes.end()));
}

template <typename Item> void appendBytes(std::string &to, const Item &item) {
  to.append(reinterpret_cast<const char *>(&item), sizeof item);
}

class DispatchEncoder {
public:
  DispatchEncoder(const KernelFacts &kernel, const Launch &launch, const BufferCopies &buffers)
      : kernel_(kernel), launch_(launch), buffers_(buffers), types_(parameterTypesOf(kernel.name)),
        block_(kernel.argumentBytes, '\0'),
        ldsEnd_(llvm::SaturatingAdd(kernel.ldsBytes, launch.sharedBytes)) {}

  Expected<std::string> encode(StringRef processor) {
    const size_t count = launch_.arguments.size();
    for (size_t index = 0; index < count; ++index)
      if (Error error = addExplicit(index))
        return error;
    if (const uint64_t most = ldsBytesOf(processor); ldsEnd_ > most)
      return badLaunch(compose("{0} would have {1} bytes of LDS, and {2} has {3}", kernel_.name,
                               ldsEnd_, processor, most),
                       compose("ask for less shared memory; the kernel itself takes {0} bytes",
                               kernel_.ldsBytes));
    for (const KernelArgument &argument : llvm::drop_begin(kernel_.arguments, count))
      if (Error error = addHidden(argument))
        return error;

    launch_header header = {};
    llvm::copy(launch_.grid, header.groups);
    llvm::copy(launch_.block, header.group_size);
    header.fixed_lds_bytes = kernel_.ldsBytes;
    header.dynamic_lds_bytes = ldsEnd_ - kernel_.ldsBytes;
    header.scratch_bytes = kernel_.usesDynamicStack
                               ? llvm::alignTo(kernel_.scratchBytes + leastDynamicStack, stackStep)
                               : kernel_.scratchBytes;
    header.has_dynamic_stack = kernel_.usesDynamicStack;
    header.slot_count = slots_.size();
    header.argument_count = count;
    std::string bytes;
    appendBytes(bytes, header);
    for (const launch_slot &slot : slots_)
      appendBytes(bytes, slot);
    return bytes + block_;
  }

private:
  void store(const KernelArgument &argument, uint64_t value) {
    std::memcpy(&block_[argument.offset], &value, std::min(argument.size, sizeof value));
  }

  launch_slot &addSlot(const KernelArgument &argument, launch_slot_kind kind) {
    slots_.push_back({kind, static_cast<uint32_t>(argument.offset), 0});
    return slots_.back();
  }

  Error addExplicit(size_t index) {
    const KernelArgument &argument = kernel_.arguments[index];
    const LaunchArgument &given = launch_.arguments[index];
    const std::string name = compose("{0} of {1}", nameArgument(kernel_, index), kernel_.name);
    const auto *buffer = std::get_if<HostBuffer>(&given);
    launch_slot &slot = addSlot(argument, LAUNCH_VALUE);
    if (argument.kind == "global_buffer" && argument.size == sizeof(uint64_t)) {
      if (!buffer)
        return badLaunch(name + " is a pointer, and was given a value",
                         "pass a buffer, or check the order of the arguments");
      if (buffer->data) {
        slot.kind = LAUNCH_BUFFER;
        slot.buffer = buffers_.placeOf(index).buffer;
        store(argument, buffers_.placeOf(index).offset);
      }
      return Error::success();
    }
    if (argument.kind == "dynamic_shared_pointer")
      return addLdsPointer(argument, std::get_if<llvm::APSInt>(&given), name);
    if (argument.kind != "by_value")
      return badLaunch(
          compose("{0} is of the kind {1}, which cannot be passed", name, quote(argument.kind)),
          "launch it with an OpenCL runtime");
    if (buffer)
      return badLaunch(name + " is a value, and was given a buffer",
                       "pass a number, or check the order of the arguments");
    const bool isInName = argument.typeName.empty() && types_.size() == launch_.arguments.size();
    Expected<std::string> bytes =
        encodeScalar(given, argument.size, isInName ? types_[index] : argument.typeName, name);
    if (!bytes)
      return bytes.takeError();
    block_.replace(argument.offset, bytes->size(), *bytes);
    return Error::success();
  }

  Error addLdsPointer(const KernelArgument &argument, const llvm::APSInt *size, StringRef name) {
    if (!size || size->isNegative())
      return badLaunch(compose("{0} points to LDS, and was not given a size", name),
                       "pass the number of bytes that it needs");
    ldsEnd_ =
        std::max(ldsEnd_, llvm::alignTo(ldsEnd_, std::max<uint64_t>(argument.pointeeAlignment, 1)));
    store(argument, ldsEnd_);
    ldsEnd_ = llvm::SaturatingAdd(ldsEnd_, size->getZExtValue());
    return Error::success();
  }

  /// The values are HIP's, so that a kernel computes the same on either device.
  std::optional<uint64_t> hiddenValue(StringRef kind) const {
    for (size_t dimension = 0; dimension < 3; ++dimension) {
      StringRef stem = kind;
      if (stem.consume_back(compose("_{0}", "xyz"[dimension])))
        return llvm::StringSwitch<std::optional<uint64_t>>(stem)
            .Case("block_count", launch_.grid[dimension])
            .Case("group_size", launch_.block[dimension])
            .Case("remainder", 0)
            .Case("global_offset", 0)
            .Default(std::nullopt);
    }
    // Only a cooperative launch and OpenCL's enqueue have a use for these.
    if (isOneOf(kind,
                {"none", "queue_ptr", "multigrid_sync_arg", "default_queue", "completion_action"}))
      return 0;
    return llvm::StringSwitch<std::optional<uint64_t>>(kind)
        .Case("grid_dims", 3)
        .Case("dynamic_lds_size", ldsEnd_ - kernel_.ldsBytes)
        .Case("shared_base", emulator::defaultSharedBase >> 32)
        .Case("private_base", emulator::defaultPrivateBase >> 32)
        .Default(std::nullopt);
  }

  Error addHidden(const KernelArgument &argument) {
    StringRef kind = argument.kind;
    kind.consume_front("hidden_");
    const launch_slot_kind service = llvm::StringSwitch<launch_slot_kind>(kind)
                                         .Case("hostcall_buffer", LAUNCH_HOSTCALL)
                                         .Case("printf_buffer", LAUNCH_PRINTF)
                                         .Case("heap_v1", LAUNCH_HEAP)
                                         .Default(LAUNCH_VALUE);
    if (service != LAUNCH_VALUE && argument.size == sizeof(uint64_t))
      addSlot(argument, service);
    else if (const std::optional<uint64_t> value = hiddenValue(kind))
      store(argument, *value);
    else
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} has a hidden argument of the unknown kind {1}", kernel_.name,
                          quote(argument.kind)),
                  "use a newer libbcresolve");
    return Error::success();
  }

  const KernelFacts &kernel_;
  const Launch &launch_;
  const BufferCopies &buffers_;
  const std::vector<std::string> types_;
  std::string block_;
  std::vector<launch_slot> slots_;
  uint64_t ldsEnd_;
};

} // namespace

size_t explicitArgumentCount(const KernelFacts &kernel) {
  const auto isHidden = [](const KernelArgument &each) { return startsWith(each.kind, "hidden_"); };
  return llvm::find_if(kernel.arguments, isHidden) - kernel.arguments.begin();
}

Error checkShape(const KernelFacts &kernel, const Launch &launch) {
  const auto liesOutside = [&](const KernelArgument &each) {
    return llvm::SaturatingAdd(each.offset, each.size) > kernel.argumentBytes;
  };
  if (kernel.argumentBytes > maxArgumentBytes || kernel.scratchBytes > INT32_MAX ||
      llvm::any_of(kernel.arguments, liesOutside))
    return fail(BCR_ERROR_INVALID_MODULE, compose("the metadata of {0} is damaged", kernel.name),
                "copy the code object, or make it again");

  if (const size_t count = explicitArgumentCount(kernel); count != launch.arguments.size()) {
    Diagnostic error{BCR_ERROR_INVALID_ARGUMENT,
                     compose("{0} takes {1} argument{2}, and was given {3}", kernel.name, count,
                             count == 1 ? "" : "s", launch.arguments.size()),
                     "give one for each; a pointer that the kernel does not use may be null"};
    for (size_t index = 0; index < count; ++index)
      error.notes.push_back(
          {"takes", compose("{0}: {1}, {2} bytes", nameArgument(kernel, index),
                            kernel.arguments[index].kind, kernel.arguments[index].size)});
    return fail(std::move(error));
  }

  constexpr uint64_t largestGroup = 1024;
  uint64_t groupSize = 1;
  for (const auto &[groups, size] : llvm::zip(launch.grid, launch.block)) {
    if (groups == 0 || size == 0 || uint64_t{groups} * size > UINT32_MAX)
      return badLaunch(compose("a grid of {0} with a block of {1} cannot be launched",
                               describeExtent(launch.grid), describeExtent(launch.block)),
                       compose("give each dimension from 1 to {0} work-items", UINT32_MAX));
    groupSize = llvm::SaturatingMultiply<uint64_t>(groupSize, size);
  }
  const std::vector<uint64_t> &required = kernel.requiredWorkgroupSize;
  if (!required.empty() && !llvm::equal(required, launch.block))
    return badLaunch(compose("{0} was compiled for a block of {1}, not {2}", kernel.name,
                             describeExtent(required), describeExtent(launch.block)),
                     "launch it with that block");
  const uint64_t most =
      kernel.maxWorkgroupSize ? std::min(kernel.maxWorkgroupSize, largestGroup) : largestGroup;
  if (groupSize > most)
    return badLaunch(
        compose("{0} takes at most {1} work-items in a block, and {2} has {3}", kernel.name, most,
                describeExtent(launch.block), groupSize),
        most == largestGroup
            ? "use a smaller block, and more of them"
            : "use a smaller block, or compile it with a larger \"amdgpu-flat-work-group-size\"");
  return Error::success();
}

Expected<std::string> encodeDispatch(const KernelFacts &kernel, StringRef processor,
                                     const Launch &launch, const BufferCopies &buffers) {
  return DispatchEncoder(kernel, launch, buffers).encode(processor);
}

} // namespace bcresolve
