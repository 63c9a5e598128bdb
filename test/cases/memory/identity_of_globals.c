// Helpers and loops must see the caller's own objects: constants at their real addresses, and its thread's variables.
// gpu: optional
#include <stdio.h>

struct species { double mass; };
static const struct species hydrogen = {1}, oxygen = {16};
static const double levels[4] = {1, 2, 4, 8};
static _Thread_local double offset;

int count_hydrogen(int n, const struct species **atoms) {
    int count = 0;
#pragma prange
    for (int i = 0; i < n; i++) count += atoms[i] == &hydrogen; // expect: parallel +
    return count;
}

void choose_levels(int n, const double **chosen) {
#pragma prange
    for (int i = 0; i < n; i++) chosen[i] = &levels[i * i % 4]; // expect: parallel
}

static double deep_offset(int depth) { return depth ? deep_offset(depth - 1) + 1 : offset; }

void add_offset(int n, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) y[i] += deep_offset(i % 4); // expect: accepted
}

static double weight(int k) {
    static double table[] = {1, 3, 3, 1};
    return table[k % 4];
}

static int *counter(void) {
    static int count;
    return &count;
}

void weigh(int n, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) y[i] *= weight(i); // expect: parallel
#pragma prange
    for (int i = 0; i < n; i++) y[i] += ++*counter(); // expect: accepted
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * (1 + i % 101);
    printf("%.12e\n", sum);
}

int main(void) {
    static const struct species *atoms[1001];
    static const double *chosen[1001];
    static double y[1001];
    for (int i = 0; i < 1001; i++) atoms[i] = i % 3 ? &hydrogen : &oxygen;
    choose_levels(1001, chosen);
    for (int i = 0; i < 1001; i++) y[i] = chosen[i] - levels;
    offset = count_hydrogen(1001, atoms);
    add_offset(1001, y);
    weigh(1001, y);
    show(1001, y);
}
