// Strings and trees are read nobody knows how far, through types that the output could be.
// gpu: optional
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
    double x, mass;
    int key;
    struct Node *left, *right;
} Node;

typedef struct Body {
    double x, force;
} Body;

static int rank(const Node *t, int key) {
    return !t ? 0 : key < t->key ? rank(t->left, key) : 1 + rank(t->right, key);
}

static double halves(const double *a, long n) { return n == 1 ? a[0] : halves(a, n / 2) + halves(a + n / 2, n - n / 2); }

static void nearest(const Node *t, const double *query, int axis, double *best) {
    if (!t) return;
    double gap = t->x - query[axis];
    if (gap * gap < *best) *best = gap * gap;
    nearest(gap > 0 ? t->left : t->right, query, 1 - axis, best);
}

static void pull(const Node *t, Body *b) {
    if (!t) return;
    b->force += t->mass * (t->x - b->x);
    pull(t->x > b->x ? t->left : t->right, b);
}

static int follow(const int *next, int at) { return next[at] == at ? at : follow(next, next[at]); }

void ranks(int n, const Node *root, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) out[i] = rank(root, i); // expect: parallel
}

void row_sums(int n, int m, const double *a, double *out) {
#pragma prange
    for (int i = 0; i < n; i++) out[i] = halves(a + i * m, m); // expect: guarded
}

void distances(int n, const Node *root, const double *points, double *out) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        double best = 1e9;
        nearest(root, points + 2 * i, 0, &best);
        out[i] = best;
    }
}

void forces(int n, const Node *root, Body *bodies) {
#pragma prange
    for (int i = 0; i < n; i++) pull(root, &bodies[i]); // expect: parallel
}

void roots(int n, const int *next, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) out[i] = follow(next, i); // expect: guarded
}

void compress(int n, int *next) {
#pragma prange
    for (int i = 0; i < n; i++) next[i] = follow(next, n - 1 - i); // expect: unsafe
}

void lengths(int n, char **words, const char *key, char *out) {
#pragma prange
    for (int i = 0; i < n; i++) out[i] = (char)(strlen(words[i]) + !strncmp(words[i], key, 2)); // expect: guarded
}

static Node *insert(Node *t, int key) {
    if (!t) return memcpy(malloc(sizeof *t), &(Node){key * 0.5, key % 7, key, NULL, NULL}, sizeof *t);
    *(key < t->key ? &t->left : &t->right) = insert(key < t->key ? t->left : t->right, key);
    return t;
}

static void release(Node *t) {
    if (t) release(t->left), release(t->right), free(t);
}

int main(void) {
    enum { N = 300 };
    static double a[4 * N], y[N];
    static int next[N], out[N];
    static char text[8 * N + 1], sizes[N], *words[N], key[2] = {'a', 'b'};
    static Body bodies[N];
    Node *root = NULL;
    for (int i = 0; i < N; i++) {
        root = insert(root, i * 113 % N);
        bodies[i].x = i * 0.25;
        next[i] = i % 5 ? i - 1 : i < N / 2 ? N / 2 : i;
        words[i] = strcpy(text + 8 * i, "abcdefg" + i % 7);
    }
    for (int i = 0; i < 4 * N; i++) a[i] = i * 37 % 101;
    ranks(N, root, out);
    distances(N, root, a, y);
    forces(N, root, bodies);
    lengths(N, words, key, sizes);
    for (int i = 0; i < N; i++) printf("%d %g %g %d\n", out[i], y[i], bodies[i].force, sizes[i]);
    row_sums(N, 4, a, y);
    row_sums(N, 4, a, a + 3 * N);
    roots(N, next, out);
    roots(N, next, next);
    lengths(N, words, key, text + 4 * N);
    for (int i = 0; i < N; i++) printf("%g %g %d %d %d\n", y[i], a[3 * N + i], out[i], next[i], text[4 * N + i]);
    release(root);
}
