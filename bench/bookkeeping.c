/* What the run-time library spends on one call of a marked loop, apart from the loop and its threads. That includes
   every test of whether the profile is on, so it bounds what profiling costs while it is off.

       gcc -O2 $(prange --cflags) bookkeeping.c $(prange --libs) -o bookkeeping
       ./bookkeeping; PRANGE_PROFILE=1 ./bookkeeping */

#include <prange/runtime.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 100000, TRIALS = 15, TRIPS = 1000, CYCLES = 1000 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(void)
{
    static prange_site site = {.file = __FILE__, .line = __LINE__, .function = "main"};
    double best = 0.0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = now();
        for (int call = 0; call < CALLS; call++) {
            prange_run run;
            if (!prange_begin(&run, &site, TRIPS, CYCLES, 0))
                return 1;
            prange_commit(&run);
            prange_end(&run);
        }
        double each = (now() - start) / CALLS;
        best = trial == 0 || each < best ? each : best;
    }
    printf("%.1f ns for each call\n", best);
    return 0;
}
