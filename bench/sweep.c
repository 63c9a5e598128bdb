/* What a marked loop costs at every size: two kernels, from 1 to 10^8 trips, each beside the same loop unmarked.

       prange gcc -O2 sweep.c -o sweep && ./sweep

   Exits 1 if a marked loop ever takes more than 1.1 times the serial time plus 20 ns. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KERNELS(suffix, mark)                                                        \
    __attribute__((noinline)) void axpy_##suffix(long n, const float *x, float *y)   \
    {                                                                                \
        mark for (long i = 0; i < n; i++) y[i] += 0.5f * x[i];                       \
    }                                                                                \
    __attribute__((noinline)) void dot_##suffix(long n, const float *x, float *y)    \
    {                                                                                \
        float sum = 0.0f;                                                            \
        mark for (long i = 0; i < n; i++) sum += x[i] * x[i];                        \
        y[0] = sum;                                                                  \
    }

KERNELS(serial, )
KERNELS(marked, _Pragma("prange"))

typedef void Kernel(long n, const float *x, float *y);

enum { MOST_TRIPS = 100000000, TRIALS = 7 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

/* The fastest of a few trials, in nanoseconds for each call. */
static double measure(Kernel *kernel, long n, const float *x, float *y)
{
    long calls = 1 + 5000000 / (n + 20);
    double best = 0.0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = now();
        for (long call = 0; call < calls; call++) {
            kernel(n, x, y);
            __asm__ volatile("" ::: "memory");
        }
        double each = (now() - start) / calls;
        best = trial == 0 || each < best ? each : best;
    }
    return best;
}

static int compare(Kernel *serial, Kernel *marked, long n, const float *x, float *y)
{
    double plain = measure(serial, n, x, y), parallel = measure(marked, n, x, y);
    int is_slow = parallel > 1.1 * plain + 20.0;
    printf(" %14.1f %14.1f%s", plain, parallel, is_slow ? " !" : "  ");
    return is_slow;
}

int main(void)
{
    float *x = malloc(MOST_TRIPS * sizeof *x), *y = malloc(MOST_TRIPS * sizeof *y);
    if (!x || !y)
        return 2;
    for (long i = 0; i < MOST_TRIPS; i++)
        x[i] = y[i] = 1.0f;

    int slow = 0;
    printf("%10s %14s %14s   %14s %14s   (ns)\n", "trips", "axpy serial", "marked", "dot serial", "marked");
    for (long n = 1, step = 0; n <= MOST_TRIPS; n = step++ % 2 ? n / 3 * 10 : n * 3) {
        printf("%10ld", n);
        slow += compare(axpy_serial, axpy_marked, n, x, y);
        slow += compare(dot_serial, dot_marked, n, x, y);
        printf("\n");
    }
    free(x);
    free(y);
    return slow > 0;
}
