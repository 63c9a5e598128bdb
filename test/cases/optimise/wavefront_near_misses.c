// Every level of these nests carries a dependence, and most reach further than a wavefront may assume.
// gpu: optional
#include <stdio.h>

enum { ROWS = 120, WIDTH = 300 };

#pragma prange auto
void near(int rows, int *a) {
    for (int i = 1; i < rows; i++) // expect: parallel
        for (int j = 1; j < WIDTH - 1; j++)
            a[i * WIDTH + j] = (a[(i - 1) * WIDTH + j + 1] + a[i * WIDTH + j - 1] + 3) & 1023;
}

#pragma prange auto
void far_ahead(int rows, int reach, int *a) {
    for (int i = 1; i < rows; i++) // expect: accepted
        for (int j = 1; j < WIDTH - reach; j++)
            a[i * WIDTH + j] = (a[(i - 1) * WIDTH + j + reach] + a[i * WIDTH + j - 1] + 3) & 1023;
}

#pragma prange auto
void from_end_of_last_row(int rows, int *a) {
    for (int i = 1; i < rows; i++) // expect: accepted
        for (int j = 0; j < WIDTH; j++)
            a[i * WIDTH + j] = (a[(i - 1) * WIDTH + j] + a[i * WIDTH + j - 1] + 3) & 1023;
}

#pragma prange auto
void test_reads_last_row(int rows, int *a) {
    for (int i = 1; i < rows; i++) // expect: accepted
        for (int j = 1; j < WIDTH && a[(i - 1) * WIDTH + j] >= 2000 * (i > 1); j++)
            a[i * WIDTH + j] = 2000 + ((a[(i - 1) * WIDTH + j] + a[i * WIDTH + j - 1]) & 1023);
}

static void print_hash(const int *a) {
    unsigned long hash = 0;
    for (int i = 0; i < ROWS * WIDTH; i++) hash = hash * 1000003 + a[i];
    printf("%lu\n", hash);
}

int main(void) {
    static int a[ROWS * WIDTH];
    for (int i = 0; i < ROWS * WIDTH; i++) a[i] = i % 89 * (i % 13);
    near(ROWS, a), print_hash(a);
    far_ahead(ROWS, 150, a), print_hash(a);
    from_end_of_last_row(ROWS, a), print_hash(a);
    test_reads_last_row(ROWS, a), print_hash(a);
}
