#!/usr/bin/env python3
"""Compare prange with the serial compiler on random programs. docs/testing.md describes it."""

from __future__ import annotations

import argparse
import math
import os
import shlex
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from generator import generate
from program import Kernel
from shrink import shrink
from toolchain import HERE, Failure, InvalidProgram, OutOfTime, Toolchain
from trial import EVENTS, reproducer, try_kernels

VERDICTS = ("parallel", "fused", "serial", "error")
LOOPS_PER_KERNEL = 2.0  # a little under the mean
KERNELS_PER_PROGRAM = 25
PROGRESS_SECONDS = 15


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--loops", type=int, default=200, help="about how many loops to try")
    add("--seed", type=int, default=0, help="of the first kernel; the others follow it")
    add("--prange", type=os.path.abspath, default=HERE.parents[1] / "build/bin/prange", help="the compiler under test")
    add("--backend", default="openmp", choices=["openmp", "cudasim", "cuda"], help="prange's back end")
    add("--cc", default="gcc", help="the C compiler")
    add("--flags", default="-O0", help="for the C compiler, as in --flags=-O3")
    add("--options", default="", help="for prange, as in --options=--fp=strict")
    add("--threads", default="2,7", help="each program runs once with each of these counts")
    add("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 16), help="programs to try at once")
    add("--seconds", type=float, default=math.inf, help="stop after this long, and sum up what was tried")
    add("--patience", type=float, default=180, help="seconds after which one build or run counts as hanging")
    add("--min-parallel", type=float, default=0.5, help="fail unless this share of the loops runs in parallel")
    add("--failures", type=Path, help="a folder for each failing kernel, cut down")
    return parser.parse_args()


def try_batch(kernels: list[Kernel], tools: Toolchain, failures: Path | None) -> Counter[str]:
    """Tries the kernels as one program. After a failure, the suspects and the others are tried apart."""
    names = f"seeds {kernels[0].seed} to {kernels[-1].seed}"
    try:
        return try_kernels(kernels, tools)
    except OutOfTime:
        return Counter(untried=len(kernels))
    except InvalidProgram as fault:
        failure = Failure("fails without prange", str(fault))
    except Failure as raised:
        failure = raised
    suspects = [kernel for kernel in kernels if kernel.seed in failure.seeds]
    if not suspects and len(kernels) > 1:
        halves = kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]
        counts = sum((try_batch(half, tools, failures) for half in halves), Counter[str]())
        if not counts["failures"]:
            print(f"{names}, {'not narrowed down' if counts['untried'] else 'only together'}: {failure}", flush=True)
            counts["failures"] += 1
        return counts
    for kernel in suspects or kernels:
        print(f"seed {kernel.seed}: {failure}", flush=True)
        if failures:
            failures.mkdir(parents=True, exist_ok=True)
            (failures / f"{kernel.seed}.c").write_text(reproducer(*shrink(kernel, failure, tools), tools))
    others = [kernel for kernel in kernels if suspects and kernel not in suspects]
    return Counter(failures=len(kernels) - len(others)) + (try_batch(others, tools, failures) if others else Counter())


def try_seeds(seeds: range, tools: Toolchain, failures: Path | None) -> Counter[str]:
    if time.monotonic() > tools.deadline:
        return Counter(untried=len(seeds))
    return try_batch([generate(seed) for seed in seeds], tools, failures)


def loop_count(counts: Counter[str]) -> int:
    return sum(counts[verdict] for verdict in VERDICTS)


def try_all(seeds: range, tools: Toolchain, jobs: int, failures: Path | None) -> Counter[str]:
    """Prints the progress to standard error, so that a run which is killed still leaves its counts."""
    batches = [seeds[at : at + KERNELS_PER_PROGRAM] for at in range(0, len(seeds), KERNELS_PER_PROGRAM)]
    counts: Counter[str] = Counter()
    start = shown = time.monotonic()
    with ProcessPoolExecutor(jobs) as pool:
        futures = {pool.submit(try_seeds, batch, tools, failures): batch for batch in batches}
        for done, future in enumerate(as_completed(futures), 1):
            if fault := future.exception():
                print(f"seeds from {futures[future].start}: the tester failed: {fault!r}", flush=True)
            counts += Counter(failures=1) if fault else future.result()
            if time.monotonic() > shown + PROGRESS_SECONDS:
                shown = time.monotonic()
                state = f"{done} of {len(batches)} programs, {loop_count(counts)} loops, {counts['failures']} failed"
                print(f"after {shown - start:.0f} s: {state}", file=sys.stderr, flush=True)
    return counts


def main() -> int:
    args = parse_arguments()
    seeds = range(args.seed, args.seed + max(1, round(args.loops / LOOPS_PER_KERNEL)))
    prange = [str(args.prange), f"--backend={args.backend}", *shlex.split(args.options)]
    with tempfile.TemporaryDirectory(prefix="prange-harness-") as objects:
        flags, threads = shlex.split(args.flags), args.threads.split(",")
        tools = Toolchain(prange, args.cc, flags, threads, Path(objects), args.patience, math.inf)
        tools.build_harness()
        counts = try_all(seeds, replace(tools, deadline=time.monotonic() + args.seconds), args.jobs, args.failures)

    total = loop_count(counts)
    print(f"{total} loops:", ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS))
    print(*(f"  {event}: {counts[event]}" for event in EVENTS), sep="\n")
    if counts["untried"]:
        print(f"time was up with {counts['untried']} of {len(seeds)} kernels not tried")
    is_too_timid = counts["ran in parallel"] < args.min_parallel * max(total, 1)
    if is_too_timid:
        print(f"fewer than {args.min_parallel:.0%} of the loops ran in parallel")
    lacks_gpu = args.backend != "openmp" and not counts["ran on the GPU"]
    if lacks_gpu:
        print("no loop ran on the GPU")
    print(f"{counts['failures']} failures")
    return 1 if counts["failures"] or is_too_timid or lacks_gpu else 0


if __name__ == "__main__":
    sys.exit(main())
