// A maximum of which only the place is kept: a pointer, a row's number, or the value whose size counts.
#include <math.h>
#include <stdio.h>

typedef struct { double mass; int kind; } body;
typedef struct { double value; int at; } pair;

body *heaviest(body *all, int n) {
    body *best = all;
#pragma prange
    for (body *p = all; p < all + n; p++) // expect: parallel argmax
        if (p->mass > best->mass) best = p;
    return best;
}

body *lightest_of(body *all, int n, int kind) {
    body *best = NULL;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (all[i].kind == kind && (!best || all[i].mass <= best->mass)) best = &all[i];
    return best;
}

int pivot(double **rows, int n, int k) {
    int at = k;
#pragma prange
    for (int i = k + 1; i < n; i++) // expect: parallel argmax
        if (fabs(rows[i][k]) > fabs(rows[at][k])) at = i;
    return at;
}

// The first place may be no place at all, if nothing is compared with it.
int least_above(const double *x, int n, double floor, int at) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (x[i] > floor && x[i] < x[at]) at = i;
    return at;
}

double peak(const double *x, int n) {
    double most = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmax
        if (fabs(x[i] - 30) > fabs(most)) most = x[i] - 30;
    return most;
}

static pair better(pair a, pair b) { return b.value < a.value ? b : a; }

int by_value(const double *x, int n) {
    pair best = {1e9, -1};
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        best = better(best, (pair){x[i], i});
    return best.at;
}

// The champion loses its mass as soon as it has won.
body *spent(body *all, int n, body *best) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        if (all[i].mass > best->mass) best = &all[i];
        all[i].mass = 0;
    }
    return best;
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

int main(void) {
    static double x[3010], *rows[3000];
    static body all[3000], other = {-50, 0};
    fill(3010, x, 1);
    for (int i = 0; i < 3000; i++) all[i] = (body){x[i], i % 5}, rows[i] = x + i * 7 % 3000;
    printf("%td %td %d\n", heaviest(all, 3000) - all, lightest_of(all, 3000, 3) - all, !lightest_of(all, 3000, 9));
    printf("%d %d %d\n", pivot(rows, 3000, 2), least_above(x, 3000, 0, 5), least_above(x, 3000, 99, 2000000000));
    printf("%g %d %td\n", peak(x, 3000), by_value(x, 3000), spent(all, 3000, &other) - all);
}
