"""A filter that keeps the order: a count, a scan of the counts, and an unpredictable branch."""

import numpy as np
from numba import prange

from harness import kit
from harness.spec import Arguments, Array, Close, Cost, Workload

PIECES = 64


def arguments(rng: np.random.Generator, n: int) -> Arguments:
    return {
        "n": np.int64(n),
        "limit": np.float32(0.5),
        "x": rng.random(n, np.float32),
        "kept": np.zeros(n, np.float32),
    }


def cost(n: int) -> Cost:
    return Cost(6 * n, n, "f32")


@kit.parallel
def with_numba(n: int, limit: float, x: Array, kept: Array) -> int:
    counts = np.zeros(PIECES + 1, np.int64)
    for piece in prange(PIECES):
        own = 0
        for i in range(n * piece // PIECES, n * (piece + 1) // PIECES):
            own += x[i] < limit
        counts[piece + 1] = own
    before = np.cumsum(counts)
    for piece in prange(PIECES):
        at = before[piece]
        for i in range(n * piece // PIECES, n * (piece + 1) // PIECES):
            if x[i] < limit:
                kept[at] = x[i]
                at += 1
    return int(before[PIECES])


def with_library(n: int, limit: float, x: Array, kept: Array) -> int:
    chosen = x[x < limit]
    kept[: chosen.size] = chosen
    return int(chosen.size)


WORKLOAD = Workload(
    sizes={"tiny": {"n": 601}, "small": {"n": 10_000_000}, "large": {"n": 100_000_000}},
    arguments=arguments,
    cost=cost,
    numba=with_numba,
    library=with_library,
    library_cuda=with_library,
    updates={"kept": Close()},
    returns=(np.int64, Close()),
)
