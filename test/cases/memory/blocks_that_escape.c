// A block that the function allocates is not its own if it is returned, or has a second name.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>

struct vector { int n; double *data; };
static double *global;

double *returned_temporary(int n, const double *x, double *y) {
    double *t = malloc(n * sizeof *t);
#pragma prange
    for (int i = 0; i < n; i++) t[i] = 2 * x[i]; // expect: parallel
#pragma prange
    for (int i = 0; i < n; i++) y[i] = t[i] + 1; // expect: fused
    return t;
}

struct vector returned_scratch(int n, const double *x, double *y) {
    double *t = calloc(4, sizeof *t);
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        for (int j = 0; j < 4; j++) t[j] = x[i] + j;
        y[i] = t[i & 3];
    }
    return (struct vector){4, t};
}

void chained_assignment(int n) {
    double *p = global = calloc(n + 1, sizeof *p);
#pragma prange
    for (int i = 0; i < n; i++) p[i + 1] = global[i] + 1; // expect: accepted
}

double pointer_into_vla(int n) {
    double a[n + 1], *next = a + 1;
    a[0] = 0;
#pragma prange
    for (int i = 0; i < n; i++) next[i] = 0.5 * a[i] + 1; // expect: accepted
    return a[n];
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
    static double x[1001], y[1001];
    fill(1001, x, 1);
    double *t = returned_temporary(1001, x, y);
    show(1001, t);
    struct vector scratch = returned_scratch(1001, x, y);
    show(scratch.n, scratch.data);
    show(1001, y);
    chained_assignment(1000);
    show(1001, global);
    printf("%.9f\n", pointer_into_vla(1000));
    free(t), free(scratch.data), free(global);
}
