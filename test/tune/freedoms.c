// The tuner changes nothing that --fp or a clause has fixed, and compiles no loop that calls the user's other files.
// RUN: rm -rf %t.cache
// RUN: %prange --tune --fp=reproducible %cc -DLOOPS -c %s -o %t.o && %prange %cc %s %t.o -o %t
// RUN: %{env} PRANGE_TUNE=ahead PRANGE_TRACE=1 PRANGE_NUM_THREADS=4 %t 2> %t.log
// RUN: grep ':17 event=.*workers=half' %t.log
// RUN: not grep -e ':17 event=.*code=' -e ':17 event=.*schedule=' %t.log
// RUN: grep ':26 event=.*code=specialised' %t.log
// RUN: not grep -e ':26 event=.*workers=' -e ':26 event=.*schedule=' -e ':32 event=.*code=' %t.log
// RUN: grep ':32 event=settled' %t.log
#ifdef LOOPS
int weight(int i);
#pragma prange pure(weight)

double harmonic(int n) {
  double sum = 0;
#pragma prange
  for (int i = 1; i < n; i++)
    sum += 1.0 / i;
  return sum;
}

// Integers are exact, whoever compiles them.
long residues(int n, int modulus) {
  long sum = 0;
#pragma prange threads(4) schedule(static)
  for (int i = 0; i < n; i++)
    sum += i % modulus;
  return sum;
}
void weigh(int n, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] += weight(i);
}
#else
#include <assert.h>

double harmonic(int n);
long residues(int n, int modulus);
void weigh(int n, int *y);
int weight(int i) { return i; }

int main(void) {
  static int y[1000];
  double first = harmonic(7000);
  for (int call = 1; call <= 200; call++) {
    weigh(1000, y);
    assert(harmonic(7000) == first && residues(7000, 7) == 21000 && y[999] == 999 * call);
  }
}
#endif
