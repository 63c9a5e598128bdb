// The thread count follows the work, the environment and the caller's situation, and the trace says so.
// RUN: %cc -fopenmp -I%prange_include %s -o %t -L%prange_lib -lprange
// RUN: env PRANGE_TRACE=1 PRANGE_NUM_THREADS=16 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,GROWS
// RUN: env PRANGE_TRACE=1 PRANGE_NUM_THREADS=16 PRANGE_MIN_WORK=0 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: env PRANGE_TRACE=1 OMP_NUM_THREADS=5 PRANGE_NUM_THREADS=many %t 2>&1 | FileCheck %s --check-prefix=OPENMP
// RUN: env PRANGE_TRACE=1 taskset -c 0 %t 2>&1 | FileCheck %s --check-prefix=PINNED
// RUN: %t 2>&1 | FileCheck %s --check-prefix=QUIET
#include <prange/runtime.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int omp_get_max_threads(void);

static void run_loop(const char *name, long trips, double work, long threads) {
  prange_site site = {.file = name, .line = 1, .function = "f"};
  prange_run run;
  if (prange_begin(&run, &site, trips, work, threads)) {
    prange_commit(&run);
    prange_end(&run);
  }
}

int main(void) {
  int users_threads = omp_get_max_threads();
  // OPENMP: prange: warning: ignoring PRANGE_NUM_THREADS=many
  // CHECK: prange: run empty:1 on=serial why=small
  run_loop("empty", 0, 0, 0);
  // GROWS-NEXT: run tiny:1 on=serial why=small
  // ALL-NEXT: run tiny:1 on=openmp threads=16
  run_loop("tiny", 1, 5, 0);
  // GROWS-NEXT: run medium:1 on=openmp threads={{[248]$}}
  // ALL-NEXT: run medium:1 on=openmp threads=16
  run_loop("medium", 1000, 1e5, 0);
  // CHECK-NEXT: run large:1 on=openmp threads=16
  // OPENMP: run large:1 on=openmp threads=5
  // PINNED: run large:1 on=openmp threads=1{{$}}
  run_loop("large", 1000, 1e9, 0);
  // CHECK-NEXT: run keeps_team:1 on=openmp threads=16
  run_loop("keeps_team", 1000, 1e5, 0);
  // CHECK-NEXT: run clause:1 on=openmp threads=3
  run_loop("clause", 1000, 1e4, 3);

  // CHECK-NEXT: run inner:1 on=serial why=nested
  // CHECK-NEXT: run inner:1 on=serial why=nested
#pragma omp parallel num_threads(2)
  run_loop("inner", 1000, 1e9, 0);

  // CHECK-NEXT: run child:1 on=serial why=forked
  if (fork() == 0) {
    run_loop("child", 1000, 1e9, 0);
    _exit(0);
  }
  wait(NULL);

  // CHECK-NEXT: settings kept 1, shortcut 0
  // QUIET-NOT: prange:
  // QUIET: settings kept 1, shortcut 1
  printf("settings kept %d, shortcut %d\n", omp_get_max_threads() == users_threads, prange_is_tiny(5));
}
