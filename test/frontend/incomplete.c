// Objects whose type is never completed, as MPI's handles are, can be named in a function with a marked loop.
// RUN: %prange --werror --diagnostics=1 %s | FileCheck %s
extern struct handle world;
extern enum later mode;
extern void end_of_data;
extern int table[];

void compare(int n, const void **handles, int *kind) {
  // CHECK: #0 (parallel)
#pragma prange
  for (int i = 0; i < n; i++)
    kind[i] = handles[i] == &world ? 1 : handles[i] == &mode ? 2 : handles[i] == &end_of_data ? 3 : table[i];
}
