// The caller sees the scratch afterwards, and its elements have different last writers.
// gpu: optional
#include <stdio.h>

void ragged(int n, const int *length, const double *x, double *scratch, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        int m = length[i];
        for (int j = 0; j < m; j++) scratch[j] = x[i + j];
        for (int j = 0; j < m; j++) y[i] += scratch[j] * scratch[m - 1 - j];
    }
}

void shrinking(int n, const double *x, double *scratch, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        for (int j = 0; j < n - i; j++) scratch[j] = x[i + j];
        y[i] += scratch[0] + scratch[n - i - 1];
    }
}

void sometimes(int n, int m, const double *x, double *scratch, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        if (x[i] < 30) continue;
        for (int j = 0; j < m; j++) scratch[j] = x[i] + j;
        for (int j = 0; j < m; j++) y[i] += scratch[m - 1 - j] * j;
    }
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * (1 + i % 101);
    printf("%.12e\n", sum);
}

int main(void) {
    static double x[420], y[400], scratch[400];
    static int length[400];
    fill(420, x, 1);
    for (int i = 0; i < 400; i++) length[i] = i * i % 19;
    shrinking(400, x, scratch, y);
    show(400, scratch);
    ragged(400, length, x, scratch, y);
    show(400, scratch);
    sometimes(400, 9, x, scratch, y);
    show(400, scratch);
    show(400, y);
}
