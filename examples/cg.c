// Conjugate gradients on a sparse matrix in compressed rows. Neighbouring loops are fused where that is safe, and on a
// GPU the vectors stay on the device from one step to the next. Usage: cg [unknowns]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Matrix {
  long rows;
  long *start, *column; // row i has the entries from start[i] to start[i + 1]
  double *value;
} Matrix;

static void *allocate(long count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory)
    abort();
  return memory;
}

// Solves a x = b from x = 0, and returns the norm of the residual.
static double solve(const Matrix *a, const double *b, double *x, int steps) {
  long n = a->rows;
  double *r = allocate(n, sizeof *r), *p = allocate(n, sizeof *p), *q = allocate(n, sizeof *q);
  double rr = 0;
#pragma prange
  for (long i = 0; i < n; i++) {
    r[i] = p[i] = b[i];
    rr += b[i] * b[i];
  }

  for (int step = 0; step < steps; step++) {
    double pq = 0, next_rr = 0;
#pragma prange
    for (long i = 0; i < n; i++) {
      double sum = 0;
      for (long k = a->start[i]; k < a->start[i + 1]; k++)
        sum += a->value[k] * p[a->column[k]];
      q[i] = sum;
      pq += p[i] * sum;
    }
    double alpha = rr / pq;
#pragma prange
    for (long i = 0; i < n; i++)
      x[i] += alpha * p[i];
#pragma prange
    for (long i = 0; i < n; i++) {
      r[i] -= alpha * q[i];
      next_rr += r[i] * r[i];
    }
    double beta = next_rr / rr;
#pragma prange
    for (long i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
    rr = next_rr;
  }
  free(r);
  free(p);
  free(q);
  return sqrt(rr);
}

static Matrix tridiagonal(long n) {
  Matrix a = {n, allocate(n + 1, sizeof(long)), allocate(3 * n, sizeof(long)), allocate(3 * n, sizeof(double))};
  long entries = 0;
  for (long i = 0; i < n; i++) {
    for (long j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; j++) {
      a.column[entries] = j;
      a.value[entries++] = i == j ? 2.02 : -1;
    }
    a.start[i + 1] = entries;
  }
  return a;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 2000000;
  Matrix a = tridiagonal(n);
  double *b = allocate(n, sizeof *b), *x = allocate(n, sizeof *x);
  for (long i = 0; i < n; i++)
    b[i] = (double)(i % 10);

  double residual = solve(&a, b, x, 50);
  printf("residual %.3g, middle %.4f\n", residual, x[n / 2]);
  free(a.start);
  free(a.column);
  free(a.value);
  free(b);
  free(x);
}
