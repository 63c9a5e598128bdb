/* The position of the first smallest value. */

#include <math.h>

long argmin(long n, const float *x)
{
    float best = INFINITY;
    long at = -1;
#pragma prange
    for (long i = 0; i < n; i++)
        if (x[i] < best) {
            best = x[i];
            at = i;
        }
    return at;
}
