// A sparse row that ends at a mark has an inner loop with no test.
#include <stdio.h>

void gather(int n, const int *first, const int *column, const double *x, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        double sum = 0;
        for (int k = first[i];; k++) {
            if (column[k] < 0) break;
            sum += x[column[k]];
        }
        y[i] = sum;
    }
}

int main(void) {
    static int first[200], column[800];
    static double x[50], y[200];
    for (int k = 0; k < 800; k++) column[k] = k % 4 == 3 ? -1 : k * 7 % 50, x[k % 50] = k % 9, first[k / 4] = k / 4 * 4;
    gather(200, first, column, x, y);
    for (int i = 0; i < 200; i++) printf("%g\n", y[i]);
}
