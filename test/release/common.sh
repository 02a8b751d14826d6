# shellcheck shell=bash
# What the checks of tools/dev/check-release share. Each has a folder of its own, $work.

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
cd "$checkout" || exit
source tools/dev/install-packages.sh
work=$(readlink -m "${BCRESOLVE_RELEASE_DIR:-build-release}/${0##*/}")
mkdir -p "$work"

fail() {
  echo "error: $*" >&2
  exit 1
}

# bootstrap SUITE ROOT [DEBOOTSTRAP-OPTION...]: a minimal Debian, unless it is there already.
bootstrap() {
  [[ -f $2/bootstrapped ]] && return
  install_packages debootstrap
  rm -rf "$2"
  unshare --mount debootstrap --variant=minbase "${@:3}" "$1" "$2" >"$2.log"
  touch "$2/bootstrapped"
}

# inside ROOT COMMAND...: with none of this machine's variables. The mounts are the
# command's own, and end with it.
inside() {
  mkdir -p "$1"/{proc,dev,sys}
  # shellcheck disable=SC2016
  unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" &&
    mount -t sysfs -o ro sysfs "$0/sys" &&
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
      /usr/sbin/chroot "$0" "$@"' "$@"
}
