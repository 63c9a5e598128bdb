// Several sums of one signed type, side by side in memory. gcc 12 miscompiles some forms of them.
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
#include <stdio.h>

struct colour { int r, g, b; };

void brighten(int n, const struct colour *pixels, struct colour *total) {
#pragma prange
    for (int i = 0; i < n; i++) {
        total->r += pixels[i].r;
        total->g += pixels[i].g;
        total->b += pixels[i].b;
    }
}

void by_rows(int h, int w, const int (*pairs)[2], int *total) {
    int x = total[0], y = total[1];
#pragma prange
    for (int i = 0; i < h; i++) {
        for (int j = 0; j < w; j++) x += pairs[i * w + j][0], y += pairs[i * w + j][1];
        x += i, y -= i;
    }
    total[0] = x, total[1] = y;
}

int main(void) {
    static struct colour pixels[4000], total;
    static int pairs[4000][2], sums[2];
    for (int i = 0; i < 4000; i++) {
        pixels[i] = (struct colour){i % 7 - 2, i % 100, 1000 - i};
        pairs[i][0] = i % 9, pairs[i][1] = -i;
    }
    for (int n = 2; n < 4000; n += 1 + n / 2) {
        brighten(n, pixels, &total);
        by_rows(n < 40 ? 100 : 4000 / n, n, pairs, sums);
        printf("%d %d %d %d %d\n", total.r, total.g, total.b, sums[0], sums[1]);
    }
}
