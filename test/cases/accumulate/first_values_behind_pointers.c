// These need what a pointer leads to before they start, yet may never touch it, and then it may be null.
#include <stdio.h>

enum { N = 2000, M = 4 };
typedef struct { long count; double least; } Tally;
static double x[N * M], y[N * M];
static int some[N], none[N];

static void show(const char *name, double a, double b) {
    double sum = 0;
    for (int i = 0; i < N * M; i++) sum += y[i] * (i % 7 + 1), y[i] = 0;
    printf("%s %g %g %.12g\n", name, a, b, sum);
}

static void masked_argmin(int n, const int *mask, double *least, int *at) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (mask[i] && x[i] < *least) *least = x[i], *at = i;
}

static void started_by_the_first(int n, double *least) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel min
        if (i == 0 || x[i] < *least) *least = x[i];
}

static void started_by_a_sentinel(int n, double *least, int *at) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (*at < 0 || x[i] < *least) *least = x[i], *at = i;
}

static void started_by_a_count(int n, const int *mask, Tally *tally) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (mask[i]) {
            if (tally->count == 0 || x[i] < tally->least) tally->least = x[i];
            tally->count++;
        }
}

static void masked_scan(int n, const int *mask, double *sum) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        if (mask[i]) y[i] = *sum += x[i];
}

static void filter_in_rows(int n, int m, const double *in, double limit, double *out, int *count) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        for (int j = 0; j < m; j++)
            if (in[i * m + j] > limit) out[(*count)++] = in[i * m + j];
}

// The stop may come before the first element that is kept.
static void filter_until(int n, const int *mask, double stop, int *count) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan first
        if (mask[i]) y[(*count)++] = x[i];
        if (x[i] == stop) break;
    }
}

// Whether `at` is touched depends on the running maximum, and not on its first value.
static void behind_a_running_value(int n, const int *mask, double *greatest, int *at) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] > *greatest) {
            *greatest = x[i];
            if (mask[i]) y[(*at)++] = i;
        }
}

// Called in place, it divides by what it has just stored, and not by the zero that was there.
static void after_a_store(int n, const int *in, int *out, int *hits) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        out[i] = in[i] + 20;
        if (100 / in[i] > 3) y[i] = ++*hits;
    }
}

int main(void) {
    static int fours[N], zeros[N];
    int hits = 0;
    for (int i = 0; i < N; i++) fours[i] = 4;
    after_a_store(N, zeros, zeros, &hits), after_a_store(N, fours, zeros, &hits), show("in place", hits, 0);
    for (int i = 0; i < N * M; i++) x[i] = (i * i * 7 + 500) % 1009;
    for (int i = 0; i < N; i++) some[i] = i > 20 && i % 3;
    double value = 300;
    int at = -1;
    Tally tally = {0, -1};
    masked_argmin(N, none, NULL, NULL), masked_argmin(N, some, &value, &at), show("argmin", value, at);
    started_by_the_first(0, NULL), started_by_the_first(N, &value), show("first", value, 0);
    at = -1, value = -1;
    started_by_a_sentinel(0, NULL, NULL), started_by_a_sentinel(N, &value, &at), show("sentinel", value, at);
    started_by_a_count(N, none, NULL), started_by_a_count(N, some, &tally), show("count", tally.least, tally.count);
    masked_scan(N, none, NULL), masked_scan(N, some, &value), show("scan", value, 0);
    at = 3;
    filter_in_rows(N, M, x, 2000, NULL, NULL), filter_in_rows(N, M, x, 700, y, &at), show("rows", at, 0);
    at = 3;
    filter_until(N, some, x[5], NULL), filter_until(N, some, x[400], &at), show("until", at, 0);
    x[0] = 2000, value = 0;
    behind_a_running_value(N, some, &value, NULL), show("running", value, 0);
}
