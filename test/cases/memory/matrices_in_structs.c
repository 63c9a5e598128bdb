// Sizes and data are members, some of which only an inner loop's test reads.
#include <stdio.h>

typedef struct Matrix {
    size_t rows, columns, stride;
    double *data;
} Matrix;
#define AT(m, i, j) ((m)->data[(i) * (m)->stride + (j)])

void multiply(Matrix *c, const Matrix *a, const Matrix *b) {
#pragma prange
    for (size_t i = 0; i < c->rows; i++) // expect: guarded
        for (size_t j = 0; j < c->columns; j++) {
            double sum = 0;
            for (size_t k = 0; k < a->columns; k++) sum += AT(a, i, k) * AT(b, k, j);
            AT(c, i, j) = sum;
        }
}

int main(void) {
    static double x[40 * 32], y[30 * 32], z[40 * 32];
    for (int i = 0; i < 30 * 32; i++) x[i] = i % 7, y[i] = i % 5 == 0;
    Matrix a = {40, 30, 32, x}, b = {30, 20, 32, y}, c = {40, 20, 32, z};
    multiply(&c, &a, &b);
    multiply(&(Matrix){40, 0, 0, NULL}, NULL, NULL);
    multiply(&(Matrix){40, 3, 32, x}, &a, &b);
    for (int i = 0; i < 40 * 32; i++) printf("%g %g\n", x[i], z[i]);
}
