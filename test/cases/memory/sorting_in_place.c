// Subscripts that depend on what the loop stores, but stay within a row or a segment.
// gpu: optional
#include <stdio.h>

void rows(int n, int m, double **a) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 1; j < m; j++) {
            double v = a[i][j];
            int k = j - 1;
            for (; k >= 0 && a[i][k] > v; k--) a[i][k + 1] = a[i][k];
            a[i][k + 1] = v;
        }
}

void segments(int n, const int *start, const int *end, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = start[i] + 1; j < end[i]; j++) {
            double v = a[j];
            int k = j - 1;
            for (; k >= start[i] && a[k] > v; k--) a[k + 1] = a[k];
            a[k + 1] = v;
        }
}

void partition(int n, int m, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        double *r = a + i * m;
        for (int low = 0, high = m - 1; low < high;)
            if (r[low] < 50) low++;
            else {
                double t = r[low];
                r[low] = r[high];
                r[high--] = t;
            }
    }
}

void sift(int n, int m, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        double *heap = a + i * m, v = heap[0];
        int at = 0;
        for (;;) {
            int child = 2 * at + 1;
            if (child >= m) break;
            if (child + 1 < m && heap[child + 1] > heap[child]) child++;
            if (heap[child] <= v) break;
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = v;
    }
}

// Two steps at a time reach into the next row.
void strays(int n, int m, double *a) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        double *r = a + i * m;
        for (int j = 0, k = 0; j < m; j++)
            if (r[j] > 20) r[k] += 1, k += 2;
    }
}

void shout(int n, char **words) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (char *p = words[i]; *p; p++) *p += *p < 'z';
}

enum { N = 200, M = 12 };
static double a[(N + 1) * M];

static void show_and_refill(void) {
    double sum = 0;
    for (int i = 0; i < (N + 1) * M; i++) sum += a[i] * (i % 97), a[i] = i * i % 101;
    printf("%.1f\n", sum);
}

int main(void) {
    static double *row[N];
    static int start[N], end[N];
    static char text[4 * N], *words[N];
    show_and_refill();
    for (int overlap = 0; overlap < 2; overlap++) {
        for (int i = 0; i < N; i++) {
            row[i] = a + (i * 7 % N) * M;
            start[i] = i * M - (overlap && i == 100), end[i] = (i + 1) * M - i % 3;
            words[i] = text + 4 * i - 2 * (overlap && i == 100);
            text[4 * i] = text[4 * i + 1] = text[4 * i + 2] = (char)('a' + i % 26);
        }
        rows(N, M + overlap, row), show_and_refill();
        segments(N, start, end, a), show_and_refill();
        shout(N, words);
        printf("%s %s %s\n", words[99], words[100], words[N - 1]);
    }
    partition(N, M, a), show_and_refill();
    sift(N, M, a), show_and_refill();
    strays(N, M, a), show_and_refill();
}
