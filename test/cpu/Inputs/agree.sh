#!/bin/sh
# agree.sh OUTPUT FILE.c PRANGE [OPTIONS] COMPILER: the program must print what the serial one does, with each
# instruction set that this processor has, on one thread and on three.
set -eu
output=$1 source=$2
shift 2
for compiler; do :; done
"$compiler" -O1 -w "$source" -o "$output.serial" -lm
"$output.serial" >"$output.want"
test -s "$output.want"
"$@" -O2 "$source" -o "$output" -lm
for isa in portable avx2 avx512; do
  for threads in 1 3; do
    PRANGE_ISA=$isa PRANGE_NUM_THREADS=$threads PRANGE_MIN_WORK=0 "$output" >"$output.got"
    diff "$output.want" "$output.got" || {
      echo "with $isa on $threads threads"
      exit 1
    }
  done
done
