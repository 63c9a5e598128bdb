/* Copy the values below a limit, in order. Returns how many there are. */

#include <omp.h>

long filter(long n, float limit, const float *x, float *kept)
{
    long counts[omp_get_max_threads()], total = 0;
#pragma omp parallel reduction(+ : total)
    {
        int me = omp_get_thread_num(), team = omp_get_num_threads();
        long begin = n * me / team, end = n * (me + 1) / team, count = 0;
        for (long i = begin; i < end; i++)
            count += x[i] < limit;
        counts[me] = total = count;
#pragma omp barrier
        count = 0;
        for (int other = 0; other < me; other++)
            count += counts[other];
        for (long i = begin; i < end; i++)
            if (x[i] < limit)
                kept[count++] = x[i];
    }
    return total;
}
