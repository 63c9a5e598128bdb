"""Builds one program with and without prange, and compares what the two print."""

from __future__ import annotations

import copy
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import witness
from program import Kernel, Program
from toolchain import HERE, Failure, Toolchain, cause, require_valid, run

Loop = dict[str, Any]

PARALLEL_RUN = re.compile(r"^prange: run .*?:(\d+) on=(?!serial)(\w+)", re.M)
FAILED_GUARD = re.compile(r"^prange: run .*?:(\d+) .*why=guard", re.M)
RUN_VARIABLES = {"PRANGE_MIN_WORK": "0", "PRANGE_TRACE": "1", "OMP_WAIT_POLICY": "passive"}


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
        require_valid(run([self.tools.cc, *self.tools.arguments("case.c", "serial"), "-O0"], self.folder))
        return require_valid(run(["./serial"], self.folder))

    def build(self) -> list[Loop]:
        """A loop that is an error has its claim tested, and loses its pragma."""
        report = self.folder / "report.json"
        command = [*self.tools.prange, f"--report={report}", self.tools.cc, *self.tools.arguments("case.c", "parallel")]
        while True:
            program = self.write_program()
            report.unlink(missing_ok=True)
            result = run(command, self.folder)
            loops: list[Loop] = json.loads(report.read_text())["loops"] if report.exists() else []
            errors = [loop for loop in loops if loop["status"] == "error"]
            if result.returncode == 0:
                return loops
            if result.returncode != 1 or not errors:
                raise Failure("build failed" if report.exists() else "prange crashed", cause(result))
            messages = re.split(r"^(?=\S+: (?:error|warning): )", result.stderr, flags=re.M)
            for loop, message in zip(errors, (text for text in messages if ": error: " in text), strict=False):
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
        result = run(["./parallel"], self.folder, PRANGE_NUM_THREADS=threads, **RUN_VARIABLES)
        wanted, got = expected.splitlines(), result.stdout.splitlines()
        wrong = [want for want, have in zip(wanted, got, strict=False) if want != have]
        if result.returncode != 0:
            suspects = frozenset(int(line.split()[1]) for line in wanted[len(got) :][:1])
            raise Failure("program crashed", f"on {threads} threads, {cause(result)}", suspects)
        if wrong or len(got) != len(wanted):
            calls = ", ".join(line.split(":")[0] for line in wrong[:4])
            raise Failure("wrong result", f"on {threads} threads, {calls}", frozenset(int(w.split()[1]) for w in wrong))
        return result.stderr

    def count(self, loops: list[Loop], trace: str) -> None:
        ran = {int(line) for line, _ in PARALLEL_RUN.findall(trace)}
        line_of = {loop["id"]: loop["line"] for loop in loops}
        self.counts.update(loop["status"] for loop in loops)
        self.counts["ran in parallel"] += sum(
            loop["line"] in ran or line_of.get(loop["fused_into"]) in ran
            for loop in loops
            if loop["status"] != "nested"
        )
        self.counts["ran on the GPU"] += len({line for line, place in PARALLEL_RUN.findall(trace) if place != "openmp"})
        self.counts["failed a guard"] += len(set(FAILED_GUARD.findall(trace)))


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
