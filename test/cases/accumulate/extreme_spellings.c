// Minima and maxima that the first iteration starts, that are nested, or that carry a whole point with them.
// gpu: optional
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

int started_by_first(int n, const double *x) {
    double least = -1000;
    int at = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (i == 0 || x[i] < least) least = x[i], at = i;
    return at;
}

int fmax_of_integers(int n, const double *x) {
    int most = 0;
#pragma prange
    for (int i = 0; i < n; i++) most = fmax(most, (int)x[i]); // expect: parallel max
    return most;
}

int widest_step(int n, const unsigned char *bytes) {
    unsigned char most = 0;
#pragma prange
    for (int i = 1; i < n; i++) // expect: parallel max
        if (abs(bytes[i] - bytes[i - 1]) > most) most = abs(bytes[i] - bytes[i - 1]);
    return most;
}

double nested(int n, const double *x, const double *y) {
    double most = 0;
#pragma prange
    for (int i = 0; i < n; i++) most = MAX(MAX(most, x[i]), y[i]); // expect: parallel max
    return most;
}

double lowest_point(int n, const double *points) {
    double least = 1e9, point[3] = {0};
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmin
        if (points[3 * i] < least) {
            least = points[3 * i];
            for (int d = 0; d < 3; d++) point[d] = points[3 * i + d];
        }
    return point[1] + 1000 * point[2];
}

// Nothing beats the first value, so the weights are never read.
double weight_of_best(int n, const double *x, const double *weights, double best) {
    double weight = -1;
#pragma prange
    for (int i = 0; i < n; i++) // expect: parallel argmax
        if (x[i] > best) best = x[i], weight = weights[i];
    return weight;
}

static void fill(long n, double *x, long seed) {
    for (long i = 0; i < n; i++) x[i] = (31 * i * i + 7919 * (i + 13 * seed)) % 211 * 0.5 - 40;
}

int main(void) {
    static double x[3003], y[3003];
    fill(3003, x, 1);
    fill(3003, y, 2);
    printf("%d %d %.1f\n", started_by_first(3003, x), fmax_of_integers(3003, x), lowest_point(1001, x));
    printf("%.1f %.1f\n", weight_of_best(3003, x, y, 0), weight_of_best(3003, x, NULL, 1e9));
    printf("%d\n", widest_step(3003, (unsigned char *)x));
    x[0] = x[2990] = NAN;
    printf("%d %.1f\n", started_by_first(3003, x), nested(3003, x, y));
}
