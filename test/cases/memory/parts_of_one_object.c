// Scratch and sums that lie in one struct or array with the loop's other data.
// gpu: optional
#include <stdio.h>
#include <string.h>

enum { N = 300, M = 8 };
struct model {
    int length;
    double in[N + M], work[M], sums[M];
    int order[M];
    double out[N];
};
static struct model model;
static double pool[(N + 1) * M], out[N];

static void show(const char *name, int n, const double *x) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] * (i % 11 + 1);
    printf("%s %.12g\n", name, sum);
}

static void axpy(int n, double a, const double *x, double *y) {
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static void in_members(struct model *s, int n, const double *other) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded +
        for (int j = 0; j < s->length; j++) s->work[j] = s->in[i + j] + other[j];
        s->out[i] = s->work[0] * s->work[s->length - 1];
        axpy(s->length, 2, s->in + i, s->sums);
    }
    show("members", N, s->out), show("work", M, s->work), show("sums", M, s->sums);
}

static void subscripted_by_scratch(struct model *s, int n) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        memcpy(s->work, s->in + i, sizeof s->work);
        for (int j = 0; j < M; j++) s->order[j] = (i + j) % M;
        s->out[i] = s->work[s->order[i % M] & (M - 1)];
    }
    show("subscripted", N, s->out), show("work", M, s->work);
}

static void in_a_spare_row(int n, int m, int spare, double *a, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        for (int j = 0; j < m; j++) a[spare * m + j] = a[i * m + j] + 1;
        for (int j = 0; j < m; j++) y[i] += j * a[spare * m + m - 1 - j];
    }
    show("row", N, y), show("pool", (N + 1) * M, a);
}

static void summed_at_an_offset(int n, int m, int offset, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded +
        for (int j = 0; j < m; j++) a[offset + j] += a[i + j] > 6;
    show("offset", (N + 1) * M, a);
}

int main(void) {
    model.length = M - 1;
    for (int i = 0; i < N + M; i++) model.in[i] = i * i % 13;
    for (int i = 0; i < (N + 1) * M; i++) pool[i] = i * i % 11;
    in_members(&model, N, pool), in_members(&model, N, model.work);
    subscripted_by_scratch(&model, N);
    in_a_spare_row(N, M, N, pool, out), in_a_spare_row(N, M, N - 9, pool, out);
    summed_at_an_offset(N, M, N + M - 1, pool), summed_at_an_offset(N, M, N - 9, pool);
}
