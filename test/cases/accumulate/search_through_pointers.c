// A search that answers through pointers, which it touches only if it finds something.
#include <stdio.h>

enum { N = 3000 };

static int find(int n, const double *x, double key, int *at) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel first
        if (x[i] == key) {
            *at = i;
            return 1;
        }
    return 0;
}

static void count_a_hit(int n, const double *x, double limit, long *hits, float *value) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel first
        if (x[i] > limit) {
            *hits += i;
            if (value) *value = x[i];
            break;
        }
}

int main(void) {
    static double x[N];
    int at = -1;
    long hits = 100;
    float value = -1;
    for (int i = 0; i < N; i++) x[i] = i * i % 1009;
    int found = find(N, x, x[700], &at);
    printf("%d %d %d\n", found, at, find(N, x, -5, NULL));
    count_a_hit(N, x, 1000, &hits, &value);
    count_a_hit(N, x, 900, &hits, NULL);
    count_a_hit(N, x, 2000, NULL, NULL);
    printf("%ld %g\n", hits, value);
}
