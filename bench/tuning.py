#!/usr/bin/env python3
"""Time prange with --tune against prange without it, call by call in one process."""

from __future__ import annotations

import argparse
import fcntl
import math
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from harness import check, spec
from harness.build import compile_one, shared
from harness.trial import CupyDevice, ResidentTrial, Trial, c_function
from harness.worker import timed

HERE = Path(__file__).resolve().parent
FILTER_BANKS = [(256, 8, 64, 9), (512, 4, 32, 13), (1024, 8, 16, 5), (2048, 4, 4, 8)]
LONGEST_DUEL = 26  # calls; by then every loop has reported
MOST_CALLS = 1000
PROGRESS = re.compile(
    r"^prange: tuning \[(\d+)/(\d+)\] (\S+) (.*?)(?: values=(\S+))?(?: speedup=.*)?$", re.M
)


@dataclass(frozen=True)
class Race:
    title: str
    workload: str
    size: dict[str, int]
    objects: Path
    backend: str
    seconds: float
    lock: Path


@dataclass(frozen=True)
class Result:
    untuned: float
    tuned: float
    searching: float
    first_call: float  # what a warm cache adds to it
    flops: int
    variants: str
    complaint: str | None


def build(args: argparse.Namespace, names: list[str]) -> int:
    prange = os.path.abspath(shutil.which(args.prange) or args.prange)
    compiler = ["gcc", "-O3", f"-march={args.march}", *shared("kernel.c")]
    jobs = [
        (
            HERE / name / "kernel.c",
            [[prange, f"--backend={args.backend}", *options, *compiler]],
            args.out / name / f"{args.backend}-{kind}.so",
        )
        for name in names
        for kind, options in (("untuned", []), ("tuned", ["--tune"]))
    ]
    with ThreadPoolExecutor(args.jobs) as pool:
        errors = [r["error"] for r in pool.map(lambda job: compile_one(*job), jobs) if r["error"]]
    print(*errors, f"built {len(jobs) - len(errors)} of {len(jobs)}", sep="\n")
    return 1 if errors else 0


@contextmanager
def locked(path: Path, how: int) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, how)
        yield


def search(trial: Trial, log: Path) -> str:
    """Calls until every loop has finished its search, and returns what they chose."""
    for calls in range(MOST_CALLS):
        timed(trial)
        latest = {(line[2], line[4]): line for line in PROGRESS.findall(log.read_text())}
        if calls >= LONGEST_DUEL and all(done == total for done, total, *_ in latest.values()):
            break
    return "; ".join(dict.fromkeys(line[3] for line in latest.values()))


def run_race(race: Race) -> Result:
    """Needs its own process. Each copy of a shared object starts afresh, as a new run would."""
    workload = spec.load(HERE / race.workload)
    arguments = workload.arguments(np.random.default_rng(0), **race.size)
    on_gpu = race.backend == "cuda"
    trial = (
        ResidentTrial(workload, print, arguments, CupyDevice())
        if on_gpu
        else Trial(workload, print, arguments)
    )
    work = Path(tempfile.mkdtemp(dir=race.lock.parent))

    def load(kind: str, copy: str) -> Trial:
        shutil.copy(race.objects / f"{race.backend}-{kind}.so", work / copy)
        trial.function = c_function(work / copy, race.workload, workload)
        return trial

    def code_entries() -> int:
        return sum(b"\ncode " in entry.read_bytes()[:64] for entry in work.glob("cache/*"))

    log = work / "log"
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
    os.environ.update(PRANGE_CACHE_DIR=str(work / "cache"), PRANGE_TUNE="ahead")
    with locked(race.lock, fcntl.LOCK_SH):
        started = time.perf_counter()
        variants = search(load("tuned", "searching.so"), log)
        searching = time.perf_counter() - started
    compiled = code_entries()

    del os.environ["PRANGE_TUNE"]
    with locked(race.lock, fcntl.LOCK_EX):
        first_untuned, untuned = timed(load("untuned", "untuned.so")), trial.function
        for name, array in trial.answer().items():
            np.save(work / f"{name}.npy", array)
        first_tuned, tuned = timed(load("tuned", "tuned.so")), trial.function
        complaint = check.verdict(trial.answer(), work, workload.tolerances)
        times: tuple[list[float], list[float]] = ([], [])
        deadline = time.perf_counter() + race.seconds
        while len(times[0]) < 8 or time.perf_counter() < deadline:
            for side in (0, 1, 1, 0):
                trial.function = (untuned, tuned)[side]
                times[side].append(timed(trial))
    if code_entries() != compiled:
        complaint = "compiled with a warm cache"
    before, after = map(statistics.median, times)
    flops = workload.cost(**race.size).flops
    added = (first_tuned - after) - (first_untuned - before)
    return Result(before, after, searching, added, flops, variants, complaint)


