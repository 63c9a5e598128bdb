"""A matrix product in double precision, whose sums are kept in memory."""

import numpy as np

from harness.products import matrix_product

WORKLOAD = matrix_product(np.float64)
