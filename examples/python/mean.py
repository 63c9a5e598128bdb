"""Calls a parallel C function from Python.

prange cc -O2 -shared -fPIC ../project/stats.c -o libstats.so
python3 mean.py ./libstats.so
"""

import array
import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.mean.argtypes = [ctypes.c_long, ctypes.c_void_p]
library.mean.restype = ctypes.c_double

# For a NumPy array pass x.ctypes.data, and with --backend=cuda a PyTorch tensor's x.data_ptr().
x = array.array("d", range(100)) * 10_000
address, count = x.buffer_info()
print(f"mean {library.mean(count, address):.2f}")
