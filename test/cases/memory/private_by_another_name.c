// The clause is true, but the loop has a second way to the memory, or also uses what lies beyond it.
#include <stdio.h>

void halves(int n, int m, const double *x, double *work, const double *upper, double *y) {
#pragma prange private(work[0:m])
    for (int i = 0; i < n; i++) { // expect: guarded
        for (int j = 0; j < m; j++) work[j] = x[i] + j;
        y[i] = work[0] + upper[1];
    }
}

void beyond(int n, int m, int at, const double *x, double *work, double *y) {
#pragma prange private(work[0:m])
    for (int i = 0; i < n; i++) { // expect: guarded
        for (int j = 0; j < m; j++) work[j] = x[i] + j;
        y[i] += work[0] * work[at];
    }
}

void whole(int n, int is_shared, const double *x, double *y) {
    double work[4];
    const double *other = is_shared ? work + 2 : x;
#pragma prange private(work)
    for (int i = 0; i < n; i++) { // expect: guarded
        for (int j = 0; j < 4; j++) work[j] = x[i] + j;
        y[i] += work[0] * other[i % 2];
    }
}

void twice(int n, int m, const double *x, double *work, double *more, double *y) {
#pragma prange private(work[0:m], more[0:m])
    for (int i = 0; i < n; i++) { // expect: guarded
        for (int j = 0; j < m; j++) work[j] = x[i] + j;
        for (int j = 0; j < m; j++) more[j] = 2 * work[j];
        y[i] += work[0] * more[1];
    }
}

void to_the_end(int n, int m, const double *x, double *work, double *y) {
    double *end = work + m;
#pragma prange private(work[0:m])
    for (int i = 0; i < n; i++) { // expect: accepted
        for (double *p = work; p < end; p++) *p = x[i];
        y[i] += work[m - 1];
    }
}

int main(void) {
    static double x[300], y[300], work[9] = {[8] = 5};
    for (int i = 0; i < 300; i++) x[i] = i % 17;
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        halves(300, 8, x, work, is_shared ? work + 4 : x, y);
        beyond(300, 8, 7 + is_shared, x, work, y);
        whole(300, is_shared, x, y);
        twice(300, 4, x, work, is_shared ? work : work + 4, y);
        to_the_end(300, 8, x, work, y);
        for (int i = 0; i < 300; i++) printf("%g\n", y[i]);
    }
}
