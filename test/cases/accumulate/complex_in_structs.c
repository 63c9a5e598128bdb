// Complex sums at offsets that are no multiple of their size: in a struct's array, and in an array of structs.
// gpu: optional
#include <complex.h>
#include <stdio.h>

enum { N = 900, MODES = 12 };

typedef struct {
    int modes;
    double complex density[MODES];
    float weight;
    float complex coarse[4];
} Spectrum;

typedef struct {
    double mass;
    double complex amplitude;
} Cell;

static void show(double complex z) { printf("%g %g\n", creal(z), cimag(z)); }

static void all_modes(int n, const double complex *x, Spectrum *s) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel +
        for (int k = 0; k < s->modes; k++) s->density[k] += x[i] * k;
}

static void binned(int n, const int *key, const double complex *x, Spectrum *s) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded +
        s->density[key[i]] -= x[i];
        if (i % 3) s->density[key[i] / 2] += 2;
    }
}

static void in_single_precision(int n, const int *key, Spectrum *s) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel +
        s->coarse[key[i] & 3] += i % 5 + I;
}

static void deposit(int n, const int *key, const double complex *x, Cell *cells) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel +
        cells[key[i]].amplitude += x[i];
        cells[key[i]].mass += 1;
    }
}

static void lookalikes(int n, const int *key, Cell *cells) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        cells[key[i]].amplitude += i % 50 ? 1 : conj(cells[key[i]].amplitude);
#pragma prange
    for (int i = 0; i < n; i++) { // expect: any
        cells[key[i]].amplitude += I;
        cells[key[i]].mass = cimag(cells[key[i]].amplitude);
    }
}

int main(void) {
    static double complex x[N];
    static int key[N];
    static Spectrum s = {.modes = MODES, .density = {1, I}, .weight = 3};
    static Cell cells[MODES];
    for (int i = 0; i < N; i++) x[i] = i % 7 + i % 4 * I, key[i] = i * i % MODES;
    all_modes(N, x, &s);
    binned(N, key, x, &s);
    binned(MODES, key, s.density, &s);
    in_single_precision(N, key, &s);
    deposit(N, key, x, cells);
    lookalikes(N, key, cells);
    for (int k = 0; k < MODES; k++) show(s.density[k]), show(s.coarse[k % 4]), show(cells[k].amplitude), show(cells[k].mass);
    show(s.modes + s.weight * I);
}
