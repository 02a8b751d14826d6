"""corpus_benchmark.py BUILD [smoke]: real front ends' modules. test/README.md explains."""

import functools
import gc
import json
import multiprocessing
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import compilers
import shapes
from compile_benchmark import clocks, in_new_process, take_turns, workers
from older_ir import older_bitcode

ROUNDS = 1 if sys.argv[2:] == ["smoke"] else 3


def edited(text, number):
    """The middle kernel gets one more instruction."""
    ends = [
        each.end() for each in re.finditer(r"(?ms)^define[^\n]* amdgpu_kernel .*?^  (?=ret )", text)
    ]
    at = ends[len(ends) // 2]
    return f"{text[:at]}call void @llvm.amdgcn.s.sleep(i32 {number})\n{text[at:]}"


def shown(number):
    return f"{number:.3g}" if number < 100 else f"{number:.0f}"


def race(places, label, warm_up, modules, **options):
    """Gives comgr's elapsed time and our CPU time for one module, in ms."""
    contestants = {
        "comgr": functools.partial(compilers.comgr, places),
        "Python": functools.partial(compilers.wheel, places, **options),
    }
    results = take_turns(contestants, warm_up, modules, 1)
    (theirs, their_cpu), (ours, our_cpu) = results["comgr"], results["Python"]
    cells = [shown(theirs), shown(ours)]
    cells += [shown(theirs / ours) + "\u00d7", shown(their_cpu / our_cpu) + "\u00d7"]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)
    return theirs, our_cpu


def project(places, label, bitcode, comgr, our_cpu, cores=8):
    """Times each part as it ends on one worker, and deals the times out in that order."""
    library = compilers.import_wheel(places)
    resolver = library.Resolver(device_lib_path=places.libraries, jobs=1, timing=True)
    resolver.compile(bitcode, places.target)
    steps = json.loads(resolver.compile(bitcode, places.target).plan.report.json)["timing"]
    serial = sum(
        each["seconds"] for each in steps if each["step"] in ("read", "link", "split", "join")
    )
    ends = compilers.part_times(places, bitcode)
    loads = [0] * cores
    for start, end in zip(ends, ends[1:]):
        loads[loads.index(min(loads))] += end - start
    # The machine's speed drifts, so this gives only the share of the work that ran beside comgr.
    total = our_cpu * (serial + max(loads)) / (serial + sum(loads))
    cells = f"{comgr:.0f} | {total:.0f} | {comgr / total:.3g}\u00d7 |"
    print(f"| {label}, projected to {cores} cores | {cells} |", flush=True)


def race_model(places, label, path):
    places, text = replace(places, target=path.suffixes[-2][1:]), path.read_text()
    bitcode, cache = older_bitcode(text), places.scratch / path.stem
    times = race(places, label, [], [bitcode] * ROUNDS)
    in_new_process(project, places, "The same", bitcode, *times)
    edits = [older_bitcode(edited(text, number)) for number in range(ROUNDS)]
    race(places, "The same, one kernel edited", [bitcode], edits, cache_dir=cache)
    size = f"{len(bitcode) / 1e6:.2f} MB"
    race(places, f"The same, in the cache ({size})", [bitcode], [bitcode] * ROUNDS, cache_dir=cache)


def race_kernels(places, label, paths, target):
    modules = [each for path in paths if (each := older_bitcode(path.read_text()))]
    label = f"{label}, each of {len(modules)} kernels"
    race(replace(places, target=target), label, modules[:1], modules * ROUNDS)


def measure_tvm(places):
    """Only the build of the kernels: TVM's scheduling before it is the same for both."""
    compilers.import_wheel(places)
    sys.path.insert(0, str(Path(__file__).parents[1] / "corpus/programs"))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    import tvm
    from tvm_models import model

    import bcresolve.tvm

    stock, seconds = tvm.get_global_func("target.build.rocm"), {}
    adapter = bcresolve.tvm.install("gfx942", device_lib_path=places.libraries)
    ours = tvm.get_global_func("target.build.rocm")
    files = [str(path) for path in adapter.plan.paths if path.stem not in ("hip", "ockl")]
    callbacks = {
        "tvm_callback_rocm_bitcode_path": lambda: files,
        "tvm_callback_rocm_link": bytearray,
    }

    def build_both(module, target):
        for name, build in (("ours", ours), ("stock", stock)):
            start = time.perf_counter()
            built = [build(module, target) for _ in range(ROUNDS)]
            seconds[name] = (time.perf_counter() - start) / ROUNDS
            for key, callback in callbacks.items():
                tvm.register_global_func(key, callback, override=True)
        return built[0]

    tvm.register_global_func("target.build.rocm", build_both, override=True)
    tvm.compile(model("gpt-f16"), adapter.target)
    times = (f"{1000 * seconds[name]:.0f} ms" for name in ("ours", "stock"))
    print(
        "TVM's GPT takes {} through the adapter, and {} in TVM's own build,".format(*times), end=""
    )
    print(f" without its link: {seconds['stock'] / seconds['ours']:.3g}\u00d7.")


