// Bounds that are floating-point numbers, or the results of calls.
#include <math.h>
#include <stdio.h>
#include <string.h>

void floating(int n, double *y) {
#pragma prange
    for (int i = 0; i < 1e3; i++) y[i] = i; // expect: parallel
#pragma prange
    for (int i = 0; i < n / 2.0; i++) y[i] += 1; // expect: parallel
#pragma prange
    for (int i = 0; i <= sqrt(n); i++) y[i] *= 3; // expect: parallel
#pragma prange
    for (int i = 0; i < (int)pow(2, n % 7 + 5); i++) y[i] -= 7; // expect: parallel
#pragma prange
    for (int i = n; i > 2.5; i--) y[i] += i; // expect: parallel
}

int count_vowels(const char *text) {
    int count = 0;
#pragma prange
    for (size_t i = 0; i < strlen(text); i++) count += text[i] == 'a' || text[i] == 'e'; // expect: parallel +
    return count;
}

// The loop may cut the string short.
void stamp(const char *text, char *out) {
#pragma prange
    for (size_t i = 0; i < strlen(text); i++) out[i] = i == 30 ? 0 : 'a'; // expect: guarded
}

static void show(long n, const double *x) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * (1 + i % 101);
    printf("%.12e\n", sum);
}

int main(void) {
    static double y[2050];
    static char text[1000], other[1000];
    floating(999, y);
    floating(1024, y);
    show(2050, y);
    for (int i = 0; i < 900; i++) text[i] = 'a' + i * i % 26;
    printf("%d\n", count_vowels(text));
    stamp(text, other);
    stamp(text, text + 20);
    printf("%d %s %c\n", count_vowels(text), other, text[60]);
}
