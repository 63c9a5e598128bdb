// The reports hold every loop, and stay well-formed whatever bytes the source and its name hold.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sed 's/STRAY/\xff\x01/' %s > $'odd "\xe9.c'
// RUN: %prange --report=r.json --report=r.html odd*.c -o out.c
// RUN: %python %S/Inputs/read_reports.py r.json r.html | FileCheck %s
// CHECK: version=1 one_file=True
#include <stdlib.h>

double twice(int n, int m, double *y, double *z, const double *x) {
  double total = 0; /* </code><script>alert("&lt;")</script> STRAY */
  // CHECK: #0 twice:[[@LINE+2]] parallel openmp fused_into=None reductions=[] guards=True hoisted=[]
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = 2 * x[i];
  // CHECK: #1 twice:[[@LINE+2]] fused openmp fused_into=0 reductions=[{'variable': 'total', 'operator': '+'}]
#pragma prange
  for (int i = 0; i < n; i++)
    total += y[i];
  // CHECK: #2 twice:[[@LINE+2]] parallel {{.*}} hoisted=['row']
#pragma prange
  for (int i = 0; i < m; i++) {
    double *row = malloc(n * sizeof *row);
    for (int j = 0; j < n; j++)
      row[j] = i + j;
    z[i] = row[i % n];
    free(row);
  }
  // CHECK: #3 twice:[[@LINE+2]] serial None {{.*}} reason={{.*}}'rand'
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = rand();
  return total;
}
// CHECK: scripts=0 pictures=2 broken_links=[]
// CHECK: /* </code><script>alert("&lt;")</script> �� */
// CHECK: out.omp.c

// A folder gets both reports for each source, also for one with no loop. One file cannot serve two sources.
// RUN: cp %S/Inputs/*.[ch] . && mkdir other && cp sum.[ch] other
// RUN: %prange --report=all/ %cc -fsyntax-only main.c sum.c other/sum.c
// RUN: ls all/main.c.json all/main.c.html all/sum.c.json all/sum.c.html all/sum.c-*.json all/sum.c-*.html
// RUN: %{status} 2 %prange --report=one.json %cc main.c sum.c | grep 'name a folder'
