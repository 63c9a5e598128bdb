// The HTML report in a real browser: its colours, what clicks open, and that source text can do nothing.
// REQUIRES: chromium
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: grep -v '^//' %s > '<img src=name.png>.c'
// RUN: %{status} 1 %prange --report=error.html \<*.c -o out.c -- -DCONFLICT
// RUN: %prange --report=r.html \<*.c -o out.c
// RUN: %python %S/Inputs/browse.py r.html error.html | FileCheck %s
//
// CHECK: title: prange: <img src=name.png>.c
// CHECK-NEXT: #0 parallel rgb(26, 127, 55)
// CHECK-NEXT: #1 fused rgb(11, 107, 203)
// CHECK-NEXT: #2 parallel rgb(26, 127, 55)
// CHECK-NEXT: #3 nested rgb(122, 95, 192)
// CHECK-NEXT: #4 serial rgb(168, 101, 0)
// CHECK-NEXT: at first:{{$}}
// CHECK-NEXT: after a click on the line: loop-0{{$}}
// CHECK-NEXT: after a click in the tree: loop-0 loop-4{{$}}
// CHECK: /* </code></div><script>document.title = "ran"</script><img src="x.png" onerror="x()"> &amp; */
// CHECK: 'y': each iteration has its own y[i]
// CHECK-NOT: sum into 'total'
// CHECK: the loop calls 'rand'
// CHECK: linked: #line
// CHECK-NEXT: active elements: 0
// CHECK-NEXT: requests: r.html{{$}}
//
// An error is open from the start.
// CHECK: #5 error rgb(207, 34, 46)
// CHECK-NEXT: at first: loop-5{{$}}
// CHECK: iteration i = 2 reads y[1]
// CHECK: requests: error.html{{$}}
#include <stdlib.h>

double kinds(int n, double *restrict y, double (*restrict z)[8]) {
  double total = 0; /* </code></div><script>document.title = "ran"</script><img src="x.png" onerror="x()"> &amp; */
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = 2 * i;
#pragma prange
  for (int i = 0; i < n; i++)
    total += y[i];
#pragma prange
  for (int i = 0; i < 100; i++)
#pragma prange
    for (int j = 0; j < 8; j++)
      z[i][j] = total;
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = rand();
#ifdef CONFLICT
#pragma prange
  for (int i = 1; i < n; i++)
    y[i] = y[i - 1] * y[i - 1] + 1;
#endif
  return total;
}
