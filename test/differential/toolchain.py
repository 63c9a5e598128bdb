"""Runs the compilers and the programs that they build."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMED_OUT = 124


class Failure(Exception):
    """prange did something wrong. `kind` stays the same while a kernel is cut down; `seeds` are the suspects."""

    def __init__(self, kind: str, detail: str, seeds: frozenset[int] = frozenset()) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.seeds = kind, seeds


class InvalidProgram(Exception):
    """The program fails without prange."""


class OutOfTime(Exception):
    """The tester's own time is up, which is nobody's fault."""


@dataclass(frozen=True)
class Toolchain:
    prange: list[str]  # with its options
    cc: str
    flags: list[str]
    threads: list[str]
    objects: Path  # where the harness is built
    patience: float  # seconds for one command
    deadline: float  # for all of them, by time.monotonic

    def run(self, command: list[str], folder: Path, **variables: str) -> subprocess.CompletedProcess[str]:
        """A command that hangs is killed with all that it started, and gets the status TIMED_OUT."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, messages = process.communicate(timeout=min(left, self.patience))
                return subprocess.CompletedProcess(command, process.returncode, output, messages)
            except subprocess.TimeoutExpired as late:
                if left < self.patience:
                    raise OutOfTime from None
                output = (late.stdout or b"").decode(errors="replace")
                return subprocess.CompletedProcess(command, TIMED_OUT, output, f"no answer in {self.patience:g} s")
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)

    def build_harness(self) -> None:
        for name in ("harness", "witness"):
            require_valid(self.run([self.cc, "-O2", "-c", str(HERE / f"{name}.c")], self.objects))

    def arguments(self, source: str, program: str) -> list[str]:
        return [*self.flags, "-w", f"-I{HERE}", source, str(self.objects / "harness.o"), "-o", program, "-lm"]


def cause(result: subprocess.CompletedProcess[str]) -> str:
    lines = [line for line in result.stderr.splitlines() if not re.match(r"prange: (run|copy) ", line)] or [""]
    telling = (line for line in lines if re.search(r"Assertion|internal|error", line))
    return f"status {result.returncode}: {next(telling, lines[-1])}"


def require_valid(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode != 0:
        raise InvalidProgram(cause(result))
    return result.stdout
