"""A matrix product whose sums run along the rows of both operands."""

import numpy as np
from numba import cuda, float32, prange

from harness import kit
from harness.spec import Arguments, Array, Close, Cost, Workload

TILE = 16


def arguments(rng: np.random.Generator, m: int, n: int, depth: int) -> Arguments:
    return {
        "m": np.int32(m),
        "n": np.int32(n),
        "depth": np.int32(depth),
        "a": rng.random((m, depth), np.float32) - 0.5,
        "b": rng.random((n, depth), np.float32) - 0.5,
        "c": np.empty((m, n), np.float32),
    }


def cost(m: int, n: int, depth: int) -> Cost:
    return Cost(4 * (m * depth + depth * n + m * n), 2 * m * n * depth, "f32")


@kit.parallel
def with_numba(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    for i in prange(m):
        for j in range(n):
            total = float32(0.0)
            for k in range(depth):
                total += a[i, k] * b[j, k]
            c[i, j] = total


@kit.kernel
def tiled_product(a: Array, b: Array, c: Array) -> None:
    a_tile = cuda.shared.array((TILE, TILE), float32)
    b_tile = cuda.shared.array((TILE, TILE), float32)
    (m, depth), n = a.shape, b.shape[0]
    j, i = cuda.grid(2)
    across, down = cuda.threadIdx.x, cuda.threadIdx.y
    zero = total = float32(0.0)
    for start in range(0, depth, TILE):
        a_tile[down, across] = a[i, start + across] if i < m and start + across < depth else zero
        row = j - across + down
        b_tile[across, down] = (
            b[row, start + across] if row < n and start + across < depth else zero
        )
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[down, k] * b_tile[k, across]
        cuda.syncthreads()
    if i < m and j < n:
        c[i, j] = total


def with_numba_cuda(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    tiled_product[(kit.blocks(n, TILE), kit.blocks(m, TILE)), (TILE, TILE)](a, b, c)


def with_blas(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    a.dot(b.T, out=c)


def with_torch(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    a, b, c = kit.tensors(a, b, c)
    kit.load_torch().mm(a, b.T, out=c)


WORKLOAD = Workload(
    sizes={
        "tiny": {"m": 19, "n": 23, "depth": 21},
        "small": {"m": 1000, "n": 1000, "depth": 1000},
        "large": {"m": 2000, "n": 2000, "depth": 2000},
    },
    arguments=arguments,
    cost=cost,
    numba=with_numba,
    numba_cuda=with_numba_cuda,
    library=with_torch if kit.HAS_TORCH else with_blas,
    library_cuda=with_blas,
    writes={"c": Close(atol=2e-4)},  # too tight for TF32
)
