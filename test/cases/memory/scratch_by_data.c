// Scratch whose subscripts come from data: a tally that each iteration clears, a stack and a queue.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void modes(int n, int m, const int *a, int *tally, int classes, int *mode) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        memset(tally, 0, classes * sizeof *tally);
        for (int j = 0; j < m; j++) tally[a[i * m + j]]++;
        int best = 0;
        for (int c = 1; c < classes; c++)
            if (tally[c] > tally[best]) best = c;
        mode[i] = best + 10 * tally[a[i * m]];
    }
}

void votes(int n, const int *a, int *tally, int classes, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        memset(tally, 0, classes * sizeof *tally);
        for (int j = 0; j < 5; j++) tally[a[i + j] % classes]++;
        for (int c = 0; c < classes; c++) out[i] += c * tally[c];
    }
}

void mirrored(int n, int m, const int *a, int *kept, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        int count = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 2) kept[count++] = a[i * m + j];
        for (int j = 0; j < count; j++) out[i] += kept[j] * kept[count - 1 - j];
    }
}

void breadth(int n, const int *neighbour, int *out) {
    int *distance = malloc(n * sizeof *distance), *queue = malloc(n * sizeof *queue);
#pragma prange
    for (int s = 0; s < n; s++) { // expect: parallel
        for (int v = 0; v < n; v++) distance[v] = -1;
        int head = 0, tail = 0;
        distance[queue[tail++] = s] = 0;
        while (head < tail) {
            int u = queue[head++];
            out[s] += distance[u];
            for (int e = 2 * u; e < 2 * u + 2; e++)
                if (distance[neighbour[e]] < 0) distance[queue[tail++] = neighbour[e]] = distance[u] + 1;
        }
    }
    free(distance), free(queue);
}

void brackets(int n, int m, const int *a, int *out) {
    int stack[64];
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        int depth = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 3) stack[depth++] = j;
            else if (depth > 0) out[i] += j - stack[--depth];
    }
}

void spans(int n, int m, const int *a, int *out) {
    struct { int at, value; } stack[64];
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        int depth = 0;
        for (int j = 0; j < m; j++) {
            while (depth > 0 && stack[depth - 1].value < a[i * m + j]) out[i] += j - stack[--depth].at;
            stack[depth].at = j;
            stack[depth++].value = a[i * m + j];
        }
    }
}

void pairs(int n, int m, const int *a, int *tally, int side, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        memset(tally, 0, side * side * sizeof *tally);
        for (int j = 1; j < m; j++) tally[a[i * m + j - 1] % side * side + a[i * m + j] % side]++;
        for (int r = 0; r < side; r++)
            for (int c = 0; c < side; c++) out[i] += (r - c) * tally[r * side + c];
    }
}

void reshaped(int n, int height, int width, const int *a, int *grid, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        for (int j = 0; j < height * width; j++) grid[j] = j ? grid[j - 1] + a[i] : 0;
        for (int r = 0; r < height; r++)
            for (int c = 0; c < width; c++) out[i] += grid[r * width + c] * (r + c);
    }
}

// Each of these reads an element that an earlier iteration may have left.
void stale(int n, int m, const int *a, int *out) {
    int past[64] = {0}, skipped[64] = {0}, early[64] = {0};
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        int count = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 2) past[count++] = i + j;
        for (int j = 0; j <= count; j++) out[i] += past[j];
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        int count = 0;
        for (int j = 0; j < m; j++) {
            if (a[i * m + j] > 3) skipped[count] = i + j;
            count += a[i * m + j] > 2;
        }
        for (int j = 0; j < count; j++) out[i] += skipped[j];
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        int count = 1;
        if (a[i] > 2) early[0] = i;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 2) early[count++] = j;
        for (int j = 0; j < count; j++) out[i] += early[j];
    }
}

enum { N = 200, M = 20 };

static void show(const int *x, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += (long)x[i] * (1 + i % 31);
    printf("%ld\n", sum);
}

int main(void) {
    static int a[N * M], neighbour[2 * N], scratch[M], out[N];
    for (int i = 0; i < N * M; i++) a[i] = (i * i + i / 11) % 7;
    for (int i = 0; i < 2 * N; i++) neighbour[i] = (i * i + 3 * i + 1) % N;
    for (int classes = 7; classes > 5; classes--) modes(N, M, a, scratch, classes, out), show(out, N), show(scratch, M);
    votes(N, a, scratch, 3, out), show(out, N), show(scratch, M);
    mirrored(N, M, a, scratch, out), show(out, N), show(scratch, M);
    breadth(N, neighbour, out), show(out, N);
    brackets(N, M, a, out), show(out, N);
    spans(N, M, a, out), show(out, N);
    pairs(N, M, a, scratch, 4, out), show(out, N), show(scratch, M);
    reshaped(N, 4, 5, a, scratch, out), show(out, N), show(scratch, M);
    stale(N, M, a, out), show(out, N);
}
