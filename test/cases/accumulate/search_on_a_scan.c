// Loops that stop when a running value says so, in each of the search's rounds and never.
#include <math.h>
#include <stdio.h>

int choose(int n, const double *w, double r) {
    double sum = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan first
        sum += fabs(w[i]);
        if (sum >= r) return i;
    }
    return -1;
}

int first_few(int n, const double *x, int most, double *out) {
    int k = 0;
#pragma prange
    for (int i = 0; i < n && k < most; i++) // expect: parallel scan first
        if (x[i] > 0) out[k++] = x[i];
    return k;
}

// The part of the test that needs no running value still protects the division.
long two_ways_out(int n, const double *x, long limit) {
    long sum = 0;
    int i;
#pragma prange
    for (i = 0; i < n; i++) { // expect: parallel scan first
        int d = (int)x[i] + 38;
        if (d == 0 || sum > limit) break;
        sum += 1000 / d;
        if (sum < -limit) break;
    }
    return sum * 10000 + i;
}

// Past the stop, the count would lead out of the table.
int matches(int n, const double *x, const double *table) {
    int k = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: serial
        if (x[i] > 0 && table[k++] < 0) break;
    return k;
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += (isnan(x[i]) ? 99 : x[i]) * (1 + i % 101);
    printf("%.12e\n", sum);
}
int main(void) {
    static double x[5000], y[5000], table[] = {1, 2, -1};
    fill(5000, x, 1);
    for (double r = 1; r < 1e7; r *= 20) {
        int kept = first_few(5000, x, (int)r - 1, y);
        printf("%d %d %ld\n", choose(5000, x, r), kept, two_ways_out(5000, x, (long)r));
        show(5000, y);
    }
    printf("%d\n", matches(5000, x, table));
}
