// Each iteration appends to its own row, which is mostly far shorter than the inner loop.
// gpu: optional
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void counted_in_array(int n, int most, const double *x, int *count, int *list) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        count[i] = 0;
        for (int j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < 2 && count[i] < most) list[i * most + count[i]++] = j;
    }
}

void unchecked(int n, int most, const double *x, int *count, int *list) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        int found = 0;
        for (int j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < 2) list[i * most + found++] = j;
        count[i] = found;
    }
}

void with_sizes(size_t n, const double *x, double *y) {
    double *near = malloc(n * sizeof *near);
#pragma prange
    for (size_t i = 0; i < n; i++) { // expect: parallel
        size_t found = 0;
        for (size_t j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < 2) near[found++] = x[j];
        for (size_t j = 0; j < found; j++) y[i] += near[j] * j;
    }
    free(near);
}

int main(void) {
    enum { N = 200 };
    static double x[N], y[N];
    static int count[N], list[N * N];
    for (int i = 0; i < N; i++) x[i] = i * 37 % 101;
    for (int call = 0; call < 4; call++) {
        const int most[] = {4, 8, N, 5};
        (call ? unchecked : counted_in_array)(N, most[call], x, count, list);
        long sum = 0;
        for (int i = 0; i < N * N; i++) sum += list[i] * (i % 13) + count[i % N];
        printf("%ld\n", sum);
    }
    with_sizes(N, x, y);
    for (int i = 0; i < N; i++) printf("%g\n", y[i]);
}
