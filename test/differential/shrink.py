"""Cuts a kernel down to what its failure needs."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from program import Kernel
from toolchain import Failure, InvalidProgram, OutOfTime, Toolchain
from trial import try_kernels


def failure_of(kernel: Kernel, tools: Toolchain) -> Failure | None:
    try:
        try_kernels([kernel], tools)
    except Failure as failure:
        return failure
    except InvalidProgram:
        pass  # a statement is gone that another needed
    return None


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
    with suppress(OutOfTime):
        for smaller in smaller_kernels(kernel):
            again = failure_of(smaller, tools)
            if again and again.kind == failure.kind:
                return shrink(smaller, again, tools)
    return kernel, failure
