// A test that no iteration changes looks like a sentinel's, in a loop whose bound shrinks from round to round.
#include <stdio.h>

#pragma prange auto
int shrink(int n, int m, const int *a) {
    int i = -1, kept[144] = {0};
    for (int round = 0; round < 3; round++) {
        n -= n > 0;
        for (i = 0; i < n; i++) // expect: accepted
            if (m > 4) kept[i] = a[i] & 1023;
    }
    return kept[7] + kept[97] + i;
}

int main(void) {
    static int a[144];
    for (int i = 0; i < 144; i++) a[i] = i * i;
    printf("%d %d %d\n", shrink(100, 5, a), shrink(100, 4, a), shrink(2, 5, a));
}
