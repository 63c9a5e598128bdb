"""Runs the compilers and the programs that they build."""

from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIME_LIMIT = 600  # seconds


class Failure(Exception):
    """prange did something wrong. `kind` stays the same while a kernel is cut down; `seeds` are the suspects."""

    def __init__(self, kind: str, detail: str, seeds: frozenset[int] = frozenset()) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.seeds = kind, seeds


class InvalidProgram(Exception):
    """The program fails without prange."""


@dataclass(frozen=True)
class Toolchain:
    prange: list[str]  # with its options
    cc: str
    flags: list[str]
    threads: list[str]
    objects: Path  # where the harness is built

    def build_harness(self) -> None:
        for name in ("harness", "witness"):
            require_valid(run([self.cc, "-O2", "-c", str(HERE / f"{name}.c")], self.objects))

    def arguments(self, source: str, program: str) -> list[str]:
        return [*self.flags, "-w", f"-I{HERE}", source, str(self.objects / "harness.o"), "-o", program, "-lm"]


def run(command: list[str], folder: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"no answer in {TIME_LIMIT} s")


def cause(result: subprocess.CompletedProcess[str]) -> str:
    lines = [line for line in result.stderr.splitlines() if not re.match(r"prange: (run|copy) ", line)] or [""]
    telling = (line for line in lines if re.search(r"Assertion|internal|error", line))
    return f"status {result.returncode}: {next(telling, lines[-1])}"


def require_valid(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode != 0:
        raise InvalidProgram(cause(result))
    return result.stdout
