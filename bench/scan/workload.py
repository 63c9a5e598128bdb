"""A prefix sum: two passes at the speed of memory."""

import numpy as np
from numba import prange

from harness import kit
from harness.spec import Arguments, Array, Close, Cost, Workload

PIECES = 64


def arguments(rng: np.random.Generator, n: int) -> Arguments:
    return {"n": np.int64(n), "x": rng.random(n), "total": np.empty(n)}


def cost(n: int) -> Cost:
    return Cost(16 * n, n, "f64")


@kit.parallel
def with_numba(n: int, x: Array, total: Array) -> None:
    sums = np.zeros(PIECES + 1)
    for piece in prange(PIECES):
        own = 0.0
        for i in range(n * piece // PIECES, n * (piece + 1) // PIECES):
            own += x[i]
        sums[piece + 1] = own
    before = np.cumsum(sums)
    for piece in prange(PIECES):
        running = before[piece]
        for i in range(n * piece // PIECES, n * (piece + 1) // PIECES):
            running += x[i]
            total[i] = running


def with_library(n: int, x: Array, total: Array) -> None:
    x.cumsum(out=total)


WORKLOAD = Workload(
    sizes={"tiny": {"n": 601}, "small": {"n": 10_000_000}, "large": {"n": 80_000_000}},
    arguments=arguments,
    cost=cost,
    numba=with_numba,
    library=with_library,
    library_cuda=with_library,
    writes={"total": Close(rtol=1e-10)},
)
