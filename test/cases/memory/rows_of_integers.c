// Stores to rows of bytes or integers could change the tables, lengths and subscripts that locate them. Mostly they do
// not; the last call of each kind has one that does, within one iteration.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>

void invert(int n, int m, unsigned char **in, unsigned char **out) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        for (int j = 0; j < m; j++) out[i][j] = 255 - in[i][m - 1 - j];
}

void lengthen(int n, int **rows, const int *length) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 0; j < length[i]; j++) rows[i][j] = rows[i][j] % 5 + 2;
}

void tally(int n, int m, int **keys, int **counts) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 0; j < m; j++) counts[i][keys[i][j]] = counts[i][keys[i][j]] * 2 + 7;
}

void neighbours(int n, int m, int **lists, int *count) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        count[i] = 0;
        for (int j = 0; j < m; j++)
            if ((i + j) % 3) lists[i][count[i]++] = j % 2;
    }
}

void clip(int n, int m, int **values, int **flags) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: accepted
        for (int j = 0; j < m; j++)
            if (values[i][j] > 1) values[i][j] = 1, flags[i][(j + 1) % m] = 3;
}

typedef struct {
    int length, odd, *values;
} Record;

void count_odd(int n, Record *records) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        records[i].odd = 0;
        for (int j = 0; j < records[i].length; j++) records[i].odd += records[i].values[j] % 2;
    }
}

void mark(int n, Record **records) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 0; j < records[i]->length; j++) records[i]->values[j] = j ? records[i]->odd : 2;
}

enum { N = 60, M = 4 };
static int pool[4 * N * M], length[N + M], *first[N], *second[N];

static void reset(int is_even) {
    for (int k = 0; k < 4 * N * M; k++) {
        printf("%d%c", pool[k], k % 40 == 39 ? '\n' : ' ');
        pool[k] = k % M;
    }
    for (int i = 0; i < N; i++) {
        printf("%d\n", length[i]);
        length[i] = i % M;
        first[i] = pool + (is_even ? i : i * 7 % N) * M, second[i] = first[i] + 2 * N * M;
    }
}

int main(void) {
    unsigned char *in[N], *out[N];
    for (int round = 0; round < 3; round++) {
        reset(round == 0);
        for (int i = 0; i < N; i++) in[i] = (unsigned char *)first[i], out[i] = (unsigned char *)second[i];
        invert(N, 9, in, out);
        reset(round == 0);
        if (round == 2) first[N - 3] = length + N - 3;
        lengthen(N - 2, first, length);
        reset(round == 0);
        if (round == 2) second[9] = first[9], first[9][0] = 1, first[9][1] = 0;
        tally(N, M, first, second);
        reset(round == 0);
        if (round == 2) first[N - 1] = length + N - 1;
        neighbours(N, M, first, length);
        reset(round == 0);
        clip(N, M, first, round == 2 ? first : second);
        reset(round == 0);
        Record records[N], *chosen[N];
        for (int i = 0; i < N; i++) records[i] = (Record){length[i], 7, first[i]}, chosen[i] = &records[i];
        count_odd(N, records);
        if (round == 2) records[5].values = &records[5].length;
        mark(N, chosen);
        printf("%d\n", records[5].odd);
    }
    reset(0);
}
