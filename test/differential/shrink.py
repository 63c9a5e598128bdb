"""Finds the kernel that makes a program fail, and cuts it down to what the failure needs."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace

from program import Kernel
from toolchain import Failure, InvalidProgram, Toolchain
from trial import try_kernels


def failure_of(kernels: list[Kernel], tools: Toolchain) -> Failure | None:
    try:
        try_kernels(kernels, tools)
    except Failure as failure:
        return failure
    except InvalidProgram:
        pass  # a statement is gone that another needed
    return None


def find_culprit(kernels: list[Kernel], failure: Failure, tools: Toolchain) -> tuple[Kernel, Failure]:
    """A failure that does not repeat is blamed on the first suspect."""
    suspects = [kernel for kernel in kernels if kernel.seed in failure.seeds] or kernels
    if len(suspects) == 1:
        return suspects[0], failure
    halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    for half in halves:
        if again := failure_of(half, tools):
            return find_culprit(half, again, tools)
    return suspects[0], failure


def smaller_kernels(kernel: Kernel) -> Iterator[Kernel]:
    for position in range(len(list(kernel.root.descendants()))):
        smaller = copy.deepcopy(kernel)
        nodes = list(smaller.root.descendants())
        parent = next(node for node in [smaller.root, *nodes] if nodes[position] in (node.body or []))
        parent.body = [node for node in parent.body or [] if node is not nodes[position]]
        if parent.body:
            yield smaller
    if (middle := len(kernel.calls) // 2) > 0:
        yield replace(kernel, calls=kernel.calls[:middle])
        yield replace(kernel, calls=kernel.calls[middle:])


def shrink(kernel: Kernel, failure: Failure, tools: Toolchain) -> tuple[Kernel, Failure]:
    for smaller in smaller_kernels(kernel):
        again = failure_of([smaller], tools)
        if again and again.kind == failure.kind:
            return shrink(smaller, again, tools)
    return kernel, failure
