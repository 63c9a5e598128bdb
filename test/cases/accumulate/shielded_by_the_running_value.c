// Code that the serial loop skips because of a running value may trap or hang, so a part of the loop must skip it too.
// gpu: optional
#include <stdio.h>

enum { N = 300 };
static int d[N], q[N];

static int capped(int n, const int *x, int most) {
    int count = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (count < most && x[i] > 0) count++;
    return count;
}

static int divides_if_better(int n) {
    int best = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (d[i] > best && 100 / q[i]) best = d[i];
    return best;
}

static int collatz_steps(unsigned value) {
    int steps = 0;
    for (; value != 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

static int steps_of_the_best(int n) {
    int best = -1, steps = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (d[i] > best) best = d[i], steps = collatz_steps(q[i]);
    return steps;
}

static void two_operators(int n, int *any, int *bits) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        any[i % 4] = any[i % 4] || d[i] > 5;
        bits[i % 4] |= d[i] & 6;
    }
}

static int weights[2] = {1, 1};
static int weighted(int a, int b) { return a + b * weights[0]; }

static int combiner_reads_the_output(int n, int *out) {
    int total = 0;
#pragma prange reduce(weighted: total)
    for (int i = 0; i < n; i++) { // expect: any
        out[i] = 2;
        total = weighted(total, d[i]);
    }
    return total;
}

int main(void) {
    int any[4] = {0}, bits[4] = {0}, out[N];
    for (int i = 0; i < N; i++) d[i] = i % 7;
    d[0] = 99, q[0] = 27;
    printf("%d %d %d %d\n", capped(N, NULL, 0), capped(N, d, 9), divides_if_better(N), steps_of_the_best(N));
    two_operators(N, any, bits);
    printf("%d %d\n", any[1], bits[1]);
    two_operators(N, bits, bits);
    printf("%d %d %d %d\n", bits[0], bits[1], bits[2], bits[3]);
    printf("%d %d\n", combiner_reads_the_output(N, out), combiner_reads_the_output(2, weights));
}
