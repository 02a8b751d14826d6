// From each chip's name for an operation to the table's.
#include "emulator/instructions/lane_operations.h"

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;
using Renaming = std::pair<llvm::StringLiteral, llvm::StringLiteral>;

constexpr Renaming gfx8Names[] = {
    {"v_add_u32", "v_add_co_u32"},       {"v_sub_u32", "v_sub_co_u32"},
    {"v_subrev_u32", "v_subrev_co_u32"}, {"v_addc_u32", "v_add_co_ci_u32"},
    {"v_subb_u32", "v_sub_co_ci_u32"},   {"v_subbrev_u32", "v_subrev_co_ci_u32"},
};

/// Parts of names, which are replaced in this order.
constexpr Renaming olderParts[] = {
    {"v_addc_co_", "v_add_co_ci_"},
    {"v_subb_co_", "v_sub_co_ci_"},
    {"v_subbrev_co_", "v_subrev_co_ci_"},
    {"_nc_", "_"},
    {"v_mad_co_", "v_mad_"},
    {"_legacy_f16", "_f16"},
    {"_legacy_u16", "_u16"},
    {"_legacy_i16", "_i16"},
    {"_legacy_f32", "_dx9_zero_f32"},
    {"v_fmac_", "v_fma_"},
    {"v_fmaak_", "v_fma_"},
    {"v_fmamk_", "v_fma_"},
    {"v_mac_", "v_mad_"},
    {"v_madak_", "v_mad_"},
    {"v_madmk_", "v_mad_"},
    {"v_dot2c_", "v_dot2_"},
    {"v_dot2acc_", "v_dot2_"},
    {"v_dot4c_", "v_dot4_"},
    {"v_dot8c_", "v_dot8_"},
    {"v_ffbh_u32", "v_clz_i32_u32"},
    {"v_ffbl_b32", "v_ctz_i32_b32"},
    {"v_ffbh_i32", "v_cls_i32"},
    {"v_cvt_flr_", "v_cvt_floor_"},
    {"v_cvt_rpi_", "v_cvt_nearest_"},
    {"v_cvt_pkrtz_", "v_cvt_pk_rtz_"},
    {"v_cvt_pknorm_", "v_cvt_pk_norm_"},
    {"v_rcp_iflag_", "v_rcp_"},
    {"v_cmpx_", "v_cmp_"},
    {"_tru_", "_t_"},
    {"v_accvgpr_read_", "v_mov_"},
    {"v_accvgpr_write_", "v_mov_"},
    {"v_accvgpr_mov_", "v_mov_"},
    {"v_movrels_", "v_mov_"},
    {"v_movreld_", "v_mov_"},
    {"v_movrelsd_", "v_mov_"},
    {"v_cvt_hi_f32_f16", "v_cvt_f32_f16"},
};

const LaneTable &laneTable() {
  static const LaneTable &table = *[] {
    auto *made = new LaneTable;
    for (const auto add : {addIntegerOperations, addFloatOperations, addDivisionSteps,
                           addConversions, addComparisons})
      add(*made);
    return made;
  }();
  return table;
}

} // namespace

unsigned sizeInBits(Type type) {
  switch (type) {
  case Type::Int16:
  case Type::Float16:
  case Type::Bfloat16:
    return 16;
  case Type::Unsigned64:
  case Type::Signed64:
  case Type::Float64:
    return 64;
  default:
    return 32;
  }
}

const LaneOperation *findLaneOperation(StringRef given, bool clamps, const Kernel &kernel) {
  std::string name = given.str();
  for (const auto &[old, current] : gfx8Names)
    if (kernel.chip.generation == 8 && name == old)
      name = current.str();
  for (const auto &[old, current] : olderParts)
    if (const size_t at = name.find(old); at != std::string::npos)
      name.replace(at, old.size(), current);
  const LaneTable &table = laneTable();
  // Outside IEEE mode, min and max are what gfx12 calls min_num and max_num.
  if (const size_t type = name.rfind("_f"); !kernel.isIeee && type != std::string::npos)
    if (const LaneOperation *plain = table.find(std::string(name).insert(type, "_num")))
      return plain;
  if (const LaneOperation *own =
          kernel.chip.isCdna3 && !kernel.chip.isCdna4 ? table.find(name + " gfx942") : nullptr)
    return own;
  const LaneOperation *operation = table.find(name);
  const bool isFloat =
      operation && operation->result >= Type::Float16 && operation->result <= Type::Float64;
  return clamps && !isFloat && !(operation && operation->result == Type::None)
             ? table.find(name + " clamp")
             : operation;
}

} // namespace bcresolve::emulator
