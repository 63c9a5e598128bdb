// Sums into rows that lie anywhere. What is between the rows may be the input, or not be mapped at all.
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

void centres(int n, int d, const int *label, double **x, double **sum) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded +
        for (int j = 0; j < d; j++) sum[label[i]][j] += x[i][j];
}

void confusion(int n, const int *truth, const int *guess, long **table) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel +
        table[truth[i]][guess[i]]++;
}

void deposit(int n, const int *x, const int *y, long ***grid) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: accepted
        grid[x[i] % 2][y[i] % 3][i % 4] += i;
}

struct atom { double x, force; };

void pull(int n, const int *from, const int *to, struct atom **atoms) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel +
        double stretch = atoms[from[i]]->x - atoms[to[i]]->x;
        atoms[from[i]]->force -= stretch;
        atoms[to[i]]->force += stretch;
    }
}

void mark_edges(int n, const int *from, const int *to, long **edges) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel last
        edges[from[i]][to[i] / 2] = 7;
}

int main(void) {
    enum { N = 3000, D = 6, K = 5, PAGE = 65536 };
    static int label[N], guess[N];
    static double *x[N], *sum[K];
    static long *table[K];
    char *pages = mmap(NULL, 2 * K * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int k = 0; k < K; k++) {
        mprotect(pages + 2 * k * PAGE, PAGE, PROT_READ | PROT_WRITE);
        table[k * 3 % K] = (long *)(pages + 2 * k * PAGE) + k;
    }
    for (int i = 0; i < N; i++) {
        label[i] = i * i % 11 % K, guess[i] = i % 7 % K;
        x[i] = malloc(D * sizeof **x);
        for (int j = 0; j < D; j++) x[i][j] = (i + j) % 13;
        if (i % 600 == 7) sum[i / 600 * 2 % K] = calloc(D, sizeof **sum);
    }
    confusion(N, label, guess, table);
    table[1] = table[3] + 1;
    confusion(N, label, guess, table);
    deposit(N, label, guess, (long **[]){table, table + 2});
    mark_edges(N / 300, label, guess, table);
    static struct atom pool[40], *atoms[K];
    for (int k = 0; k < K; k++) atoms[k] = &pool[k * k * 2], atoms[k]->x = k * k;
    pull(N, label, guess, atoms);
    for (int k = 0; k < K; k++) printf("%g\n", atoms[k]->force);
    centres(N, D, label, x, sum);
    sum[3] = x[N - 9];
    centres(N, D, label, x, sum);
    for (int k = 0; k < K; k++)
        for (int j = 0; j < K; j++) printf("%g %ld\n", sum[k][j], table[k][j]);
}
