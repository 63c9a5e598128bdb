// Scans whose first iteration is special, with a stride, a sign that alternates, or a pointer as the running value.
#include <stdio.h>

void first_is_special(int n, const double *x, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) y[i] = x[i] + (i ? y[i - 1] : 0); // expect: parallel scan
}

void adds_afterwards(int n, const double *x, double *y) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan
        y[i] = x[i];
        if (i > 0) y[i] += y[i - 1];
    }
}

void strided(int n, int stride, const double *x, double *y) {
#pragma prange
    for (int i = 1; i < n; i++) y[i * stride] = y[(i - 1) * stride] + x[i]; // expect: parallel scan
}

void offsets(int n, int width, int *start) {
#pragma prange
    for (int i = 1; i < n; i++) start[i] = start[i - 1] + width; // expect: parallel
}

double alternating(int n, const double *x) {
    double sum = 0, sign = 1;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan
        sum += sign * x[i];
        sign = -sign;
    }
    return sum;
}

long keep_positive(int n, const double *x, double *y) {
    double *out = y;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        if (x[i] > 0) *out++ = x[i];
    return out - y;
}

struct list { int count; double *items; };
static void push(struct list *list, double item) { list->items[list->count++] = item; }

void push_negative(int n, const double *x, struct list *list) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        if (x[i] < 0) push(list, x[i]);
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
    static double x[3001], y[3001];
    fill(3001, x, 1);
    first_is_special(3001, x, y);
    show(3001, y);
    adds_afterwards(3000, x + 1, y);
    show(3001, y);
    strided(1000, 3, x, y);
    show(3001, y);
    printf("%.1f %ld\n", alternating(3001, x), keep_positive(3001, x, y));
    static int start[3001] = {5};
    offsets(3001, 7, start);
    printf("%d %d\n", start[1234], start[3000]);
    struct list list = {2, y};
    push_negative(3001, x, &list);
    show(list.count, y);
}
