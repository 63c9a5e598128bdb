// Flags and counts in bit-fields wrap as they do in the serial loop, and leave their neighbours alone.
// gpu: optional
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    unsigned odd : 1, large : 1, count : 5, spare : 3, mask : 6;
    int balance : 7;
    bool any : 1;
    int plain;
} Status;

enum { N = 500 };

static void show(Status s) { printf("%d %d %d %d %d %d %d %d\n", s.odd, s.large, s.count, s.spare, s.mask, s.balance, s.any, s.plain); }

static void note(Status *s, int x) {
    if (x > 90) s->large = 1;
    if (x % 3) s->count++;
    else s->count -= 3;
}

static void behind_a_pointer(int n, const int *x, Status *s) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded + ^ & |
        s->odd ^= x[i];
        s->mask = (x[i] | 36) & s->mask;
        s->balance += x[i] - 40;
        s->any |= x[i] & 64;
        s->plain += i;
        note(s, x[i]);
    }
}

static void truths(int n, const int *x, Status *s) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel || && &
        s->odd = s->odd || x[i] == 77;
        s->spare = s->spare && x[i] < 100;
        s->any &= x[i] != 77;
    }
}

static Status in_a_variable(int n, const int *x) {
    Status s = {.spare = 5};
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        if (x[i] == 77) break;
        s.count += x[i];
    }
    return s;
}

static void if_any(int n, const int *x, Status *s) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (x[i] > 1000) s->count++;
}

typedef struct {
    unsigned long wide : 40;
    long narrow : 12; // which arithmetic promotes to int
} Longs;

static void of_long_types(int n, const int *x, Longs *s) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel +
        s->narrow += x[i] - 9;
        s->wide -= x[i];
    }
}

static void lookalikes(int n, const int *x, Status *s) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] > 50) s->count += s->count > 9 ? 1 : 2;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] > 50) s->mask++;
        else if (x[i] < 9) s->mask ^= 5;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] > 50) s->balance = x[i] - s->balance;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] > 50) s->spare += x[i] * 0.3;
#pragma prange
    for (int i = 0; i < n; i++) // expect: any
        if (x[i] == 77) s->mask += s->mask;
}

int main(void) {
    static struct { int x[N]; Status s; } both = {.s = {.spare = 2, .mask = 63}};
    for (int i = 0; i < N; i++) both.x[i] = i * i % 97 + (i == 300) * 77 - (i == 300) * (i * i % 97);
    behind_a_pointer(N, both.x, &both.s), show(both.s);
    behind_a_pointer(N + 1, (const int *)&both, &both.s), show(both.s);
    truths(N, both.x, &both.s), show(both.s);
    show(in_a_variable(N, both.x));
    if_any(N, both.x, NULL);
    Longs longs = {5, -7};
    of_long_types(N, both.x, &longs), printf("%lu %ld\n", (unsigned long)longs.wide, (long)longs.narrow);
    lookalikes(N, both.x, &both.s), show(both.s);
}
