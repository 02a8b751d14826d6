"""Workers that stay: their lives, their signals, and that no job affects the next."""

import gc
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bcresolve
from kernels import EXHAUSTIVE, children, kernel_calling, slow_module
from parts import BIN_DIR, BUILD, INPUTS

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")
UNDEFINED = kernel_calling("absent")
BAD_ASSEMBLY = 'define amdgpu_kernel void @k() {\ncall void asm sideeffect "v_no", ""()\nret void }'


@pytest.fixture(autouse=True)
def _no_earlier_workers():
    gc.collect()
    assert not children()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ")[-1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_worker_stays_is_replaced_if_llvm_gives_up_and_ends_with_its_resolver():
    resolver = bcresolve.Resolver()
    # A worker must outlive the thread that started it.
    with ThreadPoolExecutor(1) as pool:
        expected = pool.submit(resolver.compile, KERNEL, "gfx90a").result().data
    [first] = children()
    resolver.compile(KERNEL, "gfx1100")
    assert children() == {first}
    for faulty, left in ((UNDEFINED, {first}), (BAD_ASSEMBLY, set())):
        with pytest.raises(bcresolve.Error):
            resolver.compile(faulty, "gfx90a")
        assert children() == left
        assert resolver.compile(KERNEL, "gfx90a").data == expected

    os.kill(*children(), signal.SIGKILL)
    assert resolver.compile(KERNEL, "gfx90a").data == expected
    # As at a limit on CPU time, which counts the earlier jobs too.
    [worker] = children()
    threading.Timer(0.1, os.kill, (worker, signal.SIGXCPU)).start()
    assert resolver.compile(INPUTS / "many-functions.ll", "gfx90a").kernels
    del resolver
    gc.collect()
    assert not children()


@pytest.mark.skipif(not EXHAUSTIVE, reason="takes a minute")
def test_an_idle_worker_ends_after_a_minute():
    resolver = bcresolve.Resolver()
    resolver.compile(KERNEL, "gfx90a")
    time.sleep(50)
    assert children()
    wait_until(lambda: not children() and len(os.listdir("/proc/self/task")) == 1)


def test_a_worker_that_has_grown_is_replaced():
    resolver = bcresolve.Resolver()
    resolver.compile(KERNEL, "gfx90a")
    before = children()
    # Each distinct list of features makes LLVM keep another description of the processor.
    for index in range(800):
        features = "+cumode," * index + "+cumode"
        resolver.compile(
            kernel_calling("llvm.fabs.f32", extra=f'"target-features"="{features}"'), "gfx90a"
        )
        if children() != before:
            return
    pytest.fail("the worker was never replaced")


def test_threads_get_a_worker_each_up_to_the_number_of_cores():
    cores = len(os.sched_getaffinity(0))
    resolver = bcresolve.Resolver()
    with ThreadPoolExecutor(2 * cores + 1) as pool:
        targets = ["gfx90a", "gfx90a,gfx1100"] * (2 * cores)
        outputs = list(pool.map(lambda target: resolver.compile(KERNEL, target).data, targets))
    assert len(set(outputs)) == 2
    assert min(cores, 2) <= len(children()) <= cores


def test_a_forked_child_has_workers_of_its_own():
    resolver = bcresolve.Resolver()
    expected = resolver.compile(KERNEL, "gfx90a").data
    workers = children()
    if (child := os.fork()) == 0:
        status = 1
        try:
            inherited = [
                os.readlink(link) for link in Path("/proc/self/fd").iterdir() if link.exists()
            ]
            assert not [name for name in inherited if name.startswith("socket:")]
            assert resolver.compile(KERNEL, "gfx90a").data == expected
            assert children()
            del resolver
            status = 0
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert resolver.compile(KERNEL, "gfx90a").data == expected
    assert children() == workers or not any(map(is_running, workers))


