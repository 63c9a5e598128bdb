// Accumulations of truth values, a count with a cap, and a temporary that outlives the loop.
#include <stdbool.h>
#include <stdio.h>

double step;

void parities(int n, const int *x, int inside) {
    bool odd = false, any = false, all = true;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded ^ || &&
        if (x[i] > 50) inside = !inside;
        odd ^= x[i] & 1;
        any += x[i] == 7;
        all *= x[i];
    }
    printf("%d %d %d %d\n", inside, odd, any, all);
}

// Any bit but the lowest makes it false.
bool not_a_parity(int n, const int *x) {
    bool t = false;
#pragma prange
    for (int i = 0; i < n; i++) // expect: unsafe
        if (x[i] < 4) t = !(t ^ x[i]);
    return t;
}

void columns(int n, const int *x, int *ok, bool *seen, int *most) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded && || max
        ok[i % 10] = ok[i % 10] && x[i] != 7;
        seen[x[i] % 10] |= x[i] > 205;
        if (i % 3 == 0 && x[i] > most[i % 10]) most[i % 10] = x[i];
    }
}

int at_most(int n, const int *x, int k, int most, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel scan
        if (x[i] > 100 && k < most) out[k++] = i;
    return k;
}

double walk(int n, const int *x, int *out) {
    double sum = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel scan
        step = x[i] * 0.5;
        sum += step;
        out[i] = sum;
    }
    return step;
}

int main(void) {
    static int x[3000], out[6000], ok[10] = {1, 1, 1, 0, 1, 1, 1, 1, 1, 1}, most[10];
    static bool seen[10];
    for (int i = 0; i < 3000; i++) x[i] = (31 * i * i + 79 * i + 5) % 211;
    for (int round = 0; round < 2; round++) {
        parities(3000, x, 5 * round);
        columns(3000, x, ok, seen, most);
        for (int j = 0; j < 10; j++) printf("%d %d %d\n", ok[j], seen[j], most[j]), ok[j] = j;
    }
    for (int most = 1; most < 5000; most *= 8) {
        int k = at_most(3000, x, 3, most, out);
        printf("%d %d %d\n", k, out[k - 1], out[k]);
    }
    printf("%d %g\n", not_a_parity(3000, x), walk(3000, x, out));
    printf("%d\n", out[2999]);
}
