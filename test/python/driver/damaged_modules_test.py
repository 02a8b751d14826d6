"""A module with a flipped bit can crash or hang LLVM, but not the host."""

import collections
import contextlib
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bcresolve
from kernels import EXHAUSTIVE
from parts import INPUTS, program, run

pytestmark = pytest.mark.usefixtures("rocm")


def test_each_gives_a_result_or_an_error():
    originals = []
    for name in ("exp.ll", "wave-sum.ll", "constructor.ll"):
        run(program("llvm-as-22"), INPUTS / name, "-o", "k.bc")
        originals.append(Path("k.bc").read_bytes())
    resolver = bcresolve.Resolver(timeout=20, quick=True)
    expected = resolver.compile(originals[0], "gfx90a").data
    operations = [
        lambda module: resolver.compile(module, "gfx90a"),
        lambda module: resolver.link(module, "gfx90a"),
        lambda module: resolver.link(module, text=True),
        lambda module: resolver.link(originals[0], "gfx90a", libraries=module),
        lambda module: resolver.resolve("gfx90a", module=module),
    ]

    def outcome(seed):
        generator = random.Random(seed)
        module = bytearray(generator.choice(originals))
        module[generator.randrange(len(module))] ^= 1 << generator.randrange(8)
        with contextlib.suppress(bcresolve.Error):
            resolver.inspect(module, "gfx90a")
        try:
            generator.choice(operations)(module)
        except bcresolve.Error as error:
            return error.code.name if error.fix else "no advice"
        return "a result"

    count = 10000 if EXHAUSTIVE else 300
    with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
        warnings.simplefilter("ignore")
        outcomes = collections.Counter(pool.map(outcome, range(count)))
    print(outcomes)
    assert "no advice" not in outcomes
    assert count / 10 < outcomes["a result"] < count * 9 / 10
    assert resolver.compile(originals[0], "gfx90a").data == expected
