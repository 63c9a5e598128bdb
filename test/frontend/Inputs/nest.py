"""Usage: nest.py START PIECE COUNT END. Prints a marked loop whose body repeats PIECE."""

import sys

start, piece, count, end = sys.argv[1:]
print("void f(int n, int *a, int x) {\n#pragma prange")
print(f"for (int i = 0; i < n; i++) {start}{piece * int(count)}{end}\n}}")
