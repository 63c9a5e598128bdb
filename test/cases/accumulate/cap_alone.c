// Where only its cap holds a count back, it steps evenly up to there.
#include <stdio.h>

long take(int n, long k, long most, const int *x, int *out) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (k < most) out[k++] = x[i];
    return k;
}

void saturate(int n, int *level) {
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel
        if (*level < 900) ++*level;
}

int until_negative(int n, const int *x) {
    int k = 2;
#pragma prange
    for (int i = 0; i < n; i++) { // expect: accepted
        if (k < 500) k++;
        if (x[i] < 0) break;
    }
    return k;
}

int main(void) {
    static int x[2000], out[2000];
    for (int i = 0; i < 2000; i++) x[i] = 700 - i;
    for (int n = 3, level = 5; n < 2000; n *= 5) {
        saturate(n, &level);
        printf("%d %d\n", level, until_negative(n, x));
        printf("%ld %ld\n", take(n, 4, 300, x, out), take(n, 9, 5, x, out));
        printf("%d %d %d\n", out[6], out[299], out[300]);
    }
}
