#!/usr/bin/env python3
"""Times translation: against `gcc -O2` on usual files, and as a file gets ten times the loops.

Times are processor time with that of child processes, the least of several runs.
For growth, a run of the smaller file is the mean of ten: one short run can find a quiet moment
on a shared machine, and a long one cannot.
Memory is the peak resident size.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LOOPS = (
    "for (long i = 0; i < n; i++) y[i] = {k} * x[i] + y[i];",
    "for (long i = 0; i < n; i++) sum += x[i] * x[i] + {k};",
    "for (long i = 1; i < n - 1; i++) y[i] = x[i - 1] + {k} * x[i] + x[i + 1];",
    "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) y[i] += x[i * m + j] * {k};",
    "for (long i = 0; i < n; i++) y[bin[i]] += x[i] + {k};",
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command: list[str | Path]) -> Cost:
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: list[str | Path], repeats: int) -> Cost:
    return min(run_once(command) for _ in range(repeats))


def mean_of_runs(command: list[str | Path], count: int) -> Cost:
    costs = [run_once(command) for _ in range(count)]
    return Cost(statistics.mean(cost.seconds for cost in costs), costs[0].megabytes)


def function(numbers: range) -> str:
    loops = "".join(f"#pragma prange\n  {LOOPS[k % len(LOOPS)].format(k=k + 2)}\n" for k in numbers)
    head = f"double f{numbers.start}(long n, long m, double *y, const double *x, const int *bin)"
    return f"{head} {{\n  double sum = 0;\n{loops}  return sum;\n}}\n"


SHAPES: dict[str, Callable[[int], str]] = {
    "five to a function": lambda count: "".join(
        function(range(k, k + 5)) for k in range(0, count, 5)
    ),
    "all in one function": lambda count: function(range(count)),
}


def compare_with_gcc(prange: Path, folder: Path, repeats: int) -> None:
    print("| File | prange, ms | gcc -O2, ms | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for source in sorted([*ROOT.glob("examples/*.c"), *ROOT.glob("bench/*/kernel.c")]):
        ours = measure([prange, source, "-o", folder / "out.c", "--", "-O2"], repeats).seconds
        gcc = measure(
            ["gcc", "-O2", f"-I{ROOT}/runtime/include", "-c", source, "-o", folder / "out.o"],
            repeats,
        ).seconds
        ratios.append(ours / gcc)
        name = source.relative_to(ROOT)
        print(f"| {name} | {1000 * ours:.0f} | {1000 * gcc:.0f} | {ours / gcc:.2f} |")
    print(f"| median | | | {statistics.median(ratios):.2f} |\n")


def measure_growth(prange: Path, folder: Path, repeats: int, loops: int) -> None:
    print(f"| Loops | {loops}: s, MB | {10 * loops}: s, MB | Time grows | Memory grows |")
    print("|---|--:|--:|--:|--:|")
    for shape, make_source in SHAPES.items():
        (folder / "few.c").write_text(make_source(loops))
        (folder / "many.c").write_text(make_source(10 * loops))
        rounds = [
            (
                mean_of_runs([prange, folder / "few.c", "-o", folder / "out.c"], 10),
                run_once([prange, folder / "many.c", "-o", folder / "out.c"]),
            )
            for _ in range(repeats)
        ]
        few, many = costs = [min(side) for side in zip(*rounds, strict=True)]
        cells = " | ".join(f"{cost.seconds:.2f}, {cost.megabytes:.0f}" for cost in costs)
        time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
        print(f"| {shape} | {cells} | {time:.1f} | {memory:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--prange", type=Path, default=ROOT / "build/bin/prange", help="an optimised build"
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--loops", type=int, default=100, help="in the smaller generated file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_with_gcc(args.prange, Path(folder), args.repeats)
        measure_growth(args.prange, Path(folder), args.repeats, args.loops)


if __name__ == "__main__":
    main()
