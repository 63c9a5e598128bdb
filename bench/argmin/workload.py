"""A minimum that carries its position, with ties as in the serial loop."""

import numpy as np
from numba import prange

from harness import kit
from harness.spec import Arguments, Array, Close, Cost, Workload

PIECES = 64


def arguments(rng: np.random.Generator, n: int) -> Arguments:
    return {"n": np.int64(n), "x": rng.random(n, np.float32)}


def cost(n: int) -> Cost:
    return Cost(4 * n, n, "f32")


@kit.parallel
def with_numba(n: int, x: Array) -> int:
    winners = np.empty(PIECES, np.int64)
    for piece in prange(PIECES):
        at = n * piece // PIECES
        best = x[at]
        for i in range(at, n * (piece + 1) // PIECES):
            if x[i] < best:
                best = x[i]
                at = i
        winners[piece] = at
    first = winners[0]
    for at in winners:
        if x[at] < x[first]:
            first = at
    return int(first)


def with_library(n: int, x: Array) -> int:
    return int(x.argmin())


WORKLOAD = Workload(
    sizes={"tiny": {"n": 601}, "small": {"n": 30_000_000}, "large": {"n": 300_000_000}},
    arguments=arguments,
    cost=cost,
    numba=with_numba,
    library=with_library,
    library_cuda=with_library,
    returns=(np.int64, Close()),
)
