// Scratch rows that take turns, by a swap of pointers or by parity, and scratch behind row pointers.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>

static void next_row(int m, int key, const int *above, int *row) {
    row[0] = key;
    for (int j = 1; j <= m; j++) row[j] = (above[j - 1] + 3 * above[j] + row[j - 1]) % 101;
}

void swapped(int n, int m, const int *length, int *out, int *first, int *second) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: guarded
        int *above = first, *row = second;
        for (int j = 0; j <= m; j++) above[j] = j + p;
        for (int i = 0; i < length[p]; i++) {
            next_row(m, i, above, row);
            int *held = above;
            above = row, row = held;
        }
        int last = above[m];
        out[p] += last;
    }
}

int *left_swapped(int n, int m, int *out, int *above, int *row) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: parallel
        for (int j = 0; j <= m; j++) above[j] = j * p;
        for (int i = 0; i < m; i++) {
            next_row(m, i, above, row);
            int *held = above;
            above = row, row = held;
        }
        out[p] += above[m];
    }
    return above;
}

void allocated(int n, int m, const int *length, int *out) {
    int *above = malloc((m + 1) * sizeof *above), *row = malloc((m + 1) * sizeof *row);
#pragma prange
    for (int p = 0; p < n; p++) { // expect: parallel
        for (int j = 0; j <= m; j++) above[j] = j * p;
        for (int i = 0; i < length[p]; i++) {
            next_row(m, i, above, row);
            int *held = above;
            above = row, row = held;
        }
        out[p] += above[m];
    }
    free(above), free(row);
}

// With a negative width, the last read is of what lies before the table.
void ragged(int n, int stride, const int *length, const int *width, int *out, int *table) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: guarded
        int rows = length[p], m = width[p];
        for (int j = 0; j <= m; j++) table[j] = j + p;
        for (int i = 1; i <= rows; i++) next_row(m, i, table + (i - 1) * stride, table + i * stride);
        out[p] += table[rows * stride + m];
    }
}

void refilled(int n, int m, const int *length, int *out, int *row) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: parallel
        for (int i = 0; i < length[p]; i++)
            for (int j = 0; j < m; j++) row[j] = p + i * j;
        if (length[p] > 0) out[p] += row[m - 1];
    }
}

// The first turn reads what the iteration before has left.
void inherited(int n, int m, int *out, int *first, int *second) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: accepted
        int *above = first, *row = second;
        for (int j = 0; j <= m; j++) row[j] = j + p;
        for (int i = 0; i < out[n] % 4 + 2; i++) {
            if (out[n + 1]) next_row(m, i, above, row);
            int *held = above;
            above = row, row = held;
        }
        out[p] += above[m];
    }
}

void by_parity(int n, int m, int *out) {
    int rows[2][40];
#pragma prange
    for (int p = 0; p < n; p++) { // expect: parallel
        int now = 0;
        for (int j = 0; j <= m; j++) rows[0][j] = j + p;
        for (int i = 1; i <= m; i++, now ^= 1) next_row(m, i, rows[now], rows[1 - now]);
        out[p] += rows[now][m];
    }
#pragma prange
    for (int p = 1; p < n; p++) { // expect: parallel
        for (int j = 0; j <= m; j++) rows[0][j] = j - p;
        for (int i = 1; i <= m; i++) next_row(m, i, rows[(i - 1) & 1], rows[i & 1]);
        out[p] += rows[m & 1][m];
    }
}

void three_in_turn(int n, int m, const int *length, int *out, int *first, int *second, int *third) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: parallel
        int *old = first, *now = second, *next = third;
        for (int j = 0; j < m; j++) old[j] = now[j] = j * p;
        for (int t = 0; t < length[p]; t++) {
            for (int j = 0; j < m; j++) next[j] = (2 * now[m - 1 - j] + old[j]) % 101;
            int *held = old;
            old = now, now = next, next = held;
        }
        out[p] += now[1] + old[0];
    }
}

// The clause does not speak of scratch, which is still inferred.
void vouched_for(int n, int m, int *out, int **table) {
#pragma prange independent
    for (int p = 0; p < n; p++) { // expect: accepted
        for (int j = 0; j < m; j++) table[1][j] = j + p;
        for (int j = 0; j < m; j++) out[p] += table[1][m - 1 - j] * j;
    }
}

void lattice(int n, int steps, int m, int *out, int **table) {
#pragma prange
    for (int p = 0; p < n; p++) { // expect: accepted
        for (int j = 0; j <= m; j++) table[0][j] = j + p;
        for (int t = 1; t < steps; t++)
            for (int j = 0; j <= m; j++) table[t][j] = table[t - 1][m - j] * j % 101;
        out[p] += table[steps - 1][m];
    }
}

int main(void) {
    enum { N = 41, M = 9 };
    static int length[N], width[N], out[N + 2] = {[N] = 1, 1}, pool[8 * M], *table[5];
    for (int p = 0; p < N; p++) length[p] = p * p % 7 * (p < N - 2), width[p] = p % M;
    for (int t = 0; t < 5; t++) table[t] = pool + t * (M + 3);
    for (int round = 0; round < 8; round++) {
        if (round < 2) swapped(N, M, length, out, pool, pool + M + 1 - round);
        if (round == 2) printf("%td\n", left_swapped(N, M, out, pool, pool + 2 * M) - pool);
        if (round == 2) allocated(N, M, length, out);
        if (round == 3) inherited(N, M, out, pool, pool + 2 * M);
        if (round == 4) by_parity(N, M, out);
        if (round == 7) width[30] = -1;
        if (round >= 6) ragged(N, M, length, width, out, pool + 1);
        if (round == 4) refilled(N, M, length, out, pool);
        if (round == 5) lattice(N, 5, M, out, table), vouched_for(N, M, out, table);
        if (round == 3) three_in_turn(N, M, length, out, pool, pool + M, pool + 2 * M);
        for (int p = 0; p < N; p++) printf("%d %d\n", out[p], pool[p]);
    }
}
