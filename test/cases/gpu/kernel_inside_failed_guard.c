// The outer guard fails, so the host runs that loop, and between its own stores the inner loop runs in parallel.
// gpu: optional
#include <stdio.h>

void count_and_reset(int n, int m, const int *bin, int *counts) {
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        counts[i] = i / 2;
#pragma prange
        for (int j = 0; j < m; j++) counts[bin[j]]++; // expect: accepted
    }
}

int main(void) {
    static int bin[200], counts[48];
    for (int j = 0; j < 200; j++) bin[j] = j * j % 41;
    count_and_reset(48, 200, bin, counts);
    for (int i = 0; i < 48; i++) printf("%d ", counts[i]);
    printf("\n");
}
