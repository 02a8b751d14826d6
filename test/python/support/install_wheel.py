"""install_wheel.py BUILD WHEEL-DIR SITE: packs BUILD's binaries as pyproject.toml says."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments]
    subprocess.run([*command, "--no-deps", "--no-index"], check=True)


build, wheel_dir, site = map(Path, sys.argv[1:])
for stale in (wheel_dir, site):
    shutil.rmtree(stale, ignore_errors=True)
pip(
    "wheel",
    HERE.parents[2],
    "--no-build-isolation",
    f"--wheel-dir={wheel_dir}",
    f"--config-settings=cmake.source-dir={HERE / 'prebuilt'}",
    f"--config-settings=cmake.define.FINISHED_BUILD={build}",
)
pip("install", f"--target={site}", *wheel_dir.glob("*.whl"))
