// A matrix is declared as large as it may get, and its loops run over the part that is used.
#include <stdio.h>
#include <string.h>

enum { MOST = 12 };
static double g[MOST][MOST], h[MOST][MOST], flat[2 * MOST * MOST];

static void show(const char *name) {
    double sum = 0;
    for (int i = 0; i < MOST * MOST; i++) sum += (g[i / MOST][i % MOST] + flat[i] + flat[2 * i]) * (i % 11 + 1);
    printf("%s %.12g\n", name, sum);
}

static void declared(int n, double a[][MOST], double b[][MOST]) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        for (int j = 0; j < n; j++) a[i][j] = b[i][j] + i * j;
    show("rows");
#pragma prange
    for (int j = 0; j < n; j++) // expect: parallel
        for (int i = 1; i < n; i++) a[i][j] = a[i - 1][j] / 2 + a[i][j];
    show("columns");
#pragma prange
    for (int j = 0; j < n; j++) // expect: parallel
        a[0][j] = a[1][j], a[n - 1][j] = a[n - 2][j] + 1;
    show("borders");
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        memcpy(b[i], a[i], n * sizeof a[i][0]);
}

static void with_a_constant_stride(int n, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 0; j < n; j++) a[i * MOST + j] = a[i * MOST + j] / 2 + i;
    show("flat");
}

static double planes[2][MOST][MOST];

static void between_planes(int n) {
#pragma prange
    for (int i = 1; i < n - 1; i++) // expect: parallel
        for (int j = 1; j < n - 1; j++) planes[1][i][j] = planes[0][i - 1][j] + planes[0][i + 1][j] + j;
    memcpy(g, planes[1], sizeof g);
    show("planes");
}

int main(void) {
    memset(planes, 0x3f, sizeof planes);
    between_planes(MOST);
    declared(MOST - 2, g, h), declared(MOST, g, h);
    with_a_constant_stride(MOST, flat), with_a_constant_stride(MOST + 1, flat);
}
