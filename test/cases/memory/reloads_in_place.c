// Called in place, a store changes what the same iteration loads again.
#include <stdio.h>

int count_changes(int n, const int *in, int *out) {
    int changes = 0;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: parallel
        int before = in[i];
        out[i] = before / 2;
        if (in[i] != before) changes++;
    }
    return changes;
}

void count_down(int n, const int *limit, int *left) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        for (int j = 0; j < limit[i]; j++) left[i]--;
}

int main(void) {
    static int a[1001], b[1001];
    for (int i = 0; i < 1001; i++) a[i] = i * i % 37;
    printf("%d\n", count_changes(1001, a, b));
    printf("%d\n", count_changes(1001, a, a));
    count_down(1001, a, b);
    count_down(1001, a, a);
    long hash = 0;
    for (int i = 0; i < 1001; i++) hash += (a[i] + 100 * b[i]) * (i % 11);
    printf("%ld\n", hash);
}
