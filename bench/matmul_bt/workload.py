"""A matrix product whose sums run along the rows of both operands."""

import numpy as np

from harness.products import matrix_product

WORKLOAD = matrix_product(np.float32, is_transposed=True)
