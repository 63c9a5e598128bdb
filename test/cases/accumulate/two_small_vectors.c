// Two short inner loops, each of which sums into a vector of three.
#include <stdio.h>

void moments(int n, const double *x, const double *v, double *centre, double *momentum) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel +
        for (int d = 0; d < 3; d++) centre[d] += x[3 * i + d];
        for (int d = 0; d < 3; d++) momentum[d] += v[3 * i + d];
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
    static double x[3003], v[3003], sums[6];
    fill(3003, x, 1);
    fill(3003, v, 2);
    moments(1001, x, v, sums, sums + 3);
    show(6, sums);
}
