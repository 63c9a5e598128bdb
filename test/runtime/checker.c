// The checker behind --check names the first two iterations that contradict the user's word, and no others.
// RUN: %cc -I%prange_include %s -o %t -L%prange_lib -lprange && %t sound
// RUN: not %t flow 2>&1 | FileCheck %s --check-prefix=FLOW
// RUN: not %t anti 2>&1 | FileCheck %s --check-prefix=ANTI
// RUN: not %t private 2>&1 | FileCheck %s --check-prefix=PRIVATE
// RUN: not %t extent 2>&1 | FileCheck %s --check-prefix=EXTENT
// FLOW: loop.c:3: error: {{.*}} iteration i = 500 reads y[j] (line 4), which iteration i = 20 writes as y[i] (line 5)
// ANTI: iteration i = 600 writes y[i] (line 5), which iteration i = 500 reads as y[j] (line 4)
// PRIVATE: 'work' is not private: iteration i = 500 reads work[0] (line 7) before it writes it
// EXTENT: iteration i = 900 touches y[i] (line 5) outside it
#include <prange/runtime.h>
#include <string.h>

enum { Y = 10000, WORK = 100, OWN = 200, SHARED = 300 };

int main(int argc, char **argv) {
  const char *fault = argv[argc - 1];
  prange_checker *checker = prange_check_begin("loop.c", 3, "i");
  prange_check_private(checker, WORK, WORK + 8, "work");
  for (long i = 0; i < 1000; i += 2) {
    long j = i != 500 ? i : !strcmp(fault, "flow") ? 20 : !strcmp(fault, "anti") ? 600 : i;
    prange_check_iteration(checker, i);
    prange_check_access(checker, SHARED, 8, 0, "scale", 4);
    prange_check_access(checker, Y + 8 * j, 8, 0, "y[j]", 4);
    prange_check_access(checker, Y + 8 * i, 8, 1, "y[i]", 5);
    prange_check_extent(checker, Y + 8 * i, 8, Y, Y + 8 * (strcmp(fault, "extent") ? 1000 : 900), "y[i]", 5);
    if (i != 500 || strcmp(fault, "private"))
      prange_check_access(checker, WORK, 8, 1, "work[0]", 6);
    prange_check_access(checker, WORK, 8, 0, "work[0]", 7);
    prange_check_access(checker, OWN, 80, 1, "own", 8);
    prange_check_forget(checker, OWN, OWN + 80);
  }
  prange_check_end(checker);
}
