#include "target/feature_names.h"

#include <algorithm>
#include <string_view>

namespace bcresolve {
namespace {

// What `llc -mtriple=amdgcn -mattr=help` lists, sorted, each under the first of these releases that
// has it. Only the back end has this table, and linking must not need a back end.
// clang-format off
constexpr std::string_view namesBy15[] = {
    "16-bit-insts", "DumpCode", "a16", "add-no-carry-insts", "aperture-regs",
    "architected-flat-scratch", "atomic-fadd-no-rtn-insts", "atomic-fadd-rtn-insts",
    "atomic-pk-fadd-no-rtn-insts", "auto-waitcnt-before-barrier", "ci-insts", "cumode", "dl-insts",
    "dot1-insts", "dot2-insts", "dot3-insts", "dot4-insts", "dot5-insts", "dot6-insts",
    "dot7-insts", "dot8-insts", "dpp", "dpp-64bit", "dpp8", "ds-src2-insts", "dumpcode",
    "enable-ds128", "enable-flat-scratch", "enable-prt-strict-null", "extended-image-insts",
    "fast-denormal-f32", "fast-fmaf", "flat-address-space", "flat-for-global", "flat-global-insts",
    "flat-inst-offsets", "flat-scratch-insts", "flat-segment-offset-bug", "fma-mix-insts", "fmaf",
    "fp64", "fp8-insts", "full-rate-64-ops", "g16", "gcn3-encoding", "get-wave-id-inst", "gfx10",
    "gfx10-3-insts", "gfx10-insts", "gfx10_a-encoding", "gfx10_b-encoding", "gfx11", "gfx11-insts",
    "gfx7-gfx8-gfx9-insts", "gfx8-insts", "gfx9", "gfx9-insts", "gfx90a-insts", "gfx940-insts",
    "half-rate-64-ops", "image-gather4-d16-bug", "image-insts", "image-store-d16-bug",
    "inst-fwd-prefetch-bug", "int-clamp-insts", "inv-2pi-inline-imm", "lds-branch-vmem-war-hazard",
    "lds-misaligned-bug", "ldsbankcount16", "ldsbankcount32", "load-store-opt",
    "localmemorysize32768", "localmemorysize65536", "mad-mac-f32-insts", "mad-mix-insts",
    "mai-insts", "max-private-element-size-16", "max-private-element-size-4",
    "max-private-element-size-8", "mfma-inline-literal-bug", "mimg-r128", "movrel",
    "negative-scratch-offset-bug", "negative-unaligned-scratch-offset-bug", "no-data-dep-hazard",
    "no-sdst-cmpx", "nsa-clause-bug", "nsa-encoding", "nsa-max-size-13", "nsa-max-size-5",
    "nsa-to-vmem-bug", "offset-3f-bug", "packed-fp32-ops", "packed-tid", "pk-fmac-f16-inst",
    "promote-alloca", "r128-a16", "s-memrealtime", "s-memtime-inst", "scalar-atomics",
    "scalar-flat-scratch-insts", "scalar-stores", "sdwa", "sdwa-mav", "sdwa-omod",
    "sdwa-out-mods-vopc", "sdwa-scalar", "sdwa-sdst", "sea-islands", "sgpr-init-bug",
    "shader-cycles-register", "si-scheduler", "smem-to-vector-write-hazard", "southern-islands",
    "sramecc", "sramecc-support", "tgsplit", "trap-handler", "trig-reduced-range", "true16",
    "unaligned-access-mode", "unaligned-buffer-access", "unaligned-ds-access",
    "unaligned-scratch-access", "unpacked-d16-vmem", "unsafe-ds-offset-folding",
    "user-sgpr-init16-bug", "vcmpx-exec-war-hazard", "vcmpx-permlane-hazard", "vgpr-index-mode",
    "vmem-to-scalar-write-hazard", "volcanic-islands", "vop3-literal", "vop3p", "vopd", "vscnt",
    "wavefrontsize16", "wavefrontsize32", "wavefrontsize64", "xnack", "xnack-support",
};
constexpr std::string_view namesBy19[] = {
    "agent-scope-fine-grained-remote-memory-atomics", "allocate1_5xvgprs", "architected-sgprs",
    "atomic-buffer-global-pk-add-f16-insts", "atomic-buffer-global-pk-add-f16-no-rtn-insts",
    "atomic-buffer-pk-add-bf16-inst", "atomic-csub-no-rtn-insts", "atomic-ds-pk-add-16-insts",
    "atomic-flat-pk-add-16-insts", "atomic-fmin-fmax-flat-f32", "atomic-fmin-fmax-flat-f64",
    "atomic-fmin-fmax-global-f32", "atomic-fmin-fmax-global-f64", "atomic-global-pk-add-bf16-inst",
    "back-off-barrier", "default-component-broadcast", "default-component-zero", "dot10-insts",
    "dot11-insts", "dot9-insts", "dpp-src1-sgpr", "flat-atomic-fadd-f32-inst",
    "flat-buffer-global-fadd-f64-inst", "fmacf64-inst", "force-store-sc0-sc1",
    "fp8-conversion-insts", "gds", "gfx12", "gfx12-insts", "gws", "kernarg-preload",
    "mad-intra-fwd-bug", "max-hard-clause-length-32", "max-hard-clause-length-63",
    "memory-atomic-fadd-f32-denormal-support", "msaa-load-dst-sel-bug", "partial-nsa-encoding",
    "precise-memory", "priv-enabled-trap2-nop-bug", "pseudo-scalar-trans", "real-true16",
    "required-export-priority", "requires-cov6", "restricted-soffset", "salu-float",
    "scalar-dwordx3-loads", "shader-cycles-hi-lo-registers", "valu-trans-use-hazard",
    "vgpr-singleuse-hint", "vmem-write-vgpr-in-order",
};
constexpr std::string_view namesBy22[] = {
    "1024-addressable-vgprs", "45-bit-num-records-buffer-resource", "64-bit-literals",
    "add-min-max-insts", "add-sub-u64-insts", "addressablelocalmemorysize163840",
    "addressablelocalmemorysize32768", "addressablelocalmemorysize327680",
    "addressablelocalmemorysize65536", "ashr-pk-insts", "assembler-permissive-wavesize",
    "bf16-cvt-insts", "bf16-pk-insts", "bf16-trans-insts", "bf8-cvt-scale-insts", "bitop3-insts",
    "block-vgpr-csr", "bvh-dual-bvh-8-insts", "clusters", "cube-insts", "cvt-fp8-vop1-bug",
    "cvt-norm-insts", "cvt-pk-f16-f32-inst", "cvt-pknorm-vop2-insts", "cvt-pknorm-vop3-insts",
    "d16-write-vgpr32", "dot12-insts", "dot13-insts", "emulated-system-scope-atomics",
    "f16bf16-to-fp6bf6-cvt-scale-insts", "f32-to-f16bf16-cvt-sr-insts", "flat-gvs-mode",
    "fma-mix-bf16-insts", "fp4-cvt-scale-insts", "fp6bf6-cvt-scale-insts", "fp8-cvt-scale-insts",
    "fp8e5m3-insts", "gfx1250-insts", "gfx950-insts", "globally-addressable-scratch",
    "ieee-minimum-maximum-insts", "lds-barrier-arrive-atomic", "lerp-inst", "lshl-add-u64-inst",
    "mad-u32-inst", "mcast-load-insts", "min3-max3-pkf16", "minimum3-maximum3-f16",
    "minimum3-maximum3-f32", "minimum3-maximum3-pkf16", "permlane16-swap", "permlane32-swap",
    "pk-add-min-max-insts", "point-sample-accel", "prng-inst", "qsad-insts",
    "relaxed-buffer-oob-mode", "s-wakeup-barrier-inst", "sad-insts", "safe-cu-prefetch",
    "safe-smem-prefetch", "setprio-inc-wg-inst", "setreg-vgpr-msb-fixup", "tanh-insts",
    "tensor-cvt-lut-insts", "transpose-load-f4f6-insts", "vgpr-align2", "vmem-pref-insts",
    "vmem-to-lds-load-insts", "wait-xcnt", "waits-before-system-scope-stores", "xf32-insts",
};
constexpr std::string_view namesBy23[] = {
    "1536-physical-vgprs", "asynccnt", "dpp-row-bcast", "dpp-wavefront-shifts",
    "dx10-clamp-and-ieee-mode", "flat-offset-bits-12", "flat-offset-bits-24", "flat-signed-offset",
    "formatted-mubuf-insts", "gfx11-7-insts", "gfx1251-gemm-insts", "gfx125x-lowest-rate-wmma",
    "gfx13", "gfx13-insts", "instcachelinesize128", "instcachelinesize64", "mad-nc-64-32-insts",
    "min-max-i64-insts", "mqsad-insts", "mqsad-pk-insts", "msad-insts", "mtbuf-insts",
    "no-f16-pseudo-scalar-trans-inline-constants", "packed-fp64-ops", "packed-u64-ops",
    "permlane16-insts", "requires-initial-unclause-vmem", "s-barrier-leave-imm", "s-wakeup-imm",
    "salu-minimum-maximum-insts", "smem-prefetch-insts", "swmmac-gfx1200-insts",
    "swmmac-gfx1250-insts", "tgsplit-support", "trans-coexecution-hazard", "use-add-pc64-inst",
    "v-mov-b64-inst", "v-mul-u64-inst", "vop3px2-increments-va-vdst-twice", "wmma-128b-insts",
    "wmma-256b-insts", "wmma-coexecution-hazards", "xnack-on-off-modes",
};
// clang-format on

struct Release {
  unsigned major;
  ArrayRef<std::string_view> names;
};

const Release releases[] = {{15, namesBy15}, {19, namesBy19}, {22, namesBy22}, {23, namesBy23}};

bool lists(const Release &release, StringRef feature) {
  return std::binary_search(release.names.begin(), release.names.end(), std::string_view(feature));
}

} // namespace

bool surelyKnowsFeature(unsigned major, StringRef feature) {
  return std::any_of(std::begin(releases), std::end(releases), [&](const Release &release) {
    return release.major <= major && lists(release, feature);
  });
}

bool surelyLacksFeature(unsigned major, StringRef feature) {
  for (const Release &release : releases)
    if (release.major >= major)
      return !surelyKnowsFeature(release.major, feature);
  return false;
}

std::vector<StringRef> meantFeatures(StringRef list) {
  std::vector<StringRef> features = splitAt(list, ',');
  // Zig names every feature, and turns off each that the processor's own list lacks. For these that
  // is no choice: LLVM's default is "either", or on. Only such a list has "xnack-support".
  const bool namesAll = list.contains("xnack-support");
  llvm::erase_if(features, [&](StringRef feature) {
    // ROCm 2's denormal features became attributes; today's back end warns of each.
    return feature.empty() || endsWith(feature, "-denormals") ||
           (namesAll &&
            isOneOf(feature,
                    {"-xnack", "-sramecc", "-wavefrontsize32", "-wavefrontsize64", "-cumode",
                     "-tgsplit", "-precise-memory", "-promote-alloca", "-load-store-opt",
                     "-enable-ds128", "-flat-for-global", "-unaligned-access-mode", "-trap-handler",
                     "-enable-prt-strict-null"}));
  });
  return features;
}

std::optional<std::string> suggestFeature(StringRef feature) {
  const std::string lowered = feature.lower();
  std::vector<StringRef> names;
  for (const Release &release : releases) {
    if (lists(release, lowered))
      return lowered == feature ? std::nullopt : std::optional(lowered);
    names.insert(names.end(), release.names.begin(), release.names.end());
  }
  return closestSpelling(lowered, names);
}

} // namespace bcresolve
