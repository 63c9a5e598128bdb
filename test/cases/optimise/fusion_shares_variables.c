// Neighbours that use one variable, or one place in memory, for different things.
#include <math.h>
#include <stdio.h>

double sum_then_maximum(int n, const double *x, const double *y) {
    double t = -1e5;
#pragma prange
    for (int i = 0; i < n; i++) t += x[i]; // expect: parallel
    t *= 2;
#pragma prange
    for (int i = 0; i < n; i++) t = fmax(t, y[i]); // expect: parallel
#pragma prange
    for (int i = 0; i < n; i++) t -= x[i]; // expect: parallel
    return t;
}

int least_of_both(int n, const double *x, const double *y) {
    double least = 1e9;
    int at = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (x[i] < least) least = x[i], at = i;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (y[i] < least) least = y[i], at = -i;
    return at;
}

void second_starts_again(int n, const double *x, const double *y, double *total) {
#pragma prange
    for (int i = 0; i < n; i++) *total += x[i]; // expect: parallel
#pragma prange
    for (int i = 0; i < n; i++) *total = i ? *total + y[i] : y[i]; // expect: parallel
}

void pointer_moves_between(int n, const double *x, double *p, double *z) {
#pragma prange
    for (int i = 0; i < n; i++) p[i] = x[i]; // expect: parallel
    p++;
#pragma prange
    for (int i = 0; i < n; i++) z[i] = p[i]; // expect: parallel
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
    static double x[1002], y[1002], z[1002];
    double total = 5;
    fill(1002, x, 1);
    fill(1002, y, 2);
    second_starts_again(1001, x, y, &total);
    printf("%.1f %d %.1f\n", sum_then_maximum(1001, x, y), least_of_both(1001, x, y), total);
    pointer_moves_between(1001, x, y, z);
    show(1002, z);
}
