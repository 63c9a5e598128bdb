// Subscripts of an unsigned counter could wrap, which a guard rules out.
#include <stddef.h>
#include <stdio.h>

enum { N = 300 };
static int x[N + 1], y[N + 1], counts[N], lists[N * 4];

static void show(const char *name) {
    unsigned digest = 0;
    for (int i = 0; i <= N; i++) digest = digest * 31 + y[i], y[i] = i % 5;
    printf("%s %u\n", name, digest);
}

static void scans(size_t first, size_t n, const int *in, int *out) {
#pragma prange
    for (size_t i = first; i < n; i++) // expect: parallel scan
        out[i] = out[i - 1] + in[i];
    show("from a variable");
#pragma prange
    for (size_t i = n; i-- > 0;) // expect: parallel scan
        out[i] = out[i + 1] + in[i];
    show("downwards");
#pragma prange
    for (unsigned i = 0; i < n; i++) // expect: parallel scan
        out[i + 1] = out[i] + in[i];
    show("narrower than its bound");
}

static void wrapping(size_t first, size_t n, const int *in, int *out) {
#pragma prange
    for (size_t i = first; i < n; i++) // expect: any
        out[(unsigned char)i] = out[(unsigned char)(i - 1)] + in[i];
    show("wrapping");
}

static void last_of_scratch(size_t n, size_t m, const int *in, int *work, int *out) {
#pragma prange
    for (size_t i = 0; i < n; i++) { // expect: parallel
        for (size_t j = 0; j < m; j++) work[j] = in[i + j];
        out[i] = work[0] * work[m - 1];
    }
    show("scratch");
}

static void own_counts(size_t n, size_t m, int *count, int *list) {
#pragma prange
    for (size_t i = n; i-- > 0;) { // expect: parallel
        count[i] = 0;
        for (size_t j = 0; j < m; j++)
            if ((i + j) % 3) list[i * m + count[i]++] = j;
    }
    for (size_t i = 0; i < n; i++) y[i] = count[i] + list[i * m + 1];
    show("lists");
}

static void sorted_rows(int n, int m, int *a) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        for (int j = 1; j < m; j++) {
            int value = a[(size_t)i * m + j], k = j;
            for (; k > 0 && a[(size_t)i * m + k - 1] > value; k--) a[(size_t)i * m + k] = a[(size_t)i * m + k - 1];
            a[(size_t)i * m + k] = value;
        }
    show("sorted");
}

int main(void) {
    int work[4];
    for (int i = 0; i <= N; i++) x[i] = i * i % 17;
    scans(3, N, x, y);
    wrapping(0, N, x, y);
    last_of_scratch(N - 3, 4, x, work, y);
    sorted_rows(N / 7, 7, y);
    own_counts(N, 4, counts, lists);
}
