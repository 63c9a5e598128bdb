#!/bin/sh
# Runs a program with every parallel loop sent to three threads, and prints its trace before its output.
output=$(env PRANGE_TRACE=1 PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 "$@" 2>&1) || { echo "$output" >&2; exit 1; }
echo "$output"
