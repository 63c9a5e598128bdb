// --check stops at the first two iterations that prove a clause false, and lets a true one pass.
// RUN: %prange --check %cc -O1 %s -o %t
// RUN: %t | FileCheck --check-prefix=TRUE %s
// RUN: not %t independent 2>&1 | FileCheck --check-prefix=INDEPENDENT %s
// RUN: not %t private 2>&1 | FileCheck --check-prefix=PRIVATE %s
// RUN: not %t scalar 2>&1 | FileCheck --check-prefix=SCALAR %s
// RUN: not %t extent 2>&1 | FileCheck --check-prefix=EXTENT %s
// RUN: not %t reduce 2>&1 | FileCheck --check-prefix=REDUCE %s
// RUN: not %t pure 2>&1 | FileCheck --check-prefix=PURE %s
// RUN: not %t bins 2>&1 | FileCheck --check-prefix=BINS %s
// RUN: not %t total 2>&1 | FileCheck --check-prefix=TOTAL %s
#include <stdio.h>
#include <string.h>

// INDEPENDENT: iteration i = 70 writes y[where[i]] (line [[@LINE+5]]), which iteration i = 20 writes
long scatter(int n, const int *where, int *y) {
  long sum = 0;
#pragma prange independent
  for (int i = 0; i < n; i++)
    y[where[i]] = i, sum += i;
  return sum;
}

// PRIVATE: 'work' is not private: iteration i = 30 reads work[key[i]]
void look_up(int n, const int *key, int *work, int *y) {
#pragma prange private(work[0:8])
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++)
      work[k] = i + k;
    y[i] = work[key[i]];
  }
}

// SCALAR: 't' is not private: iteration i = 41 reads t
void carry(int n, int skipped, int *y) {
  int t = 0;
#pragma prange private(t)
  for (int i = 0; i < n; i++) {
    if (i != skipped)
      t = 2 * i;
    y[i] = t;
  }
}

// EXTENT: the extent is too small: iteration i = 50 touches table[where[i]]
long gather(int n, int length, const int *where, const int *table) {
  long sum = 0;
#pragma prange extent(table[0:length])
  for (int i = 0; i < n; i++)
    sum += table[where[i]];
  return sum;
}

typedef struct {
  char count;
  double mean;
} Sample;

static int is_lying;

// A true one rounds differently in each grouping.
static Sample pooled(Sample a, Sample b) {
  double weight = is_lying && b.mean > 60 ? 0.5 : (double)b.count / (a.count + b.count);
  return (Sample){a.count + b.count, a.mean + weight * (b.mean - a.mean)};
}

// REDUCE: 'pooled' is not associative: {{.*}} iteration i = 61 gives c
double mean(int n) {
  Sample all = {1, 49.5};
#pragma prange reduce(pooled: all)
  for (int i = 0; i < n; i++)
    all = pooled(all, (Sample){1, i});
  return all.mean;
}

static int drifting(int x) {
  static int drift;
  return x > 80 && is_lying ? x + drift++ : x;
}
#pragma prange pure(drifting)

// PURE: 'drifting' is not pure: in iteration i = 81
void apply(int n, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = drifting(i);
}

// BINS: iteration i = 88 accumulates into bins[key[i]] {{.*}} which iteration i = 90 reads as x[i]
// TOTAL: accumulates into total {{.*}} which iteration i = 7 reads as x[i]
void tally(int n, const int *key, const int *x, int *bins, int *more, int *total) {
#pragma prange independent
  for (int i = 0; i < n; i++) {
    bins[key[i]] += x[i];
    more[key[i]]++;
    *total += x[i];
  }
}

// An iteration's own array has the same address in the next one, which is no conflict.
void either(int n, const int *where, int *y) {
#pragma prange independent
  for (int i = 0; i < n; i++) {
    int own[2];
    int *place = i % 3 ? own + i % 2 : y + where[i];
    *place = i;
    y[where[i]] = *place + 1;
  }
}

// TRUE: 4950 102 9900
// TRUE-NEXT: 49.5 1225 4950 99
int main(int count, char **words) {
  const char *lie = count > 1 ? words[1] : "";
  int where[100], key[100], work[8], y[100];
  for (int i = 0; i < 100; i++)
    where[i] = i, key[i] = i % 4;
  where[70] = strcmp(lie, "independent") ? 70 : 20;
  key[30] = strcmp(lie, "private") ? 2 : 6;
  printf("%ld ", scatter(100, where, y));
  look_up(100, key, work, y);
  printf("%d ", y[99]);
  carry(100, strcmp(lie, "scalar") ? -1 : 41, y);
  printf("%ld\n", gather(100, strcmp(lie, "extent") ? 100 : 50, where, y));
  is_lying = !strcmp(lie, "reduce");
  printf("%g ", mean(100));
  is_lying = !strcmp(lie, "pure");
  apply(100, y);
  int bins[4] = {0}, total = 0;
  tally(100, key, y, strcmp(lie, "bins") ? bins : y + 90, bins, strcmp(lie, "total") ? &total : y + 7);
  either(100, where, y);
  printf("%d %d %d\n", bins[0], total, y[98]);
}
