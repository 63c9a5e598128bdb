// The last value so far is a scan, in a variable or in the array itself.
#include <math.h>
#include <stdio.h>

double hold(int n, const double *x, double *y) {
    double t = 0.5;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan
        if (x[i] > 63) t = x[i];
        y[i] = t;
    }
    return t;
}

void spread(int n, double *y) {
#pragma prange
    for (int i = 1; i < n; i++) // expect: parallel scan
        y[i] = y[i - 1];
}

// There is no element before the first, which is never read.
void from_heads(int n, const double *x, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        y[i] = x[i] == x[0] ? i : y[i - 1];
}

void fill_gaps(int n, double *y) {
#pragma prange
    for (int i = n - 2; i >= 0; i--) // expect: parallel scan
        if (y[i] < 60) y[i] = y[i + 1];
}

void envelope(int n, double *y) {
#pragma prange
    for (int i = 1; i < n; i++) // expect: parallel scan
        if (y[i] < y[i - 1]) y[i] = y[i - 1];
}

void best_so_far(int n, const double *x, double *y) {
    double best = -99;
    int at = -1;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan
        if (x[i] + i / 64 > best) { best = x[i] + i / 64; at = i; }
        y[i] = at;
    }
}

void rows_from_lengths(int n, const double *x, double **rows) {
#pragma prange
    for (int i = 1; i < n; i++) // expect: parallel scan
        rows[i] = rows[i - 1] + (x[i] > 0);
}

// What is carried depends on what was carried.
void held_if_larger(int n, const double *x, double *y) {
    double t = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        if (fabs(x[i] - t) > 30) t = x[i];
        y[i] = t;
    }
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
    static double x[3001], y[3000], *rows[3000] = {y};
    fill(3000, x, 1);
    printf("%g\n", hold(3000, x, y)), show(3000, y);
    from_heads(3000, x, y), show(3000, y);
    best_so_far(3000, x, y), show(3000, y);
    held_if_larger(3000, x, y), show(3000, y);
    fill(3000, y, 2), fill_gaps(3000, y), show(3000, y);
    fill(3000, y, 3), y[1000] = y[1600] = NAN, envelope(3000, y), show(3000, y);
    spread(3000, y), show(3000, y);
    rows_from_lengths(3000, x, rows);
    printf("%td %td\n", rows[1234] - y, rows[2999] - y);
}
