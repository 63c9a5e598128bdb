"""Runs a C loop on PyTorch tensors where they are, with no copy. PRANGE_TRACE=1 shows that.

prange --backend=cuda cc -O2 -shared -fPIC weighted.c -o libweighted.so
python3 weighted.py ./libweighted.so
"""

import ctypes
import sys

import torch

BINS = 1000

library = ctypes.CDLL(sys.argv[1])
library.weighted_histogram.argtypes = [ctypes.c_long, ctypes.c_int, *[ctypes.c_void_p] * 3]
library.weighted_histogram.restype = None

# The loop runs on the default stream, as PyTorch does, so it sees these tensors complete.
device = "cuda" if torch.cuda.is_available() else "cpu"
x, weight = torch.rand(2, 10_000_000, dtype=torch.float64, device=device)
total = torch.zeros(BINS, dtype=torch.float64, device=device)
library.weighted_histogram(len(x), BINS, x.data_ptr(), weight.data_ptr(), total.data_ptr())

expected = torch.bincount((x * BINS).long(), weight, minlength=BINS)
if not torch.allclose(total, expected):
    sys.exit("the histogram differs from torch.bincount's")
print(f"{BINS} bins on {device} agree with torch.bincount")
