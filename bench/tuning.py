#!/usr/bin/env python3
"""Time prange with --tune against prange without it, call by call in one process.

Each workload has a process. Those prepare and compile side by side, and take turns at being timed.
"""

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
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from harness import check, spec
from harness.build import compile_one, shared
from harness.trial import CupyDevice, ResidentTrial, Trial, c_function
from harness.worker import timed

HERE = Path(__file__).resolve().parent
FILTER_BANKS = [(256, 8, 64, 9), (512, 4, 32, 13), (1024, 8, 16, 5), (2048, 4, 4, 8)]
LONGEST_DUEL = 26  # calls; by then every loop has reported
MOST_CALLS = 1000
FRESH_STARTS = 3
SLOWER = 0.97  # a speed-up that may be below this earns a workload more time
PROGRESS = re.compile(
    r"^prange: tuning \[(\d+)/(\d+)\] (\S+) (.*?)(?: values=(\S+))?(?: speedup=.*)?$", re.M
)


@dataclass(frozen=True)
class Race:
    workload: str
    size: dict[str, int]
    objects: Path
    backend: str
    is_resident: bool
    seconds: float
    lock: Path


@dataclass(frozen=True)
class Timing:
    untuned: float
    tuned: float
    speedups: list[float]  # sorted; one for each round of neighbouring calls

    @property
    def speedup(self) -> float:
        return statistics.median(self.speedups)

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true median with about 95% confidence, however the noise is distributed."""
        count = len(self.speedups)
        outside = max(0, int(count / 2 - math.sqrt(count)))
        return self.speedups[outside], self.speedups[-1 - outside]


@dataclass(frozen=True)
class Result:
    timing: Timing
    searching: float
    first_call: float  # what a warm cache adds to it
    flops: int
    variants: str
    complaint: str | None


def workloads(sizes: list[str], only: str | None) -> list[str]:
    names = only.split(",") if only else [path.parent.name for path in HERE.glob("*/workload.py")]
    return sorted({n for size in sizes for n in (["filterbank"] if size == "filters" else names)})


def build(args: argparse.Namespace) -> int:
    prange = os.path.abspath(shutil.which(args.prange) or args.prange)
    compiler = ["gcc", "-O3", f"-march={args.march}", *shared("kernel.c")]
    jobs = [
        (
            HERE / name / "kernel.c",
            [[prange, f"--backend={args.backend}", *options, *compiler]],
            args.out / name / f"{args.backend}-{kind}.so",
        )
        for name in workloads(args.size, args.only)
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


Function = Callable[..., Any]


class Course:
    """One workload's arrays and cache. It needs a process of its own."""

    def __init__(self, race: Race):
        self.race = race
        self.workload = spec.load(HERE / race.workload)
        arguments = self.workload.arguments(np.random.default_rng(0), **race.size)
        self.trial = (
            ResidentTrial(self.workload, print, arguments, CupyDevice())
            if race.is_resident
            else Trial(self.workload, print, arguments)
        )
        self.work = Path(tempfile.mkdtemp(dir=race.lock.parent))
        os.dup2(
            os.open(self.work / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), sys.stderr.fileno()
        )
        os.environ["PRANGE_CACHE_DIR"] = str(self.work / "cache")

    def start(self, kind: str, mode: str = "", variant: str = "") -> Function:
        """A copy of a shared object starts afresh, as a new run would."""
        os.environ.update(PRANGE_TUNE=mode, PRANGE_TUNE_VARIANT=variant)
        copy = Path(tempfile.mkdtemp(dir=self.work), "copy.so")
        shutil.copy(self.race.objects / f"{self.race.backend}-{kind}.so", copy)
        return c_function(copy, self.race.workload, self.workload)

    def time(self, function: Function) -> float:
        self.trial.function = function
        return timed(self.trial)

    def code_entries(self) -> set[Path]:
        return {path for path in self.work.glob("cache/*") if b"\ncode " in path.read_bytes()[:64]}

    def compile_variants(self) -> None:
        """Fills the cache with code. Other processes disturb this, so no verdict is kept."""
        if self.race.backend == "cuda":
            self.search()
        else:  # teams of threads would mostly wait for each other
            for code in ("specialised", "unrolled"):
                self.time(self.start("tuned", "specialise", f"code={code}"))
        for entry in set(self.work.glob("cache/*")) - self.code_entries():
            entry.unlink()

    def search(self) -> str:
        """Calls until every loop has finished its search, and returns what they chose."""
        function = self.start("tuned", "ahead")
        (self.work / "log").write_text("")
        for calls in range(MOST_CALLS):
            self.time(function)
            lines = PROGRESS.findall((self.work / "log").read_text())
            latest = {(line[2], line[4]): line for line in lines}
            if calls >= LONGEST_DUEL and all(done == total for done, total, *_ in latest.values()):
                break
        return "; ".join(dict.fromkeys(line[3] for line in latest.values()))

    def compare(self, untuned: Function, tuned: Function) -> Timing:
        """In a round each goes first once, so that a drift favours neither."""
        rounds: list[list[float]] = []
        started = time.perf_counter()
        for seconds in (self.race.seconds, 4 * self.race.seconds):
            while len(rounds) < 8 or time.perf_counter() < started + seconds:
                rounds.append([self.time(side) for side in (untuned, tuned, tuned, untuned)])
            timing = Timing(
                statistics.median(times[k] for times in rounds for k in (0, 3)),
                statistics.median(times[k] for times in rounds for k in (1, 2)),
                sorted((a + d) / (b + c) for a, b, c, d in rounds),
            )
            if timing.interval[0] >= SLOWER:
                break
        return timing

    def first_call(self, kind: str) -> float:
        return self.time(self.start(kind))

    def check(self, untuned: Function, tuned: Function) -> str | None:
        self.time(untuned)
        for name, array in self.trial.answer().items():
            np.save(self.work / f"{name}.npy", array)
        self.time(tuned)
        return check.verdict(self.trial.answer(), self.work, self.workload.tolerances)


