# shellcheck shell=bash disable=SC2154 # The caller sets `work`.
# What the checks of JAX and TensorFlow share. Both run on real HIP, the mock driver and the emulator.

build=$(readlink -f "${BCRESOLVE_BUILD_DIR:-build}")

# stand_in SONAME PATTERN FILE...: a library that Debian 12 lacks, and that the test does not use. It
# has each function of that pattern that the files name, and none of them does anything.
stand_in() {
  mkdir -p "$work/stand-ins"
  { LC_ALL=C grep -aohP "\b($2)\w+" "${@:3}" || true; } | sort -u |
    sed 's/.*/int &(void) { return 0; }/' |
    cc -shared -fPIC -x c - "-Wl,-soname,$1" -o "$work/stand-ins/$1"
}

# on_mock CHIP LIBRARY-FOLDER COMMAND...: with no network, since both frameworks look for a cloud.
on_mock() {
  unshare --net env -i HOME="$work" PATH=/usr/bin:/bin:/usr/lib/llvm-22/bin TF_CPP_MIN_LOG_LEVEL=1 NO_GCE_CHECK=true \
    TPU_SKIP_MDS_QUERY=1 LD_LIBRARY_PATH="$work/stand-ins:$2" MOCK_GPU="$1" \
    LD_PRELOAD="$build/test/mock-driver/libmock-driver.so" "${@:3}"
}

# check_cure CHIP LIBRARY-FOLDER SYMPTOM COMMAND...: it fails alone, and works under the shim.
check_cure() {
  if on_mock "$1" "$2" "${@:4}" >"$work/alone.log" 2>&1; then
    fail "it works without the shim, so this shows nothing"
  fi
  grep -m1 -o "$3.*" "$work/alone.log" || fail "it fails for another reason; see $work/alone.log"
  on_mock "$1" "$2" "$build/bin/bcresolve" run -- "${@:4}"
}
