/* The position of the first smallest value. */

#include <float.h>

struct candidate {
    float value;
    long at;
};

#pragma omp declare reduction(first_least : struct candidate : \
    omp_out = omp_in.value < omp_out.value || (omp_in.value == omp_out.value && omp_in.at < omp_out.at) \
        ? omp_in : omp_out) initializer(omp_priv = omp_orig)

long argmin(long n, const float *x)
{
    struct candidate best = {FLT_MAX, -1};
#pragma omp parallel for reduction(first_least : best)
    for (long i = 0; i < n; i++)
        if (x[i] < best.value) {
            best.value = x[i];
            best.at = i;
        }
    return best.at;
}