def sizes(name: str, size: str) -> dict[str, dict[str, int]]:
    if size != "filters":
        return {name: spec.load(HERE / name).sizes[size]}
    keys = ("height", "width", "depth", "filters", "size")
    return {
        f"{side}x{side}x{depth}/{filters}x{taps}x{taps}x{depth}": dict(
            zip(keys, (side, side, depth, filters, taps), strict=True)
        )
        for side, depth, filters, taps in FILTER_BANKS
    }


def run(args: argparse.Namespace, names: list[str]) -> int:
    print(
        "| workload | untuned ms | tuned ms | speed-up | GFLOP/s "
        "| search s | warm cache ms | variant |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    results = []
    jobs = args.jobs if args.backend == "cuda" else 1  # on the CPU they would disturb each other
    with (
        tempfile.TemporaryDirectory() as work,
        ProcessPoolExecutor(jobs, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        races = [
            Race(title, name, size, args.out / name, args.backend, args.seconds, Path(work, "lock"))
            for name in names
            for title, size in sizes(name, args.size).items()
        ]
        for race, result in zip(races, pool.map(run_race, races), strict=True):
            results.append(result)
            print(
                f"| {race.title} | {1e3 * result.untuned:.3f} | {1e3 * result.tuned:.3f} "
                f"| {result.untuned / result.tuned:.2f} | {result.flops / result.tuned / 1e9:.0f} "
                f"| {result.searching:.1f} | {1e3 * result.first_call:.1f} "
                f"| {'WRONG: ' + result.complaint if result.complaint else result.variants} |",
                flush=True,
            )
    speedups = [result.untuned / result.tuned for result in results]
    mean = math.exp(statistics.mean(map(math.log, speedups)))
    print(f"\nspeed-up: geometric mean {mean:.2f}, least {min(speedups):.2f}")
    return 1 if any(result.complaint for result in results) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("--backend", default="openmp", choices=["openmp", "cuda"])
    parser.add_argument(
        "--size",
        default="filters",
        choices=["filters", "tiny", "small", "large"],
        help="four filter banks, or every workload at that size",
    )
    parser.add_argument("--only", help="workloads, with commas between them")
    parser.add_argument(
        "--out", default=HERE / "build" / "tuning", type=lambda p: Path(p).resolve()
    )
    parser.add_argument("--prange", default="prange")
    parser.add_argument("--march", default="x86-64-v3")
    parser.add_argument("--seconds", default=0.5, type=float, help="of timing, for each workload")
    parser.add_argument(
        "--jobs",
        default=1,
        type=int,
        help="builds, or searches on a GPU, at once",
    )
    args = parser.parse_args()
    names = sorted(path.parent.name for path in HERE.glob("*/workload.py"))
    if args.size == "filters":
        names = ["filterbank"]
    elif args.only:
        names = args.only.split(",")
    return (build if args.action == "build" else run)(args, names)


if __name__ == "__main__":
    sys.exit(main())