def run_race(race: Race) -> Result:
    with locked(race.lock, fcntl.LOCK_SH):
        course, started = Course(race), time.perf_counter()
        course.compile_variants()
        searching = time.perf_counter() - started
    with locked(race.lock, fcntl.LOCK_EX):
        started = time.perf_counter()
        variants = course.search()
        searching += time.perf_counter() - started
        compiled = course.code_entries()
        untuned, tuned = course.start("untuned"), course.start("tuned")
        complaint = course.check(untuned, tuned)
        timing = course.compare(untuned, tuned)
        first_call = statistics.median(
            course.first_call("tuned") - course.first_call("untuned") for _ in range(FRESH_STARTS)
        )
    if course.code_entries() != compiled:
        complaint = "compiled with a warm cache"
    added = first_call - (timing.tuned - timing.untuned)
    flops = course.workload.cost(**race.size).flops
    return Result(timing, searching, added, flops, variants, complaint)


def entrants(size: str, only: str | None) -> list[tuple[str, str, dict[str, int]]]:
    """The title, workload and dimensions of each."""
    if size == "filters":
        return [
            (
                f"{side}x{side}x{depth}/{filters}x{taps}x{taps}x{depth}",
                "filterbank",
                {"height": side, "width": side, "depth": depth, "filters": filters, "size": taps},
            )
            for side, depth, filters, taps in FILTER_BANKS
        ]
    return [(name, name, spec.load(HERE / name).sizes[size]) for name in workloads([size], only)]


def print_row(title: str, result: Result) -> None:
    timing, (low, high) = result.timing, result.timing.interval
    print(
        f"| {title} | {1e3 * timing.untuned:.3f} | {1e3 * timing.tuned:.3f} "
        f"| {timing.speedup:.2f} | {low:.2f} to {high:.2f} "
        f"| {result.flops / timing.tuned / 1e9:.0f} "
        f"| {result.searching:.1f} | {1e3 * result.first_call:.1f} "
        f"| {'WRONG: ' + result.complaint if result.complaint else result.variants} |",
        flush=True,
    )


def print_summary(size: str, results: list[Result]) -> None:
    speedups = [result.timing.speedup for result in results]
    print(
        f"\n{size}: speed-up {statistics.geometric_mean(speedups):.2f} in geometric mean, "
        f"at least {min(speedups):.2f}; a warm cache adds at most "
        f"{1e3 * max(result.first_call for result in results):.1f} ms"
    )


def run(args: argparse.Namespace) -> int:
    print(
        "| workload | untuned ms | tuned ms | speed-up | 95% interval | GFLOP/s "
        "| search s | warm cache ms | variant |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|---|")
    results: dict[str, list[Result]] = {size: [] for size in args.size}
    with (
        tempfile.TemporaryDirectory() as work,
        ProcessPoolExecutor(args.jobs, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        races = {}
        for size in args.size:
            for title, name, dimensions in entrants(size, args.only):
                race = Race(
                    name,
                    dimensions,
                    args.out / name,
                    args.backend,
                    args.backend == "cuda" and not args.transfers,
                    args.seconds,
                    Path(work, "lock"),
                )
                races[pool.submit(run_race, race)] = size, title
        for finished in as_completed(races):
            size, title = races[finished]
            results[size].append(finished.result())
            print_row(title, finished.result())
    for size in args.size:
        print_summary(size, results[size])
    return 1 if any(finished.result().complaint for finished in races) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("--backend", default="openmp", choices=["openmp", "cuda"])
    parser.add_argument(
        "--size",
        nargs="+",
        default=["filters"],
        choices=["filters", "tiny", "small", "large"],
        help="four filter banks, or every workload at that size",
    )
    parser.add_argument("--transfers", action="store_true", help="keep the arrays on the host")
    parser.add_argument("--only", help="workloads, with commas between them")
    parser.add_argument(
        "--out", default=HERE / "build" / "tuning", type=lambda p: Path(p).resolve()
    )
    parser.add_argument("--prange", default="prange")
    parser.add_argument("--march", default="x86-64-v3")
    parser.add_argument("--seconds", default=0.5, type=float, help="of timing, for each workload")
    parser.add_argument("--jobs", default=1, type=int, help="workloads to prepare at once")
    args = parser.parse_args()
    return (build if args.action == "build" else run)(args)


if __name__ == "__main__":
    sys.exit(main())