def test_an_idle_worker_ends_with_its_host_though_a_forked_child_lives_on():
    script = f"""
import bcresolve, os, signal, sys
resolver = bcresolve.Resolver()
resolver.compile({KERNEL!r}, "gfx90a")
print(open(f"/proc/self/task/{{os.getpid()}}/children").read(), flush=True)
os.kill(os.getpid(), signal.SIGKILL) if os.fork() else sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as host:
        worker = int(host.stdout.readline())
        wait_until(lambda: not is_running(worker))


def test_a_compile_under_nohup_survives_a_hang_up():
    words = ["compile", INPUTS / "many-functions.ll", "-t", "gfx90a", "-o", "k.co"]
    command = ["nohup", BUILD / BIN_DIR / "bcresolve", *words]
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL) as host:
        wait_until(Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text)
        while host.poll() is None:
            os.killpg(host.pid, signal.SIGHUP)
            time.sleep(0.01)
    assert host.returncode == 0


def test_ctrl_c_stops_the_worker_and_a_handled_signal_does_not():
    resolver = bcresolve.Resolver()

    def interrupt():
        for process in (*wait_until(children), os.getpid()):
            os.kill(process, signal.SIGINT)

    def compile_and_interrupt(module):
        thread = threading.Thread(target=interrupt)
        thread.start()
        try:
            return resolver.compile(module, "gfx90a")
        finally:
            thread.join()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        used = os.times().children_user
        with pytest.raises(KeyboardInterrupt):
            compile_and_interrupt(slow_module())
        assert not children()
        # The whole module takes ten times as much.
        assert os.times().children_user - used < 2
        signal.signal(signal.SIGINT, lambda *_: None)
        assert compile_and_interrupt(INPUTS / "many-functions.ll").kernels
    finally:
        signal.signal(signal.SIGINT, before)


def mixed_jobs():
    modules = [
        KERNEL,
        kernel_calling("__ocml_tan_f64", "double", name="other"),
        kernel_calling("__ocml_erf_f32", extra='"amdgpu-ieee"="false"'),
        kernel_calling("__ocml_log_f32", extra='"unsafe-fp-math"="true" "no-nans-fp-math"="true"'),
        'module asm ".set answer, 42"\n' + KERNEL,
        BAD_ASSEMBLY.replace("v_no", "s_nop ${:uid}"),
        *(INPUTS / name for name in ("wave-sum.ll", "code-object-4.ll", "printf-plain.ll")),
        *(INPUTS / name for name in ("constructor.ll", "hidden-global.ll", "four-functions.ll")),
        [kernel_calling("f"), "define float @f(float %x) noinline {\nret float %x }"],
        UNDEFINED,
        BAD_ASSEMBLY,
    ]
    targets = ["gfx90a", "gfx90a:xnack+", "gfx906", "gfx1030", "gfx1100", "gfx1201"]
    ways = [{}, {"quick": True}, {"opt_level": 0}, {"text": True}]
    return [(module, target, way) for module in modules for target in targets for way in ways]


@pytest.mark.filterwarnings("ignore::bcresolve.BcresolveWarning")
def test_mixed_jobs_give_the_bytes_of_a_fresh_worker():
    def outcome(resolver, module, target, way):
        try:
            return resolver.compile(module, target, **way).data
        except bcresolve.Error as error:
            return error.code

    generator = random.Random(1)
    # A sample keeps to two targets, so that the worker's passes are still used again.
    jobs = [job for job in mixed_jobs() if EXHAUSTIVE or job[1] in ("gfx90a", "gfx1100")]
    jobs = generator.sample(jobs, 250 if EXHAUSTIVE else 50)
    expected = [outcome(bcresolve.Resolver(), *job) for job in jobs]
    assert 0 < sum(isinstance(each, bcresolve.ErrorCode) for each in expected) < len(jobs) / 4
    order = list(range(len(jobs))) * 4
    generator.shuffle(order)
    resolver = bcresolve.Resolver()
    assert [
        jobs[index] for index in order if outcome(resolver, *jobs[index]) != expected[index]
    ] == []
