"""Tests an error's claim that two iterations collide, by running them under witness.c."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

import patterns
from program import Call, Kernel, Node, Program
from toolchain import HERE, Failure, Toolchain, require_valid

NOTE = re.compile(
    r"note: iteration (?P<counter>\w+) = (?P<second>-?\d+) \w+ (?P<place>.*?), which iteration \w+ = (?P<first>-?\d+)"
    r".*?(?:, when (?P<values>.*))?$",
    re.M,
)
USUAL_NUMBERS = {"n": 100, "m": 8, "ld": 8, "off": 0, "inc": 1, "step": 1}
LARGEST_NUMBER = 130  # that the harness has room for


@dataclass
class Claim:
    text: str
    counter: str
    iterations: tuple[int, int]
    place: str
    numbers: dict[str, int]

    @classmethod
    def parse(cls, message: str) -> Claim | None:
        """None if the harness cannot set up what the message describes."""
        note = NOTE.search(message)
        if not note or note["counter"] not in "ij":
            return None
        values = re.findall(r"([^ ,]+) = (-?\d+)", note["values"] or "")
        numbers = {name.replace("*count", "n"): int(value) for name, value in values}
        if any(name not in USUAL_NUMBERS or abs(value) > LARGEST_NUMBER for name, value in numbers.items()):
            return None
        return cls(
            note[0], note["counter"], (int(note["first"]), int(note["second"])), note["place"].strip("'"), numbers
        )


def watched_bytes(kernel: Kernel, place: str) -> str:
    """The named element if the kernel can name it before the loop, or else all shared memory."""
    known = {*patterns.PARAMETERS, *kernel.variables()}
    is_plain = re.fullmatch(r"(\w+)(\[-?\d+\]|\.(?!low|high)\w+)*", place)
    if is_plain and (is_plain[1] in known or is_plain[1].endswith(f"_{kernel.seed}")):
        return f"&{place}, sizeof {place}"
    return "0, 0"


def instrument(node: Node, loop: Node, claim: Claim, watched: str) -> Node:
    if node is not loop:
        # Other statements could change the numbers that the claim is about, or return before the loop.
        path = [child for child in node.body or [] if child is loop or loop in child.descendants()]
        return replace(node, body=[instrument(child, loop, claim, watched) for child in path])
    first, second = claim.iterations
    iteration = Node(f"witness_iteration({claim.counter});")
    start = Node(f"witness_loop({watched}, {first}, {second});")
    return Node("", [start, replace(loop, body=[iteration, *(loop.body or [])]), Node("witness_end();")])


def confirm(kernel: Kernel, loop: Node, message: str, tools: Toolchain, folder: Path) -> bool:
    """False if the claim cannot be tested; raises Failure if it is untrue."""
    claim = Claim.parse(message)
    if not claim:
        return False
    root = instrument(kernel.root, loop, claim, watched_bytes(kernel, claim.place))
    watched = replace(kernel, root=root, calls=[Call(USUAL_NUMBERS | claim.numbers)], unread=set(kernel.variables()))
    (folder / "watched.c").write_text(Program([watched], has_static_variables=True).text())
    renames = ["-Dmemcpy=witness_copy", "-Dmemmove=witness_copy", "-Dmemset=witness_fill"]
    require_valid(tools.run(["gcc", "-w", "-fsanitize=thread", *renames, f"-I{HERE}", "-c", "watched.c"], folder))
    objects = [str(tools.objects / name) for name in ("harness.o", "witness.o")]
    require_valid(tools.run([tools.cc, "watched.o", *objects, "-o", "watched", "-lm"], folder))
    if "collision" not in tools.run(["./watched"], folder).stdout:
        raise Failure("false error", claim.text, frozenset({kernel.seed}))
    return True
