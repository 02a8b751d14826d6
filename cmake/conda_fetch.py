"""conda_fetch.py FOLDER NAME...: puts each of conda-forge's packages below in FOLDER/NAME.

It uses py-rattler, conda's client library, from a temporary virtual environment if need be.
"""

from __future__ import annotations

import asyncio
import hashlib
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

RATTLER = "py-rattler==0.30.0"
CHANNEL = "conda-forge"
# The file and the SHA-256 of each. What is used of them suits any host, so one platform serves all.
PINNED = {
    "rocm-device-libs-6.4.3": (
        "rocm-device-libs-6.4.3-hc43e286_0.conda",
        "40ffc06c3bd954d703d98287ef7c9d412684b5cbf6466d012accbed6d9cff1af",
    ),
    "rocm-device-libs-2.7.0": (
        "rocm-device-libs-2.7.0-he1b5a44_2.tar.bz2",
        "7253f5ac11beaba1944af334c6286303789a800a65da7a1e3239720e8ace69c6",
    ),
    "hip-header-6.3.3": (
        "hip-runtime-amd-6.3.3-hecca717_2.conda",
        "2260ad5df9703f57b4391cd1189a203113e5804d77849dff1969a42769d89ee9",
    ),
}
# Installed with what they depend on.
SOLVED = {"hip-runtime-amd-6.3.3": "hip-runtime-amd ==6.3.3"}


async def unpack_pinned(name: str, staged: Path) -> None:
    from rattler import Channel, Client, package_streaming

    file_name, pinned = PINNED[name]
    archive = staged.with_name(file_name)
    url = f"{Channel(CHANNEL).base_url}linux-64/{archive.name}"
    await package_streaming.download_to_path(Client.default_client(), url, archive)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    if digest != pinned:
        raise ValueError(f"its SHA-256 is {digest}, and should be {pinned}")
    package_streaming.extract(archive, staged)


async def install_solved(name: str, staged: Path, final: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve([CHANNEL], [SOLVED[name]], virtual_packages=VirtualPackage.detect())
    await install(
        records,
        staged,
        cache_dir=staged.with_name("cache"),
        alternative_target_prefix=final,
        show_progress=False,
    )


def fetch(name: str, folder: Path) -> None:
    """A folder that exists is whole: it is filled under another name."""
    with tempfile.TemporaryDirectory(prefix=".fetching-", dir=folder) as scratch:
        staged, final = Path(scratch, name), folder / name
        asyncio.run(
            unpack_pinned(name, staged) if name in PINNED else install_solved(name, staged, final)
        )
        staged.rename(final)


def run_with_rattler(folder: Path) -> int:
    with tempfile.TemporaryDirectory(prefix=".fetching-", dir=folder) as venv:
        python = [f"{venv}/bin/python", "-I"]
        pip = ["-m", "pip", "--quiet", "--disable-pip-version-check", "--retries=2"]
        if subprocess.call([sys.executable, "-I", "-m", "venv", venv]) != 0:
            sys.exit("cannot make a virtual environment (on Debian, install python3-venv)")
        if subprocess.call([*python, *pip, "install", "--no-compile", RATTLER]) != 0:
            sys.exit(f"cannot install {RATTLER} from PyPI; it needs Python 3.10 or later")
        return subprocess.call([*python, *sys.argv])


def main() -> None:
    if len(sys.argv) < 3 or not set(sys.argv[2:]) <= {*PINNED, *SOLVED}:
        sys.exit(f"{__doc__}\nNAME is one of {', '.join([*PINNED, *SOLVED])}.")
    folder = Path(sys.argv[1]).resolve()
    missing = [name for name in sys.argv[2:] if not (folder / name).exists()]
    folder.mkdir(parents=True, exist_ok=True)
    if missing and not importlib.util.find_spec("rattler"):
        sys.exit(run_with_rattler(folder))
    for name in missing:
        try:
            fetch(name, folder)
        # py-rattler's errors have no other base in common.
        except Exception as error:
            sys.exit(f"cannot fetch {name} from {CHANNEL}: {error}")


if __name__ == "__main__":
    main()
