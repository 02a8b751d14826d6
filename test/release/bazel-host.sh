# shellcheck shell=bash
# A host for Bazel to build, in $work/host: the example back end, with Debian's LLVM 22 standing in
# for @llvm-project. So this is not a build of XLA, nor of LLVM.
# shellcheck source=test/release/common.sh
source "$(dirname "$0")/common.sh"
install_packages llvm-{15,22} lld-22 rocm-device-libs

# forward_native_rules LANGUAGE RULE...: stands in for a repository that Bazel would download. All
# that it needs of it is built into it.
forward_native_rules() {
  mkdir -p "$work/rules_$1/$1"
  touch "$work/rules_$1"/{WORKSPACE,"$1/BUILD"}
  for rule in "${@:2}"; do
    printf 'def %s(**arguments):\n    native.%s(**arguments)\n' "$rule" "$rule"
  done >"$work/rules_$1/$1/defs.bzl"
}
forward_native_rules cc cc_{binary,import,library,proto_library,test,toolchain,toolchain_suite}

# Under the names that LLVM's own Bazel build uses.
mkdir -p "$work/llvm-project/llvm/include" "$work/host"
touch "$work/llvm-project/WORKSPACE"
ln -sfn /usr/lib/llvm-22/include/llvm{,-c} "$work/llvm-project/llvm/include"
cat >"$work/llvm-project/llvm/BUILD" <<'END'
[cc_library(
    name = name,
    hdrs = glob(["include/**"]),
    includes = ["include"],
    linkopts = ["-L/usr/lib/llvm-22/lib", "-lLLVM"],
    visibility = ["//visibility:public"],
) for name in [
    "Analysis", "BitReader", "BitstreamReader", "BitstreamWriter", "Core", "Demangle", "Linker",
    "Support", "TargetParser", "TransformUtils", "config",
]]
END

cd "$work/host" || exit
ln -sf "$checkout/docs/examples/jit/amdgpu_backend.cpp" .
cat >BUILD <<'END'
cc_binary(
    name = "example-jit",
    srcs = ["amdgpu_backend.cpp"],
    local_defines = ['LLD=\\"/usr/bin/ld.lld-22\\"'],
    deps = ["@bcresolve//:llvm"],
)
END

# build_example BAZEL [OPTION...]
build_example() {
  unshare --net "$1" --batch --output_user_root="$work/output" build //:example-jit \
    --cxxopt=-std=c++17 --jobs="$(nproc)" --show_progress_rate_limit=30 "${@:2}"
}

run_example() {
  local libraries
  libraries=$(dirname "$(dpkg --listfiles rocm-device-libs | grep /ocml.bc)")
  llvm-link-15 /dev/null --override="$libraries"/{ockl,ocml}.bc -o device_lib
  rm -f fusion.hsaco
  bazel-bin/example-jit gfx90a fusion.hsaco "$checkout/test/inputs/xla-shape.ll" device_lib
  llvm-nm-22 fusion.hsaco | grep ' fusion.kd$'
}
