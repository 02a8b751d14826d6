"""Builds each program with clang alone, and from clang's bitcode with bcresolve, and compares.

test/README.md has the method.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from builds import BuildError, Clang, Program, compile_with_us, read_programs
from code_facts import CodeFacts, Kernel, read_facts
from known_differences import KNOWN_DIFFERENCES

LEVELS = (0, 3)
FORMS = {"unlinked": ["-nogpulib"], "linked": []}
# The release whose back end bcresolve has, so that the cost of the code can be compared.
OUR_LLVM = 22
LAUNCH_FIELDS = (
    "device_enqueue_symbol",
    "kind",
    "max_flat_workgroup_size",
    "reqd_workgroup_size",
    "wavefront_size",
)
COST_FIELDS = ("vgpr_count", "sgpr_count", "private_segment_fixed_size", "group_segment_fixed_size")
SKIPPED = 77


@dataclass(frozen=True)
class Outcome:
    clang: int
    case: str
    """Such as "heap clang-19 O3 linked"."""
    differences: list[str] | None
    """None if clang itself does not compile it."""


def compare_kernels(ours: Kernel, theirs: Kernel, needed: Kernel, with_cost: bool) -> list[str]:
    """`needed` is clang's at -O3: at -O0 it declares hidden arguments that nothing uses."""
    found = []
    for index, (mine, judge) in enumerate(
        zip_longest(ours.arguments, theirs.arguments, fillvalue={})
    ):
        if keys := sorted({key for key, _ in mine.items() ^ judge.items()}):
            found.append(f"argument {index} differs in {', '.join(keys)}")
    for kind, offset in ours.hidden_arguments.items():
        if theirs.hidden_arguments.get(kind) != offset:
            found.append(f"adds {kind}")
    found += [f"lacks {k}" for k in needed.hidden_arguments if k not in ours.hidden_arguments]
    for field in LAUNCH_FIELDS:
        if ours.fields.get(field) != theirs.fields.get(field):
            found.append(f"{field} {ours.fields.get(field)}, not {theirs.fields.get(field)}")
    for field in COST_FIELDS if with_cost else ():
        if int(ours.fields[field]) > int(theirs.fields[field]):
            found.append(f"{field} {ours.fields[field]}, not {theirs.fields[field]}")
    return found


def compare(ours: CodeFacts, theirs: CodeFacts, optimised: CodeFacts, with_cost: bool) -> list[str]:
    found = [f"does not export {name}" for name in sorted(theirs.exports - ours.exports)]
    found += [f"also exports {name}" for name in sorted(ours.exports - theirs.exports)]
    if ours.printf_formats != theirs.printf_formats:
        found.append(f"printf formats {ours.printf_formats}, not {theirs.printf_formats}")
    for name, kernel in theirs.kernels.items():
        if name not in ours.kernels:
            found.append(f"no metadata for {name}")
            continue
        needed = optimised.kernels.get(name, kernel)
        found += compare_kernels(ours.kernels[name], kernel, needed, with_cost)
    return found


def examine(bcresolve: Path, program: Program, clang: Clang, root: Path) -> list[Outcome]:
    folder = root / f"{program.name}-{clang.major}"
    folder.mkdir(exist_ok=True)
    judges = {}
    for level in LEVELS:
        try:
            judges[level] = read_facts(clang.build(program, level, folder / f"O{level}.hsaco"))
        except BuildError as error:
            (folder / f"O{level}.log").write_text(str(error))

    def differences(level: int, form: str) -> list[str] | None:
        if level not in judges:
            return None
        module = folder / f"O{level}-{form}.bc"
        clang.build(program, level, module, "-c", "-emit-llvm", *FORMS[form])
        try:
            ours = read_facts(compile_with_us(bcresolve, program, module, level, clang.libraries))
        except BuildError as error:
            return [f"refused: {error}"]
        return compare(ours, judges[level], judges[max(judges)], clang.major == OUR_LLVM)

    name = f"{program.name} clang-{clang.major}"
    return [
        Outcome(clang.major, f"{name} O{level} {form}", differences(level, form))
        for level in LEVELS
        for form in FORMS
    ]


def report(outcomes: list[Outcome], is_whole: bool) -> int:
    """Prints the table, and gives the number of faults."""
    faults = []
    counts: Counter[tuple[int, str]] = Counter()
    seen: Counter[str] = Counter()
    for outcome in outcomes:
        found = ["clang fails"] if outcome.differences is None else outcome.differences
        verdict = "fails" if outcome.differences is None else "known" if found else "same"
        names = set()
        for difference in found:
            known = [k.name for k in KNOWN_DIFFERENCES if k.covers(outcome.case, difference)]
            names.update(known[:1])
            if not known:
                verdict = "fault"
                faults.append(f"{outcome.case}: {difference}")
        seen.update(names)
        counts[outcome.clang, verdict] += 1
    if is_whole:
        faults += [f"'{k.name}' no longer occurs" for k in KNOWN_DIFFERENCES if not seen[k.name]]

    print("| clang | Builds | clang itself fails | The same | A known difference | Faults |")
    print("|---|--:|--:|--:|--:|--:|")
    for major in sorted({outcome.clang for outcome in outcomes}):
        row = [counts[major, verdict] for verdict in ("fails", "same", "known", "fault")]
        print(f"| {major} | {sum(row)} | {' | '.join(map(str, row))} |")
    for name, count in seen.items():
        print(f"known, in {count} builds: {name}")
    for fault in faults:
        print(f"FAULT: {fault}")
    return len(faults)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bcresolve", type=Path)
    parser.add_argument("old_libraries", type=Path, help="ROCm 5.2's, for clang 15")
    parser.add_argument("new_libraries", type=Path, help="ROCm 6.4's, for clang 19 and 22")
    parser.add_argument("--only", nargs="+", metavar="PROGRAM")
    parser.add_argument("--sample", type=int, help="draw this many pairs of a program and a clang")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the files there")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    libraries = {15: options.old_libraries, 19: options.new_libraries, 22: options.new_libraries}
    missing = [f"clang-{major}" for major in libraries if not shutil.which(f"clang-{major}")]
    missing += [str(p) for p in (*libraries.values(), Path("/usr/include/hip")) if not p.exists()]
    if missing:
        print(f"missing: {', '.join(missing)} (run tools/quickstart test)")
        return 1 if os.environ.get("CI") == "true" else SKIPPED

    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        clangs = [Clang(major, path, folder) for major, path in libraries.items()]
        programs = [p for p in read_programs() if not options.only or p.name in options.only]
        jobs = [(program, clang) for program in programs for clang in clangs]
        if options.sample:
            jobs = random.Random(options.seed).sample(jobs, options.sample)
        with ThreadPoolExecutor(1 if options.sample else os.cpu_count()) as pool:
            results = pool.map(lambda job: examine(options.bcresolve, *job, folder), jobs)
            outcomes = [outcome for result in results for outcome in result]
    faults = report(outcomes, is_whole=not options.only and not options.sample)
    return 0 if outcomes and faults == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
