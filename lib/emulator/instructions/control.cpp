// Branches, calls, waits, barriers, messages, and the registers that describe the hardware.
#include "emulator/instructions/families.h"
#include "emulator/instructions/numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <atomic>

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;
using State = Wave::State;

/// Timing, caches and priorities, which the emulator does not model.
bool changesNothing(StringRef name) {
  return llvm::is_contained({"s_nop",
                             "v_nop",
                             "s_clause",
                             "s_delay_alu",
                             "s_wait_alu",
                             "s_setprio",
                             "s_waitcnt_depctr",
                             "s_waitcnt_vscnt",
                             "s_waitcnt_expcnt",
                             "s_wait_storecnt",
                             "s_wait_expcnt",
                             "s_wait_samplecnt",
                             "s_wait_bvhcnt",
                             "s_inst_prefetch",
                             "s_set_inst_prefetch_distance",
                             "s_icache_inv",
                             "s_gl1_inv",
                             "s_wakeup",
                             "s_ttracedata",
                             "s_ttracedata_imm",
                             "ds_nop",
                             "s_incperflevel",
                             "s_decperflevel",
                             "v_pipeflush",
                             "global_wb"},
                            name) ||
         name.starts_with("s_dcache_") || name.starts_with("s_prefetch_") ||
         name.starts_with("s_buffer_prefetch_");
}

/// They count as loads, and with other threads running groups they are where memory is ordered.
bool maintainsCache(StringRef name) {
  return llvm::is_contained({"buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2",
                             "buffer_inv", "buffer_gl0_inv", "buffer_gl1_inv", "global_inv",
                             "global_wbinv"},
                            name);
}

Action bindWait(Statement &statement) {
  const StringRef name = statement.name;
  const unsigned immediate = statement.word & 0xFFFF;
  std::array<std::optional<int64_t>, CounterCount> left;
  if (name == "s_waitcnt") {
    statement.take("expcnt");
    left[VectorLoads] = statement.takeNumber("vmcnt");
    left[LdsLoads] = left[ScalarLoads] = statement.takeNumber("lgkmcnt");
  } else if (name == "s_waitcnt_vmcnt" || name == "s_wait_loadcnt") {
    left[VectorLoads] = immediate;
  } else if (name == "s_waitcnt_lgkmcnt") {
    left[LdsLoads] = left[ScalarLoads] = immediate;
  } else if (name == "s_wait_dscnt") {
    left[LdsLoads] = immediate;
  } else if (name == "s_wait_kmcnt") {
    left[ScalarLoads] = immediate;
  } else if (name == "s_wait_loadcnt_dscnt" || name == "s_wait_storecnt_dscnt") {
    left[LdsLoads] = bitsOf(immediate, 0, 6);
    if (name == "s_wait_loadcnt_dscnt")
      left[VectorLoads] = bitsOf(immediate, 8, 6);
  } else if (name == "s_wait_idle" || name == "s_waitcnt_idle") {
    left.fill(0);
  } else {
    return nullptr;
  }
  return [left](Wave &wave) {
    std::atomic_thread_fence(std::memory_order_acq_rel);
    for (unsigned counter = 0; counter < CounterCount; ++counter)
      if (left[counter])
        wave.wait(static_cast<Counter>(counter), *left[counter]);
  };
}