def measure_memory(places, paths):
    peak = 0
    for path in paths:
        compile_one = compilers.wheel(replace(places, target=path.suffixes[-2][1:]))
        compile_one(path)
        for worker in workers():
            status = Path(f"/proc/{worker}/status").read_text()
            peak = max(peak, int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
    print(f"\nNo worker held more than {peak * 1024 / 1e6:.0f} MB.")


def measure_import(places):
    def least(statement):
        script = (
            f"import time\nt = time.perf_counter()\n{statement}\nprint(time.perf_counter() - t)"
        )
        variables = {"PYTHONPATH": str(places.build / "test/python/site")}
        command = [sys.executable, "-c", script]
        return 1000 * min(float(subprocess.check_output(command, env=variables)) for _ in range(9))

    bare, used = least("import bcresolve"), least("from bcresolve import Resolver")
    print(
        f"`import bcresolve` takes {bare:.0f} ms, and {used:.0f} ms with the first use of a name."
    )


def cost_of(places, module):
    """CPU seconds, and the most that a worker held."""
    compile_one = compilers.wheel(places)
    before = clocks()[1]
    compile_one(module)
    del compile_one
    gc.collect()
    return clocks()[1] - before, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def measure_growth(places, sizes):
    print("\n| Shape | Size | CPU, ms | At ten times the size | Memory |\n|---|--:|--:|--:|--:|")
    for shape, size in sizes.items():
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            small, large = (
                pool.apply(cost_of, (places, shape(each))) for each in (size, 10 * size)
            )
        ratios = (f"{more / less:.3g}\u00d7" for less, more in zip(small, large))
        print(
            f"| {shape.__doc__} | {size} | {1000 * small[0]:.0f} | {' | '.join(ratios)} |",
            flush=True,
        )


def main():
    multiprocessing.set_start_method("fork")
    places = compilers.Places(Path(sys.argv[1]).resolve(), Path(tempfile.mkdtemp(dir="/dev/shm")))
    # comgr goes through files.
    os.environ["TMPDIR"] = str(places.scratch)
    corpus, is_smoke = places.build / "test/corpus/modules", ROUNDS == 1
    models = {
        "TVM's GPT": corpus / "tvm/gpt-f16.gfx942.ll",
        "TVM's ResNet-18": corpus / "tvm/resnet18.gfx90a.ll",
        "XLA's training step": corpus / "xla/train-step.gfx942.ll",
    }
    triton = sorted(corpus.glob("triton/*.gfx942.ll"))
    tinygrad = sorted(corpus.glob("tinygrad/*.ll"))[::5]
    sizes = {shapes.kernels: 60, shapes.inputs: 60, shapes.calls: 40, shapes.divisions: 800}
    sizes |= {shapes.scattered_divisions: 800, shapes.conditions: 500}
    try:
        print("| Work | comgr, ms | Ours, ms | Ratio | By CPU time |\n|---|--:|--:|--:|--:|")
        if is_smoke:
            two_kernels = places.scratch / "two.gfx90a.ll"
            two_kernels.write_text(shapes.kernels(2))
            models, triton, tinygrad = {"Two kernels": two_kernels}, [], []
            sizes = dict.fromkeys(sizes, 1)
        for label, path in models.items():
            race_model(places, label, path)
        for each in (
            () if is_smoke else [("Triton", triton, "gfx942"), ("tinygrad", tinygrad, "gfx1100")]
        ):
            race_kernels(places, *each)
        in_new_process(measure_memory, places, [*models.values(), *triton, *tinygrad])
        measure_import(places)
        if not is_smoke:
            in_new_process(measure_tvm, places)
        measure_growth(places, sizes)
    finally:
        shutil.rmtree(places.scratch)


if __name__ == "__main__":
    main()
