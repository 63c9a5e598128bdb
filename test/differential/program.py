"""Kernels as trees of statements, and their text as C programs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import patterns

INCLUDES = [f"#include <{name}.h>" for name in ("assert", "math", "stdlib", "string")] + ['#include "harness.h"']


@dataclass(eq=False)
class Node:
    """One line, or with a body the head of a compound statement. Any node can be left out without harm."""

    text: str
    body: list[Node] | None = None
    pragma: str = ""

    def descendants(self) -> Iterator[Node]:
        for child in self.body or []:
            yield child
            yield from child.descendants()

    def lines(self, indent: str) -> Iterator[Line]:
        if self.pragma:
            yield Line(self.pragma)
        if self.body is None:
            yield Line(indent + self.text, self)
            return
        yield Line(f"{indent}{self.text} {{", self)
        for child in self.body:
            yield from child.lines(indent + "  ")
        yield Line(indent + "}")


@dataclass
class Line:
    text: str
    node: Node | None = None


@dataclass
class Call:
    """The arguments of one call; see `struct call`."""

    numbers: dict[str, int]
    positions: dict[str, tuple[int, int]] = field(default_factory=lambda: {"a": (0, 0), "b": (1, 0), "c": (2, 0)})
    orders: dict[str, str] = field(default_factory=dict)

    def initializer(self) -> str:
        positions = {name: f"{{{region}, {offset}}}" for name, (region, offset) in self.positions.items()}
        fields = {**self.numbers, **positions, **self.orders}
        return "{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "}"


@dataclass(eq=False)
class Kernel:
    seed: int
    element: str
    root: Node  # its pragma is the function's
    calls: list[Call]
    unread: set[str]  # variables whose final value nothing looks at
    hidden: set[str]  # scalars that the statements reach through a pointer of unknown origin

    def names(self) -> set[str]:
        return {name for node in self.root.descendants() for name in re.findall(r"\w+", node.text + node.pragma)}

    def variables(self) -> dict[str, tuple[str, str]]:
        """The declaration and the keeping of each variable in use, such as `sum0` and `sum1`."""
        used = {name: patterns.VARIABLES.get(name[:-1]) for name in sorted(self.names()) if name[-1] in "01"}
        return {
            name: (texts[0].replace("@", name), texts[1].replace("@", name)) for name, texts in used.items() if texts
        }

    def definitions(self) -> list[tuple[str, str]]:
        names = self.names()
        return [
            (definition.replace("#", name), keeping.replace("#", name))
            for stem, (definition, keeping) in patterns.DEFINITIONS.items()
            if (name := f"{stem}_{self.seed}") in names
        ]

    def body_lines(self, has_static_variables: bool) -> Iterator[Line]:
        variables = self.variables()
        if any(re.match(r"for \([ij] =", node.text) for node in self.root.descendants()):
            yield Line("  int i = -1, j = -1;")
            variables["counters"] = ("", "keep(i); keep(j);")
        for name, (declaration, _) in variables.items():
            if declaration:
                yield Line("  " + (as_static(name, declaration) if has_static_variables else f"{declaration};"))
        hidden = sorted(self.hidden & variables.keys())
        yield from (Line(f"  __typeof__({name}) *to_{name} = hide(&{name});") for name in hidden)
        for line in (line for statement in self.root.body or [] for line in statement.lines("  ")):
            yield Line(
                re.sub(r"\w+", lambda word: f"(*to_{word[0]})" if word[0] in hidden else word[0], line.text), line.node
            )
        if "done" in self.names():
            yield from (Line("  keep(1);"), Line("done:"))
        yield from (Line(f"  {keep}") for name, (_, keep) in variables.items() if keep and name not in self.unread)
        yield Line("  return -1;")

    def lines(self, has_static_variables: bool = False) -> list[Line]:
        body = list(self.body_lines(has_static_variables))
        words = set(re.findall(r"\w+", " ".join(line.text for line in body)))
        parameters = [name for name in patterns.PARAMETERS if name in words]
        signature = ", ".join(patterns.PARAMETERS[name] + name for name in parameters) or "void"
        arguments = ", ".join(f"x->{name}" for name in parameters)
        definitions = self.definitions()
        before = [*(definition for definition, _ in definitions), self.root.pragma]
        before.append(f"long kernel_{self.seed}({signature}) {{")
        after = ["}", f"static long enter_{self.seed}(const struct arguments *x) {{"]
        after += [
            f"  long result = kernel_{self.seed}({arguments});",
            *(f"  {keep}" for _, keep in definitions if keep),
        ]
        after += ["  return result;", "}", f"static const struct call calls_{self.seed}[] = {{"]
        after += [*(f"  {call.initializer()}," for call in self.calls), "};"]
        lines = [*map(Line, before), *body, *map(Line, after)]
        return [Line(line.text.replace("$T", self.element), line.node) for line in lines]

    def run_statement(self) -> str:
        element = self.element.upper().replace(" ", "_")
        return f"  run_calls({self.seed}, {element}, calls_{self.seed}, {len(self.calls)}, enter_{self.seed});"


def as_static(name: str, declaration: str) -> str:
    """The same variable and first value, in static memory."""
    automatic = re.sub(rf"\b{name}\b", f"first_{name}", declaration)
    return f"{automatic}; static __typeof__(first_{name}) {name}; memcpy(&{name}, &first_{name}, sizeof {name});"


class Program:
    def __init__(self, kernels: list[Kernel], has_static_variables: bool = False) -> None:
        self.lines = [Line(text) for text in INCLUDES]
        self.owners: list[Kernel | None] = [None] * len(self.lines)
        for kernel in kernels:
            lines = kernel.lines(has_static_variables)
            self.lines += lines
            self.owners += [kernel] * len(lines)
        self.lines += map(Line, ["int main(void) {", *(kernel.run_statement() for kernel in kernels), "}"])

    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def loop_at(self, number: int) -> tuple[Kernel, Node]:
        kernel, node = self.owners[number - 1], self.lines[number - 1].node
        assert kernel and node, f"line {number} holds no statement of a kernel"
        return kernel, node