Action bindBranch(Statement &statement) {
  using Test = bool (*)(const Wave &);
  const uint64_t target = statement.address + 4 + int64_t{4} * static_cast<int16_t>(statement.word);
  const Test isTaken =
      llvm::StringSwitch<Test>(statement.name)
          .Case("s_branch", [](const Wave &) { return true; })
          .Case("s_cbranch_scc0", [](const Wave &wave) { return !wave.scc; })
          .Case("s_cbranch_scc1", [](const Wave &wave) { return wave.scc; })
          .Case("s_cbranch_vccz", [](const Wave &wave) { return wave.mask(sgpr::vcc) == 0; })
          .Case("s_cbranch_vccnz", [](const Wave &wave) { return wave.mask(sgpr::vcc) != 0; })
          .Case("s_cbranch_execz", [](const Wave &wave) { return wave.exec() == 0; })
          .Case("s_cbranch_execnz", [](const Wave &wave) { return wave.exec() != 0; })
          .Default(nullptr);
  if (isTaken)
    return [isTaken, target](Wave &wave) { wave.pc = isTaken(wave) ? target : wave.pc; };
  if (statement.operands.empty())
    return nullptr;
  const Operand first = statement.operands.front(), last = statement.operands.back();
  if (statement.name == "s_getpc_b64")
    return [first](Wave &wave) { wave.write(first, wave.pc); };
  if (statement.name == "s_setpc_b64")
    return [first](Wave &wave) { wave.pc = wave.read(first); };
  if (statement.name == "s_swappc_b64")
    return
        [first, last](Wave &wave) { wave.write(first, std::exchange(wave.pc, wave.read(last))); };
  if (statement.name == "s_call_b64")
    return [first, target](Wave &wave) { wave.write(first, std::exchange(wave.pc, target)); };
  return nullptr;
}

Action bindBarrier(Statement &statement) {
  const bool signals = statement.name != "s_barrier_wait",
             waits = statement.name != "s_barrier_signal";
  const bool isGroups =
      statement.operands.empty() || (statement.operands[0].isConstant() &&
                                     static_cast<int16_t>(statement.operands[0].integer) == -1);
  if (!isGroups ||
      !llvm::is_contained({"s_barrier", "s_barrier_signal", "s_barrier_wait"}, statement.name))
    return nullptr;
  return [signals, waits](Wave &wave) {
    wave.barrierSignals += signals;
    wave.barrierWaits += waits;
    if (waits)
      wave.state = State::AtBarrier;
  };
}

void attendToHost(Wave &wave) {
  if (wave.group->serveHost && !wave.group->serveHost())
    wave.fail(FaultKind::Stopped, "the host has stopped it");
  else
    wave.state = State::Sleeping;
}

