"""Builds one program with and without prange, and compares what the two print."""

from __future__ import annotations

import copy
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import witness
from program import Kernel, Program
from toolchain import HERE, TIMED_OUT, Failure, Toolchain, cause, require_valid

Loop = dict[str, Any]

PARALLEL_RUN = re.compile(r"^prange: run .*?:(\d+) on=(?!serial)(\w+)", re.M)
FAILED_GUARD = re.compile(r"^prange: run .*?:(\d+) .*why=guard", re.M)
RUN_VARIABLES = {"PRANGE_MIN_WORK": "0", "PRANGE_TRACE": "1", "OMP_WAIT_POLICY": "passive"}


def is_done(loop: Loop, kind: str) -> bool:
    return any(remark["kind"] == kind and remark["subject"] and not remark["missed"] for remark in loop["remarks"])


def has_remark(loop: Loop, start: str) -> bool:
    return any((remark["text"] or "").startswith(start) for remark in loop["remarks"])


# Counted among the loops that ran in parallel, so that a pass which never fires is noticed.
FEATURES: dict[str, Callable[[Loop], bool]] = {
    "accumulated": lambda loop: bool(loop["reductions"]),
    "ran fused": lambda loop: loop["status"] == "fused",
    "lost a temporary": lambda loop: is_done(loop, "fusion"),
    "hoisted an allocation": lambda loop: is_done(loop, "allocation"),
    "hoisted an invariant": lambda loop: is_done(loop, "invariant"),
    "tiled in time": lambda loop: has_remark(loop, "tiled across the steps"),
    "ran as a wavefront": lambda loop: has_remark(loop, "runs as a wavefront"),
    "found by auto": lambda loop: loop["marking"] == "auto",
}
EVENTS = ("ran in parallel", "ran on the GPU", *FEATURES, "failed a guard", "error confirmed")


class Trial:
    def __init__(self, kernels: list[Kernel], tools: Toolchain, folder: Path) -> None:
        self.kernels, self.tools, self.folder = copy.deepcopy(kernels), tools, folder
        self.counts: Counter[str] = Counter()

    def write_program(self) -> Program:
        program = Program(self.kernels)
        (self.folder / "case.c").write_text(program.text())
        return program

    def serial_output(self) -> str:
        self.write_program()
        require_valid(self.tools.run([self.tools.cc, *self.tools.arguments("case.c", "serial"), "-O0"], self.folder))
        return require_valid(self.tools.run(["./serial"], self.folder))

    def build(self) -> list[Loop]:
        """A loop that is an error has its claim tested, and loses its pragma."""
        report = self.folder / "report.json"
        command = [*self.tools.prange, f"--report={report}", self.tools.cc, *self.tools.arguments("case.c", "parallel")]
        while True:
            program = self.write_program()
            report.unlink(missing_ok=True)
            result = self.tools.run(command, self.folder)
            loops: list[Loop] = json.loads(report.read_text())["loops"] if report.exists() else []
            errors = [loop for loop in loops if loop["status"] == "error"]
            if result.returncode == 0:
                return loops
            if result.returncode == TIMED_OUT:
                raise Failure("build hangs", cause(result))
            if result.returncode != 1 or not errors:
                raise Failure("build failed" if report.exists() else "prange crashed", cause(result))
            messages = re.split(r"^(?=\S+: (?:error|warning): )", result.stderr, flags=re.M)
            messages = [text for text in messages if ": error: " in text]
            if not messages:
                raise Failure("error without a message", cause(result))
            for loop, message in zip(errors, messages, strict=False):
                self.withdraw(program, loop, message)

    def withdraw(self, program: Program, loop: Loop, message: str) -> None:
        kernel, node = program.loop_at(loop["line"])
        if not node.pragma:
            raise Failure("error in an unmarked loop", loop["reason"], frozenset({kernel.seed}))
        is_confirmed = witness.confirm(kernel, node, message, self.tools, self.folder)
        self.counts.update(["error", "error confirmed"] if is_confirmed else ["error"])
        node.pragma = ""

    def compare(self, expected: str, threads: str) -> str:
        """Returns the trace."""
        result = self.tools.run(["./parallel"], self.folder, PRANGE_NUM_THREADS=threads, **RUN_VARIABLES)
        wanted, got = expected.splitlines(), result.stdout.splitlines()
        wrong = [want for want, have in zip(wanted, got, strict=False) if want != have]
        if result.returncode != 0:
            suspects = frozenset(int(line.split()[1]) for line in wanted[len(got) :][:1])
            kind = "program hangs" if result.returncode == TIMED_OUT else "program crashed"
            raise Failure(kind, f"on {threads} threads, {cause(result)}", suspects)
        if wrong or len(got) != len(wanted):
            raise Failure("wrong result", f"on {threads} threads", frozenset(int(line.split()[1]) for line in wrong))
        return result.stderr

    def count(self, loops: list[Loop], trace: str) -> None:
        places = {int(line): place for line, place in PARALLEL_RUN.findall(trace)}
        line_of = {loop["id"]: loop["line"] for loop in loops}
        self.counts.update(loop["status"] for loop in loops)
        self.counts["failed a guard"] += len(set(FAILED_GUARD.findall(trace)))
        for loop in loops:
            place = places.get(loop["line"]) or places.get(line_of.get(loop["fused_into"], 0))
            if place and loop["status"] != "nested":
                self.counts.update(["ran in parallel", *(["ran on the GPU"] if place != "openmp" else [])])
                self.counts.update(name for name, has_it in FEATURES.items() if has_it(loop))


def try_kernels(kernels: list[Kernel], tools: Toolchain) -> Counter[str]:
    """Raises Failure, or returns how many loops met each fate."""
    with tempfile.TemporaryDirectory(prefix="prange-differential-") as folder:
        trial = Trial(kernels, tools, Path(folder))
        expected = trial.serial_output()
        loops = trial.build()
        trial.count(loops, "".join(trial.compare(expected, threads) for threads in tools.threads))
        return trial.counts


def reproducer(kernel: Kernel, failure: Failure, tools: Toolchain) -> str:
    build = f"{tools.cc} {' '.join(tools.flags)} -I{HERE} FILE {HERE / 'harness.c'} -lm"
    return (
        f"// {failure}\n// Compare `{build}` with the same after `{' '.join(tools.prange)}`, under PRANGE_MIN_WORK=0.\n"
        + Program([kernel]).text()
    )
