// An error names both accesses, the calls that lead to them and two iterations; a warning names the cause and the fix.
// RUN: not %prange %s -o %t.c 2>&1 | FileCheck %s
#include <stdlib.h>

struct bead {
  double mass, position[3];
};

static void pull(struct bead *b) { b->position[1] = b[-2].position[1] * b[-2].position[1]; }

// CHECK: messages.c:9:{{.*}} error: iterations of this loop depend on each other through 'chain'
// CHECK: 'pull'
// CHECK: note: iteration i = 4 reads chain[2].position[1], which iteration i = 2 writes, when n = 5
void through_helper(int n, struct bead *chain) {
#pragma prange
  for (int i = 2; i < n; i++)
    pull(chain + i);
}

// CHECK: error: iterations of this loop depend on each other through 'state'
// CHECK: note: iteration k = 7 reads state, which iteration k = 10 writes
double through_scalar(double state) {
#pragma prange
  for (int k = 10; k > -100; k -= 3)
    state = 1 / state + k;
  return state;
}

// Only some data make these conflict.
// CHECK: warning: iterations of this loop may depend on each other through 'x'
// CHECK: note: add 'independent'
void by_data(int n, double *x) {
#pragma prange
  for (int i = 1; i < n; i++)
    if (x[i] < 0)
      x[i] = x[i - 1] * x[i - 1];
}

// CHECK: warning: all iterations write 'work'
// CHECK: note: if it is scratch, add 'private(work[0:length])'
void unproved_scratch(int n, int m, const int *key, int *work, int *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++)
      work[k] = i + k;
    y[i] = work[key[work[0]] + work[m - 1]];
  }
}

// CHECK: warning: the loop calls 'rand'
// CHECK: note: for random numbers, use 'prange_uniform
void hidden_state(int n, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = rand();
}

// The bound and the subscript are one number, whatever their types.
// CHECK: note: iteration i = 1 {{.*}} a[2], which iteration i = 0 {{.*}}, when n = 2{{$}}
void converted_bound(int n, const int *at, double *a) {
#pragma prange
  for (size_t i = 0; i < (size_t)n; i++) {
    a[at[i]] = 1;
    a[n] = 1 / a[n];
  }
}

struct flags {
  int count;
  unsigned first : 4, second : 9;
};

// Fields have the names that the user gave them.
// CHECK: note: iteration i = 1 {{.*}} flags[0].second, which iteration i = 0 {{.*}}, when flags->count = 2{{$}}
void named_fields(struct flags *flags) {
#pragma prange
  for (int i = 0; i < flags->count; i++)
    flags->second = flags->second * flags->second + i;
}
