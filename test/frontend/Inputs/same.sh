#!/bin/sh
# Usage: same.sh PREFIX [PRANGE OPTION]... COMPILER ARGUMENT...
# Builds a program with and without prange. Every marked loop must be parallel, threads must run, and the output agree.
set -e
prefix=$1
shift
prange --werror "$@" -o "$prefix.parallel" -lm
while [ "${1#--}" != "$1" ]; do shift; done
"$@" -w -o "$prefix.serial" -lm
"$prefix.serial" >"$prefix.want"
PRANGE_TRACE=1 PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 "$prefix.parallel" >"$prefix.got" 2>"$prefix.trace"
diff "$prefix.want" "$prefix.got"
grep -q 'on=openmp' "$prefix.trace"
if grep 'on=serial' "$prefix.trace"; then exit 1; fi
