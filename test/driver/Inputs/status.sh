#!/bin/sh
# Usage: status.sh N COMMAND...  Fails unless the command exits with N. Its messages go to standard output.
expected=$1
shift
"$@" 2>&1
status=$?
[ "$status" -eq "$expected" ] || { echo "exit status $status, expected $expected" >&2; exit 1; }
