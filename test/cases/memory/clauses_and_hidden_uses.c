// A variable that a clause names, or that unknown code writes, is also used where the loop's text does not show it.
// gpu: optional
#include <math.h>
#include <stdio.h>

static int total;
static double current;

static int add(int a, int b) { return a + b; }
static int peek(void) { return total; }
static double deep_current(int depth) { return depth ? deep_current(depth - 1) + 1 : current; }

void watched_reduction(int n, double *y) {
#pragma prange reduce(add: total)
    for (int i = 0; i < n; i++) { // expect: accepted
        total = add(total, i % 5);
        y[i] += peek();
    }
}

void private_global(int n, double *y) {
#pragma prange private(current)
    for (int i = 0; i < n; i++) { // expect: accepted
        current = y[i];
        y[i] = deep_current(i % 4);
    }
}

long written_by_the_library(int n) {
    int value = 0;
    long sum = 0;
#pragma prange independent
    for (int i = 0; i < n; i++) { // expect: accepted
        sscanf(i % 2 ? "12" : "5", "%d", &value);
        sum += value;
    }
    return sum;
}

double norm(int n, const double *y) {
    double length = 0;
#pragma prange reduce(hypot: length)
    for (int i = 0; i < n; i++) length = hypot(length, y[i]); // expect: parallel
    return length;
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * (1 + i % 101);
    printf("%.12e\n", sum);
}

int main(void) {
    static double y[1001];
    watched_reduction(1001, y);
    private_global(1001, y);
    show(1001, y);
    printf("%ld %.6e\n", written_by_the_library(1001), norm(1001, y));
}