/// At 100 MHz, as on most chips.
uint64_t realTime() {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, 100'000'000>>;
  return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

Action bindMessage(Statement &statement) {
  const StringRef name = statement.name;
  if (name == "s_sleep" || name == "s_sleep_var")
    return attendToHost;
  const StringRef message =
      name.starts_with("s_sendmsg") ? statement.take("sendmsg").value_or("") : "";
  if (name == "s_sendmsg" && message == "MSG_INTERRUPT")
    return attendToHost;
  if (name == "s_sendmsg" && message == "MSG_DEALLOC_VGPRS")
    return [](Wave &) {};
  if (name != "s_memtime" && name != "s_memrealtime" && message != "MSG_RTN_GET_REALTIME")
    return nullptr;
  return [result = statement.operands[0]](Wave &wave) {
    wave.write(result, realTime());
    wave.issue(ScalarLoads);
    wave.startLoad(ScalarLoads, result);
  };
}

Action bindTrap(Statement &statement) {
  constexpr unsigned debugTrap = 3;
  const unsigned id = statement.word & 0xFF;
  // Without a debugger, the hardware's handler returns from that one.
  if ((statement.name == "s_trap" && id == debugTrap) || (statement.name == "s_sethalt" && id == 0))
    return [](Wave &) {};
  if (statement.name != "s_trap" && statement.name != "s_sethalt")
    return nullptr;
  return [](Wave &wave) {
    wave.fail(FaultKind::Trap, "a trap, as from a failed assertion or bounds check");
  };
}

Action bindRegisterRead(StringRef name, const Operand &result, unsigned first, uint32_t mask) {
  using Read = uint32_t (*)(const Wave &);
  Read read = nullptr;
  if (name == "MODE")
    read = [](const Wave &wave) {
      return wave.mode | (wave.kernel->chip.generation < 12 && wave.kernel->clampsNanToZero) << 8 |
             wave.kernel->isIeee << 9;
    };
  else if (name == "SH_MEM_BASES")
    read = [](const Wave &wave) {
      const Dispatch &dispatch = *wave.kernel->dispatch;
      return static_cast<uint32_t>(dispatch.sharedBase >> 48 << 16 | dispatch.privateBase >> 48);
    };
  else if (name == "SHADER_CYCLES" || name == "SHADER_CYCLES_LO")
    read = [](const Wave &) { return static_cast<uint32_t>(realTime()); };
  else if (name == "SHADER_CYCLES_HI")
    read = [](const Wave &) { return static_cast<uint32_t>(realTime() >> 32); };
  // Every wave is in the first slot of the first compute unit, and raises no exception flags.
  else if (llvm::is_contained({"HW_ID", "HW_ID1", "HW_ID2", "XCC_ID", "TRAPSTS"}, name))
    read = [](const Wave &) { return 0U; };
  if (!read)
    return nullptr;
  return [=](Wave &wave) { wave.write(result, read(wave) >> first & mask); };
}

Action bindHardwareRegister(Statement &statement) {
  const uint32_t immediate = statement.word & 0xFFFF;
  if (statement.name == "s_round_mode" || statement.name == "s_denorm_mode")
    return [shift = statement.name == "s_round_mode" ? 0 : 4, immediate](Wave &wave) {
      wave.mode = (wave.mode & ~(15U << shift)) | (immediate & 15) << shift;
    };
  if (!statement.name.starts_with("s_getreg") && !statement.name.starts_with("s_setreg"))
    return nullptr;
  StringRef name = statement.take("hwreg").value_or("").split(',').first;
  name.consume_front("HW_REG_");
  name.consume_front("WAVE_");
  const unsigned first = bitsOf(immediate, 6, 5);
  const uint32_t mask = ~0U >> (31 - bitsOf(immediate, 11, 5));
  Operand operand = statement.operands.back();
  if (operand.kind == Operand::Kind::Float)
    operand = Operand::constant(bit_cast<uint32_t>(static_cast<float>(operand.number)));
  if (statement.name == "s_getreg_b32")
    return bindRegisterRead(name, operand, first, mask);
  if (name == "FLAT_SCR_LO" || name == "FLAT_SCR_HI")
    return [operand, index = sgpr::flatScratch + name.ends_with("HI")](Wave &wave) {
      wave.s[index] = wave.read(operand);
    };
  if (name != "MODE")
    return nullptr;
  return [=](Wave &wave) {
    const uint32_t written = (wave.read(operand) & mask) << first;
    // The mode has more bits, among them one that stops f16 results at the largest number.
    constexpr uint32_t modelled = 0x3FF;
    if (written & ~modelled)
      return wave.fail(FaultKind::UnsupportedInstruction,
                       "the emulator lacks that bit of the mode");
    wave.mode = ((wave.mode & ~(mask << first)) | written) & 0xFF;
  };
}

/// From s_set_gpr_idx_on, m0 has the index, and from bit 12 the operands that it is added to.
Action bindIndexMode(Statement &statement) {
  if (statement.name == "s_set_gpr_idx_off")
    return [](Wave &wave) { wave.indexesVectors = false; };
  if (statement.name != "s_set_gpr_idx_on")
    return nullptr;
  statement.take("gpr_idx");
  return [index = statement.operands[0], operands = bitsOf(statement.word, 8, 4)](Wave &wave) {
    wave.s[sgpr::m0] = (wave.read(index) & 0xFF) | operands << 12;
    wave.indexesVectors = true;
  };
}

} // namespace

Action bindControl(Statement &statement, const Kernel & /*kernel*/) {
  if (changesNothing(statement.name)) {
    statement.modifiers.clear();
    return [](Wave &) {};
  }
  if (maintainsCache(statement.name))
    return [](Wave &wave) {
      std::atomic_thread_fence(std::memory_order_seq_cst);
      wave.issue(VectorLoads);
    };
  if (!statement.name.starts_with("s_"))
    return nullptr;
  if (statement.name == "s_endpgm")
    return [](Wave &wave) { wave.state = State::Ended; };
  for (const auto bind : {bindWait, bindBranch, bindBarrier, bindMessage, bindTrap,
                          bindHardwareRegister, bindIndexMode})
    if (Action action = bind(statement))
      return action;
  return nullptr;
}

} // namespace bcresolve::emulator
