// Records and what has linkage are one entity across files; static names are each file's own.
// RUN: %{same} --with=%S/Inputs/other.c %cc %s %S/Inputs/other.c
// RUN: %prange %s -o %t.c 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}'measure'
#include "Inputs/each.h"

struct shape { double scale; struct shape *next; };
double measure(const struct shape *shape, int i);

static double step(int i) { return -i; }
static double at(int i) { return measure(&(struct shape){1.5, 0}, i) + step(i); }
