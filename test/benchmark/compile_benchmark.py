"""compile_benchmark.py BUILD [smoke]: from bitcode to a code object. test/README.md explains."""

import functools
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import compilers

INPUTS = Path(__file__).resolve().parents[1] / "inputs"
OURS = {"C API": compilers.c_api, "Python": compilers.wheel}
RIVALS = {
    "comgr 6.3.3": compilers.comgr,
    "clang 22": compilers.clang,
    "Best recipe": compilers.recipe,
}


def workers():
    return [
        word
        for task in Path("/proc/self/task").glob("*/children")
        for word in task.read_text().split()
    ]


def clocks():
    """Elapsed time, and the CPU time of this process and of its children, living or ended."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    living = sum(int(Path(f"/proc/{each}/schedstat").read_text().split()[0]) for each in workers())
    return time.perf_counter(), time.process_time() + ended.ru_utime + ended.ru_stime + living / 1e9


def serve(connection, start):
    """Replies to each batch with the times that it took. The first also pays for start()."""
    compile_one = None
    while batch := connection.recv():
        before = clocks()
        compile_one = compile_one or start()
        assert all(compile_one(bitcode).startswith(b"\x7fELF") for bitcode in batch)
        connection.send([after - earlier for earlier, after in zip(before, clocks())])


def take_turns(contestants, warm_up, kernels, batch_size):
    """Each has a new process. They take turns at each batch, so that all meet the same noise."""
    connections, processes = {}, []
    for name, start in contestants.items():
        connections[name], theirs = multiprocessing.Pipe()
        processes.append(multiprocessing.Process(target=serve, args=(theirs, start), daemon=True))
        processes[-1].start()
        theirs.close()
    totals = {name: [0, 0] for name in contestants}
    # A rival has no cache to fill.
    for name, connection in connections.items() if warm_up else ():
        connection.send(warm_up if name in OURS else warm_up[:1])
        connection.recv()
    # An idle worker may have been ended meanwhile.
    for connection in connections.values() if warm_up else ():
        connection.send(warm_up[:1])
        connection.recv()
    for first in range(0, len(kernels), batch_size):
        for name, connection in connections.items():
            connection.send(kernels[first : first + batch_size])
            totals[name] = [sum(pair) for pair in zip(totals[name], connection.recv())]
    for connection, process in zip(connections.values(), processes):
        connection.send(None)
        process.join()
    return {name: [1000 * each / len(kernels) for each in total] for name, total in totals.items()}


def print_row(work, name, times, comgr):
    cells = (f"{ours:.3g} ({theirs / ours:.3g}\u00d7)" for ours, theirs in zip(times, comgr))
    print(f"| {work} | {name} | {' | '.join(cells)} |", flush=True)


def compare(places, stream, many_functions):
    """A work's first kernels are compiled beforehand, and do not count."""
    half = len(stream) // 2
    works = [
        ("The stream at -O3, cold", {}, False, [], stream, 4),
        ("The stream with --quick, empty cache", {"quick": True}, True, [], stream, 10),
        ("New kernels with --quick", {"quick": True}, True, stream[:half], stream[half:], 10),
        (
            "many-functions.ll with --quick",
            {"quick": True},
            False,
            many_functions[:1],
            many_functions,
            2,
        ),
        ("A kernel in the cache", {}, True, stream[:half], stream[:half], 20),
    ]
    print("| Work | Compiler | elapsed, ms | CPU, ms |\n|---|---|--:|--:|")
    for index, (work, options, caches, warm_up, kernels, batch_size) in enumerate(works):
        rivals = RIVALS if index == 0 else {"comgr 6.3.3": compilers.comgr}
        contestants = {name: functools.partial(start, places) for name, start in rivals.items()}
        for name, start in OURS.items():
            cache = places.scratch / f"cache {index} {name}" if caches else None
            contestants[name] = functools.partial(start, places, cache_dir=cache, **options)
        results = take_turns(contestants, warm_up, kernels, batch_size)
        for name, times in results.items():
            print_row(work, name, times, results["comgr 6.3.3"])
            work = ""


def measure_threads(places, stream):
    compile_one = compilers.wheel(places)
    elapsed = {1: 0, 2: 0}
    for threads in (2, 1, 2, 1, 2):
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(compile_one, stream[:4]))
            start = time.perf_counter()
            list(pool.map(compile_one, stream[: len(stream) // 3]))
            elapsed[threads] += (time.perf_counter() - start) / (threads + 1)
    print(f"\nTwo threads compile {elapsed[1] / elapsed[2]:.2f} times as fast as one.")


def measure_memory(places, stream, count):
    compile_one = compilers.wheel(places, quick=True)
    peak, seen = 0, set()
    for index in range(count):
        compile_one(stream[index % len(stream)])
        if index % 50 == 0 or index == count - 1:
            seen.update(workers())
            pages = (
                Path(f"/proc/{each}/statm").read_text().split()[1] for each in ("self", *workers())
            )
            peak = max(peak, sum(map(int, pages)) * os.sysconf("SC_PAGE_SIZE"))
    print(
        f"Over {count} compiles, Python and its worker held at most {peak / 1e6:.0f} MB together;"
    )
    print(f"the worker was replaced {len(seen) - 1} times.")


def measure_interrupts(places, delays):
    compile_one = compilers.wheel(places)
    slow_module = "declare double @__ocml_tgamma_f64(double)\n" + "".join(
        f"define amdgpu_kernel void @k{index}(ptr addrspace(1) %out, double %x) {{\n"
        f"%z = fadd double %x, {index}.0\n%y = call double @__ocml_tgamma_f64(double %z)\n"
        "store double %y, ptr addrspace(1) %out\nret void }\n"
        for index in range(400)
    )
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sent, stopped = [], []

    def interrupt():
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    for delay in delays:
        try:
            threading.Timer(delay, interrupt).start()
            compile_one(slow_module.encode())
        except KeyboardInterrupt:
            stopped.append(time.perf_counter())
    waits = [end - start for start, end in zip(sent, stopped, strict=True)]
    print(f"Ctrl-C stopped {len(waits)} long compiles, each within {1000 * max(waits):.0f} ms.")


def assemble(path):
    """By an LLVM that comgr can read, and by opt, which fills in the data layout."""
    return subprocess.run(["opt-19", path, "-o", "-"], capture_output=True, check=True).stdout


def in_new_process(function, *arguments):
    process = multiprocessing.Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


def main():
    multiprocessing.set_start_method("fork")
    is_smoke = sys.argv[2:] == ["smoke"]
    count = 4 if is_smoke else 200
    places = compilers.Places(Path(sys.argv[1]).resolve(), Path(tempfile.mkdtemp(dir="/dev/shm")))
    # comgr goes through files.
    os.environ["TMPDIR"] = str(places.scratch)
    try:
        in_new_process(lambda: places.recipe_library().write_stream(bytes(places.scratch), count))
        stream = [assemble(places.scratch / f"{index}.ll") for index in range(count)]
        assert len(set(stream)) == count
        compare(places, stream, [assemble(INPUTS / "many-functions.ll")] * (1 + count // 20))
        in_new_process(measure_threads, places, stream)
        delays = [0.005 * 1.3**index for index in range(2 if is_smoke else 20)]
        in_new_process(measure_interrupts, places, delays)
        in_new_process(measure_memory, places, stream, 4 if is_smoke else 10000)
    finally:
        shutil.rmtree(places.scratch)


if __name__ == "__main__":
    main()
