// A copy of scratch memory must not show: not by its address, nor by the bits and elements that it lacks.
// gpu: optional
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };
static double x[N], y[N];
static int z[N];

static void show(const char *name) {
    double sum = 0;
    for (int i = 0; i < N; i++) sum += (y[i] + z[i]) * (i % 7 + 1), y[i] = z[i] = 0;
    printf("%s %g\n", name, sum);
}

static void optional(int n, double *work) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        if (work) {
            for (int j = 0; j < 4; j++) work[j] = x[i] + j;
            y[i] = work[i & 3];
        } else {
            y[i] = -1;
        }
    }
}

static void optional_by_clause(int n, double *work) {
#pragma prange private(work[0:4])
    for (int i = 0; i < n; i++) { // expect: guarded
        if (work != NULL) work[i & 3] = x[i];
        y[i] = work ? work[i & 3] : -1;
    }
}

static void up_to_an_end(int n, double *work, double *end) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        for (double *p = work; p < end; p++) *p = x[i] + (p - work);
        for (double *p = work; p != end; p++) y[i] += *p;
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        int length = end - work;
        for (int j = 0; j < length; j++) work[j] = x[i] + j;
        for (int j = 0; j < length; j++) y[i] += work[j];
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        for (int j = 0; j < 4; j++) work[j] = x[i] + j;
        y[i] += work[i & 3] + ((uintptr_t)end - (uintptr_t)work == 40);
    }
}

static double sum_up_to(const double *p, const double *end) { return p == end ? 0 : *p + sum_up_to(p + 1, end); }

static void end_in_a_callee(int n, const double *(*find)(const double *)) {
    double work[5];
    const double *end = find(work);
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        for (int j = 0; j < 5; j++) work[j] = x[i] + j;
        y[i] = sum_up_to(work, end);
    }
}

static const double *three_on(const double *p) { return p + 3; }

// The second run fills less than it reads.
static void read_by_a_later_run(int n, const int *lengths) {
    double work[8] = {0};
    for (int run = 0; run < 2; run++) {
        int length = lengths[run];
#pragma prange
        for (int i = 0; i < n; i++) { // expect: guarded
            for (int j = 0; j < length; j++) work[j] = x[i] + j;
            for (int j = 0; j < 4; j++) y[i] += work[j];
        }
    }
}

typedef struct { unsigned low : 4, high : 4; } Nibbles;

static void bit_fields(int n, Nibbles *work) {
    Nibbles carried = {1, 2}, own = {3, 4};
#pragma prange
    for (int i = 0; i < n; i++) { // expect: unsafe
        if (i % 9 == 4) continue;
        carried.low = i;
        z[i] = carried.high;
        if (i % 3) carried.high = i + 1;
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        for (int j = 0; j < 3; j++) work[j].low = i + j;
        z[i] += work[i % 3].low + work[i % 3].high;
    }
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        own.low = i;
        if (i == 17) own.high = 9;
        z[i] += own.low;
    }
    z[0] += own.high;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        own.low = i;
        own.high = i / 3;
        z[i] += own.low * own.high;
    }
}

static void own_bit_fields(int n, Nibbles *all) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        all[i].low = i;
}

int main(void) {
    double work[5] = {0};
    Nibbles nibbles[N] = {{1, 2}, {3, 4}, {5, 6}};
    for (int i = 0; i < N; i++) x[i] = i % 11;
    optional(N, work), show("with");
    optional(N, NULL), show("without");
    optional_by_clause(N, work), show("with, by clause");
    optional_by_clause(N, NULL), show("without, by clause");
    up_to_an_end(N, work, work + 5), show("end");
    end_in_a_callee(N, three_on), show("callee");
    read_by_a_later_run(N, (int[]){4, 2}), show("later run");
    bit_fields(N, nibbles), show("bit-fields");
    own_bit_fields(N, nibbles);
    printf("%d %d\n", nibbles[2].low, nibbles[2].high);
}
