// Subscripts that depend on the data, but stay within the iteration's row; and rows that the loop allocates.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>

void insertion_sort(int rows, int m, double *a) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        double *row = a + i * m;
        for (int p = 1; p < m; p++) {
            double value = row[p];
            int q = p;
            for (; q > 0 && row[q - 1] > value; q--) row[q] = row[q - 1];
            row[q] = value;
        }
    }
}

void clear_largest(int rows, int m, double *a) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        int at = 0;
        for (int j = 1; j < m; j++)
            if (a[i * m + j] > a[i * m + at]) at = j;
        a[i * m + at] = 0;
    }
}

// A row with no negative element marks the first of the next row.
void mark_first_negative(int rows, int m, double *a) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: accepted
        int j = 0;
        while (j < m && a[i * m + j] >= 0) j++;
        a[i * m + j] = -i;
    }
}

void keep_least_four(int rows, double *a) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        double *least = a + i * 4;
        int k = 3;
        for (; k > 0 && least[k - 1] > i % 9; k--) least[k] = least[k - 1];
        least[k] = i % 9;
    }
}

void allocate_rows(int rows, int m, double **row) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        row[i] = malloc(m * sizeof **row);
        for (int j = 0; j < m; j++) row[i][j] = i - j;
    }
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * (1 + i % 101);
    printf("%.12e\n", sum);
}

int main(void) {
    static double a[301 * 7 + 1], *row[301];
    fill(301 * 7, a, 1);
    clear_largest(301, 7, a);
    mark_first_negative(1000, 2, a);
    insertion_sort(301, 7, a);
    keep_least_four(500, a);
    show(301 * 7, a);
    allocate_rows(301, 7, row);
    for (int i = 0; i < 301; i++) a[i] = row[i][i % 7], free(row[i]);
    show(301, a);
}
