// Accumulations whose running value is copied out and back, and a maximum that computes its candidate twice.
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef struct { double c[3]; } vector;

static vector add(vector a, vector b) {
    for (int k = 0; k < 3; k++) a.c[k] += b.c[k];
    return a;
}

vector total(int n, const vector *v) {
    vector sum = {{1, 2, 3}};
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel +
        sum = add(sum, v[i]);
    return sum;
}

void by_bin(int n, const double *x, double *h) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel +
        int bin = (int)x[i] & 15;
        double t = h[bin];
        for (int j = 0; j < i % 4; j++) t = fma(x[j], x[i], t);
        if (x[i] > 0) h[bin] = t; else h[bin] = t - 1;
    }
}

// Where the two bins are one, an update is lost.
void two_bins(int n, const double *x, double *h) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        int a = (int)x[i] & 15, b = (int)x[i / 2] & 15;
        double left = h[a], right = h[b];
        h[a] = left + 1;
        h[b] = right + 2;
    }
}

static double norm(const double *x, int m) {
    double sum = 0;
    for (int j = 0; j < m; j++) sum += x[j] * x[j];
    return sum;
}

double longest(int n, int m, const double *x) {
    double most = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel max
        most = MAX(most, norm(x + i * m, m));
    return most;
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
    static double x[3000], h[16];
    static vector v[1000];
    fill(3000, x, 1);
    for (int i = 0; i < 3000; i++) v[i / 3].c[i % 3] = x[i];
    vector sum = total(1000, v);
    show(3, sum.c);
    by_bin(3000, x, h), show(16, h);
    two_bins(3000, x, h), show(16, h);
    printf("%g\n", longest(600, 5, x));
}
