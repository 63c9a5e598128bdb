// Each step seems to add something unrelated to the running value, but that went through the iteration's own memory.
#include <math.h>
#include <stdio.h>
#include <string.h>

static void slope(const double *state, double *change) {
    for (int k = 0; k < 2; k++) change[k] = -0.5 * state[k];
}

double euler(int n, const double *force) {
    double position = 1;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        double state[2] = {position, force[i]}, change[2];
        slope(state, change);
        position += 0.125 * change[0] + change[1];
    }
    return position;
}

long by_condition(int n) {
    long total = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        int step[2] = {1, 2};
        if (total > 50) step[i & 1] = 0;
        total += step[0] + step[1];
    }
    return total;
}

double by_library(int n, const double *x) {
    double phase = 0.25;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        double whole;
        modf(phase, &whole);
        phase += x[i] - whole;
    }
    return phase;
}

unsigned by_bytes(int n) {
    unsigned hash = 1;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        unsigned char bytes[sizeof hash];
        memcpy(bytes, &hash, sizeof hash);
        hash ^= bytes[0] * 7 + i;
    }
    return hash;
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

int main(void) {
    static double x[1001];
    fill(1001, x, 1);
    printf("%.9e %ld %.9e %u\n", euler(1001, x), by_condition(1001), by_library(1001, x), by_bytes(1001));
}
