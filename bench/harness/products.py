"""The matrix products, which differ in their precision and in how the second operand is stored."""

from typing import Any

import numpy as np
from numba import cuda, from_dtype, prange

from harness import kit
from harness.spec import Arguments, Array, Close, Cost, Workload

TILE = 16


@kit.parallel
def by_rows(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    """In i-k-j order, so that the inner loop is contiguous."""
    for i in prange(m):
        for j in range(n):
            c[i, j] = 0.0
        for k in range(depth):
            factor = a[i, k]
            for j in range(n):
                c[i, j] += factor * b[k, j]


@kit.parallel
def by_dot_products(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
    for i in prange(m):
        for j in range(n):
            total = c.dtype.type(0.0)
            for k in range(depth):
                total += a[i, k] * b[j, k]
            c[i, j] = total


def tiled_kernel(dtype: type[np.floating], is_transposed: bool) -> Any:
    """Numba takes both parameters as constants."""
    number = from_dtype(np.dtype(dtype))

    @kit.kernel
    def tiled_product(a: Array, b: Array, c: Array) -> None:
        a_tile = cuda.shared.array((TILE, TILE), number)
        b_tile = cuda.shared.array((TILE, TILE), number)
        (m, depth), n = a.shape, c.shape[1]
        j, i = cuda.grid(2)
        across, down = cuda.threadIdx.x, cuda.threadIdx.y
        zero = total = number(0.0)
        for start in range(0, depth, TILE):
            step = start + across
            a_tile[down, across] = a[i, step] if i < m and step < depth else zero
            if is_transposed:
                row = j - across + down
                b_tile[across, down] = b[row, step] if row < n and step < depth else zero
            else:
                row = start + down
                b_tile[down, across] = b[row, j] if j < n and row < depth else zero
            cuda.syncthreads()
            for k in range(TILE):
                total += a_tile[down, k] * b_tile[k, across]
            cuda.syncthreads()
        if i < m and j < n:
            c[i, j] = total

    return tiled_product


def matrix_product(dtype: type[np.floating], is_transposed: bool = False) -> Workload:
    is_single = dtype is np.float32
    kernel = tiled_kernel(dtype, is_transposed)

    def arguments(rng: np.random.Generator, m: int, n: int, depth: int) -> Arguments:
        return {
            "m": np.int32(m),
            "n": np.int32(n),
            "depth": np.int32(depth),
            "a": rng.random((m, depth), dtype) - 0.5,
            "b": rng.random((n, depth) if is_transposed else (depth, n), dtype) - 0.5,
            "c": np.empty((m, n), dtype),
        }

    def cost(m: int, n: int, depth: int) -> Cost:
        size = np.dtype(dtype).itemsize * (m * depth + depth * n + m * n)
        return Cost(size, 2 * m * n * depth, "f32" if is_single else "f64")

    def with_numba_cuda(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
        kernel[(kit.blocks(n, TILE), kit.blocks(m, TILE)), (TILE, TILE)](a, b, c)

    def with_blas(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
        a.dot(b.T if is_transposed else b, out=c)

    def with_torch(m: int, n: int, depth: int, a: Array, b: Array, c: Array) -> None:
        a, b, c = kit.tensors(a, b, c)
        kit.load_torch().mm(a, b.T if is_transposed else b, out=c)

    return Workload(
        sizes={
            "tiny": {"m": 19, "n": 23, "depth": 21},
            "small": {"m": 1000, "n": 1000, "depth": 1000},
            "large": {"m": 2000, "n": 2000, "depth": 2000},
        },
        arguments=arguments,
        cost=cost,
        numba=by_dot_products if is_transposed else by_rows,
        numba_cuda=with_numba_cuda,
        library=with_torch if kit.HAS_TORCH else with_blas,
        library_cuda=with_blas,
        writes={"c": Close(atol=2e-4 if is_single else 1e-12)},  # too tight for TF32
    )
