"""source_benchmark.py BUILD [smoke]: from source to a code object. test/README.md explains."""

import functools
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import compilers
from compile_benchmark import INPUTS, take_turns

PEERS = {"hip": ("hipRTC", compilers.hiprtc), "opencl": ("comgr", compilers.comgr_source)}


def race(places, label, name, count, is_warm=True):
    language = "hip" if name.endswith(".hip") else "opencl"
    peer, start = PEERS[language]
    contestants = {
        peer: functools.partial(start, places),
        "Python": functools.partial(compilers.wheel_source, places, language),
    }
    # With no cache, the same text is a new kernel each time.
    sources = [(INPUTS / name).read_bytes()]
    if is_warm:
        runs = [take_turns(contestants, sources, sources * count, 1)]
    else:
        runs = [take_turns(contestants, [], sources, 1) for _ in range(1 + count // 4)]
    theirs, ours = (sum(run[each][0] for run in runs) / len(runs) for each in contestants)
    print(
        f"| {label} | {peer} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.3g}\u00d7 |", flush=True
    )


def main():
    multiprocessing.set_start_method("fork")
    count = 1 if sys.argv[2:] == ["smoke"] else 20
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        # The peers go through files.
        os.environ["TMPDIR"] = scratch
        places = compilers.Places(Path(sys.argv[1]).resolve(), Path(scratch))
        print("| Work | Peer | Its time, ms | Ours, ms | Ratio |\n|---|---|--:|--:|--:|")
        race(places, "`gelu.cl`", "gelu.cl", count)
        race(places, "`gelu.hip`, the first kernel of a process", "gelu.hip", count, is_warm=False)
        if count > 1:
            race(places, "`gelu.hip`", "gelu.hip", count)
            race(places, "`attention.hip`", "attention.hip", count)


if __name__ == "__main__":
    main()
