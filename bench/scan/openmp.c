/* The running total of a vector, in two passes: OpenMP's own `scan` copies the whole array. */

#include <omp.h>

void scan(long n, const double *x, double *total)
{
    double sums[omp_get_max_threads()];
#pragma omp parallel
    {
        int me = omp_get_thread_num(), team = omp_get_num_threads();
        long begin = n * me / team, end = n * (me + 1) / team;
        double sum = 0.0;
#pragma omp simd reduction(+ : sum)
        for (long i = begin; i < end; i++)
            sum += x[i];
        sums[me] = sum;
#pragma omp barrier
        sum = 0.0;
        for (int other = 0; other < me; other++)
            sum += sums[other];
        for (long i = begin; i < end; i++) {
            sum += x[i];
            total[i] = sum;
        }
    }
}
