// Loops that follow each other share one OpenMP region, unless code in between might want one of its own.
// RUN: %prange --diagnostics=4 %s | FileCheck %s --implicit-check-not='one team of threads waits'
// RUN: %cc -O1 %s -o %t.serial && %t.serial > %t.want
// RUN: %prange %cc -O2 -Wall -Wextra -Werror -DCOUNT_REGIONS -Wl,--wrap=GOMP_parallel,--wrap=GOMP_parallel_start %s -o %t
// RUN: unset OMP_WAIT_POLICY && export PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 PRANGE_CACHE_DIR=%t.cache
// RUN: %t 2> %t.regions | diff %t.want -
// RUN: FileCheck --check-prefix=REGIONS --match-full-lines %s < %t.regions
// RUN: env OMP_THREAD_LIMIT=2 %t | diff %t.want -
// RUN: env OMP_WAIT_POLICY=passive %t 2>&1 | FileCheck --check-prefix=PASSIVE %s
// RUN: %prange --tune %cc -DCOUNT_REGIONS -Wl,--wrap=GOMP_parallel,--wrap=GOMP_parallel_start %s -o %t.tuned
// RUN: %t.tuned 2> %t.regions | diff %t.want -
// RUN: FileCheck --check-prefix=REGIONS --match-full-lines %s < %t.regions
#include <stdio.h>

enum { N = 1000, BINS = 30000 };
static int regions;

#ifdef COUNT_REGIONS
void __real_GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void __real_GOMP_parallel_start(void (*)(void *), void *, unsigned);
void __wrap_GOMP_parallel(void (*member)(void *), void *context, unsigned threads, unsigned flags) {
  regions++;
  __real_GOMP_parallel(member, context, threads, flags);
}
void __wrap_GOMP_parallel_start(void (*member)(void *), void *context, unsigned threads) {
  regions++;
  __real_GOMP_parallel_start(member, context, threads);
}
#endif

// CHECK: #0 one team of threads waits for all loops while 'settle' runs
static long smooth(int n, const int *now, int *next) {
  long change = 0;
#pragma prange
  for (int i = 1; i < n - 1; i++) {
    next[i] = (now[i - 1] + now[i + 1]) / 2;
    change += next[i] != now[i];
  }
  return change;
}

// CHECK: #1 one team of threads waits for all loops while 'settle' runs
// REGIONS: settle: 1
// PASSIVE: settle: {{[1-9][0-9]+}}
int settle(int n, int *a, int *b) {
  for (int step = 0;; step++) {
    if (smooth(n, a, b) < n / 10 || step == 40)
      return step;
    int sum = 0;
#pragma prange
    for (int i = 0; i < n; i++)
      a[i] = (sum += b[i]) % 3 + b[i];
  }
}

// CHECK: #2 one team of threads waits for all steps of the loop on line [[@LINE+5]]
// REGIONS: halve: 1
long halve(int n, int *a, void (*report)(long)) {
  long sum;
  report(a[5]);
  do {
    sum = 0;
#pragma prange
    for (int i = 0; i < n; i++)
      sum += a[i] /= 2;
  } while (sum > 99);
  return sum;
}

// REGIONS: reported: 5
void reported(int n, int *a, void (*report)(long)) {
  for (int step = 0; step < 5; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      a[i] += i;
    report(a[7]);
  }
}

// Large copies are merged in a region of their own.
// CHECK: #4 one team of threads waits
// REGIONS: count: 6
void count(int n, const int *a, long *bins) {
  for (int step = 0; step < 3; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      for (int k = 0; k < BINS; k += 99)
        bins[k] += a[i] & k;
  }
}

static void print(long value) { printf("%ld\n", value); }

static void show(const char *name, long result) {
  print(result);
  fprintf(stderr, "%s: %d\n", name, regions);
  regions = 0;
}

int main(void) {
  static int a[N], b[N];
  static long bins[BINS];
  for (int i = 0; i < N; i++)
    a[i] = i * i % 1009;
  show("settle", settle(N, a, b));
  show("halve", halve(N, a, print));
  reported(N, a, print);
  show("reported", a[N - 1]);
  count(N, a, bins);
  show("count", bins[990]);
}
