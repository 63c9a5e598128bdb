// A guard that reads subscripts beforehand must not follow those which the loop replaces before it uses them.
// gpu: optional
#include <stdio.h>

enum { N = 200 };
static int table[N], list[N + 1];

static void show(const char *name, const int *a) {
    unsigned digest = 0;
    for (int i = 0; i < N; i++) digest = digest * 31 + a[i];
    printf("%s %u\n", name, digest);
}

static void through_two_tables(int n, int *out, const int *place, const int *index) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        out[place[index[i]]] = (i + 1) % n;
}

static void to_the_root(int n, int *out, const int *parent) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        int at = i;
        while (parent[at] >= 0) at = parent[at];
        out[i + 1] = -1 - at;
    }
}

static void filtered(int n, int *out, const int *place, const int *index) {
    int count = 0;
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        if (i != n - 1) out[count++] = place[place[index[i]]];
}

static void through_a_cursor(int n, int *out, int *cursor, const int *same, const int *place) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        *cursor = n - 1 - i;
        out[i] = place[place[*same]];
    }
}

static void through_its_first(int n, int *out, int *a, const int *where, const int *place) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        a[where[i]] = i;
        out[i] = place[a[0]];
    }
}

static void under_a_flag(int n, int *out, int *flags, const int *is_set, const int *weight) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: guarded
        flags[i] = 0;
        out[i] = *is_set ? *weight : i;
    }
}

static void in_place(int n, int m, int in_stride, int out_stride, const int *in, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: guarded
        for (int j = 0; j < m; j++) out[i * out_stride + j] = 3 * in[i * in_stride + j] + 1;
}

// The labels are read back after the iteration has stored them.
static int relabel(int n, int *label, int *sizes) {
    int changed = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        if (label[i] != i % 5) label[i] = i % 5, changed++;
        sizes[label[i]]++;
    }
    return changed;
}

int main(void) {
    int out[N + 1] = {0}, sizes[5] = {0};
    for (int i = 0; i < N; i++) table[i] = (i + 1) % N, list[i] = i;
    through_two_tables(N, out, table, list), show("apart", out);
    for (int i = 1; i < N; i++) list[i] = 1 << 30;
    through_two_tables(N, list, table, list), show("wild until written", list);

    for (int i = 0; i < N; i++) list[i] = i / 2 - 1;
    to_the_root(N, out, list), show("tree", out);
    for (int i = 1; i < N; i++) list[i] = i;
    to_the_root(N, list, list), show("cycles until written", list);

    for (int i = 0; i < N; i++) list[i] = i;
    filtered(N, out, table, list), show("filter", out);
    for (int i = 1; i < N; i++) list[i] = 1 << 30;
    filtered(N, list + 1, table, list), show("filter into its subscripts", list);

    int cursor = 1 << 30, fixed = 3;
    through_a_cursor(N, out, &cursor, &cursor, table), show("cursor", out);
    through_a_cursor(N, out, &cursor, &fixed, table), show("fixed", out);

    list[0] = 1 << 30;
    through_its_first(N - 1, out, list, (int[N]){0}, table), show("first replaced", out);
    through_its_first(N - 1, out, list, table, table), show("first kept", out);
    list[0] = 1;
    under_a_flag(N, out, list, list, NULL), show("flag cleared", out);
    under_a_flag(N, out, list, &fixed, &fixed), show("flag set", out);

    in_place(20, 8, 10, 10, table, table), show("same strides", table);
    in_place(20, 8, 9, 10, table, table), show("other strides", table);

    for (int i = 0; i < N; i++) list[i] = i % 3 ? i % 5 : -(1 << 30);
    int changed = relabel(N, list, sizes);
    printf("%d %d\n", changed, sizes[3]);
}
