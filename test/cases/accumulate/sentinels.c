// Accumulations that start from "nothing yet". A NaN that comes first stays; one that starts a thread's share does not.
#include <math.h>
#include <stdio.h>

void least(int n, const double *x, int at) {
    double best = -39.75;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (i % 3 != 1 && (at < 0 || x[i] < best)) { best = x[i]; at = i; }
    printf("%d %g\n", at, best);
}

void range(int n, const double *x) {
    double low = 0, high = 0;
    int count = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel min max +
        if (x[i] == 1) continue;
        if (count == 0) {
            low = high = x[i];
        } else {
            if (x[i] < low) low = x[i];
            if (x[i] >= high) high = x[i];
        }
        count++;
    }
    printf("%d %g %g\n", count, low, high);
}

void span(int n, const double *x) {
    int first = -1, last = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel first last
        if (x[i] > 63) {
            if (first == -1) first = i;
            last = i;
        }
    printf("%d %d\n", first, last);
}

void closest(int n, const double *x, double offset) {
    double best = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded min
        for (int j = 0; j < 9; j++) {
            double d = x[i] * x[j] + offset;
            if (best < 0 || d < best) best = d;
        }
    printf("%g\n", best);
}

void first_is_different(int n, const double *x) {
    double best = 0;
    int is_first = 1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: unsafe
        if (is_first) { best = x[i] + 500; is_first = 0; }
        else if (x[i] < best) best = x[i];
    printf("%g\n", best);
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

int main(void) {
    static double x[3000];
    fill(3000, x, 1);
    for (int round = 0; round < 3; round++) {
        for (int n = 1; n <= 3000; n += 2999) {
            least(n, x, -1);
            least(n, x, 7);
            range(n, x);
            span(n, x);
            closest(n, x, 9000);
            closest(n, x, 0);
            first_is_different(n, x);
        }
        for (int i = round ? 0 : 25; i < 3000; i += 25) x[i] = NAN;
    }
}
