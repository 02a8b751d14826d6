# shellcheck shell=bash

# install_conda_toolchain PREFIX: installs, from conda-forge, all that a build needs. The sysroot
# decides the oldest glibc that the binaries run on.
install_conda_toolchain() {
  local packages=(llvmdev=22.1.0 lld=22.1.0 clangdev=22.1.0 gxx_impl_linux-64=14
    sysroot_linux-64=2.28 cmake ninja cli11 fmt zlib zstd-static python=3.12 pip)
  [[ -f $1/installed && $(<"$1/installed") == "${packages[*]}" ]] && return
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
    "${packages[@]}"
  echo "${packages[*]}" >"$1/installed"
}

# build_with_conda_toolchain PREFIX BUILD: builds the current folder's project in BUILD. The binaries
# need only glibc, and so nothing in PREFIX.
build_with_conda_toolchain() {
  local prefix=$1 build=$2
  local flags="--sysroot='$prefix/x86_64-conda-linux-gnu/sysroot'"
  flags+=" -ffunction-sections -fdata-sections"
  # clang's own settings there would make each binary look in PREFIX at run time.
  local link_flags="--no-default-config -L'$prefix/lib'"
  "$prefix/bin/cmake" -S . -B "$build" -G Ninja --log-level=WARNING \
    -DCMAKE_MAKE_PROGRAM="$prefix/bin/ninja" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER="$prefix/bin/clang-22" -DCMAKE_CXX_COMPILER="$prefix/bin/clang++-22" \
    -DCMAKE_{C,CXX}_FLAGS="$flags" -DCMAKE_LINKER_TYPE=LLD -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS="$link_flags" \
    -DLLVM_DIR="$prefix/lib/cmake/llvm" -DBCRESOLVE_PORTABLE=ON -DBUILD_TESTING=OFF
  "$prefix/bin/cmake" --build "$build" --parallel "$(nproc)"
}
