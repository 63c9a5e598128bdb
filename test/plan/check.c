// --check stops at the first two iterations that prove a clause false, and lets a true one pass.
// RUN: %prange --check %cc -O1 %s -o %t
// RUN: %t | FileCheck --check-prefix=TRUE %s
// RUN: not %t independent 2>&1 | FileCheck --check-prefix=INDEPENDENT %s
// RUN: not %t private 2>&1 | FileCheck --check-prefix=PRIVATE %s
// RUN: not %t scalar 2>&1 | FileCheck --check-prefix=SCALAR %s
// RUN: not %t extent 2>&1 | FileCheck --check-prefix=EXTENT %s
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

// TRUE: 4950 102 9900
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
}
