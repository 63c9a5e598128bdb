// A name need not mean what its definition in this file says, nor an object of its own.
// link: support/strong_symbols.c
// options: --with=support/strong_symbols.c
// gpu: optional
#include <stdio.h>

enum { N = 100 };
int values[N + 1];
extern int synonym[N + 1] __attribute__((alias("values")));
static int scale = 2; // the other file has an external one
int scaled_elsewhere(int x);

__attribute__((weak)) int hook(int x) { return x; }

typedef struct {} Nothing;
static int ignoring(Nothing nothing, int x) { return (void)nothing, x + 1; }

static void show(const char *name) {
    unsigned digest = 0;
    for (int i = 0; i <= N; i++) digest = digest * 31 + values[i];
    printf("%s %u\n", name, digest);
}

int main(void) {
    Nothing nothing;
#pragma prange
    for (int i = 0; i < N; i++) // expect: any
        values[i] = hook(i);
    show("weak");
#pragma prange
    for (int i = 0; i < N; i++) // expect: any
        values[i + 1] = synonym[i] + 1;
    show("alias");
#pragma prange
    for (int i = 0; i < N; i++) // expect: any
        values[i] = scaled_elsewhere(i) + scale;
    show("namesake");
#pragma prange
    for (int i = 0; i < N; i++) { // expect: any
        static const char *const names[] = {"one", "two", "three"};
        values[i] = names[i % 3][1];
    }
    show("static table");
#pragma prange
    for (int i = 0; i < N; i++) // expect: parallel
        values[i] = ignoring(nothing, i);
    show("empty struct");
}
