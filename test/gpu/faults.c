// A fault of the device names the loop. The CPU takes over if no result is lost by that; otherwise the program fails.
// RUN: %{build}

// RUN: env PRANGE_SIM_FAULT=driver %{compare} && FileCheck %s --check-prefix=DRIVER < %t.trace
// DRIVER: faults.c:[[#FIRST:]]: warning: no usable GPU, so loops run on the CPU: the driver is missing
// DRIVER-NOT: warning
// DRIVER: run {{.*}}:[[#FIRST + 3]] on=openmp
// RUN: env PRANGE_SIM_FAULT=driver PRANGE_REQUIRE_GPU=1 not %{traced} %t.sim 2>&1 | grep 'faults.c:39: error: no usable GPU'

// The first allocation is the library's own, and the second is for `x`.
// RUN: env PRANGE_SIM_FAULT=memory:3 %{compare} && FileCheck %s --check-prefix=TAKEOVER -DWHY='out of memory' < %t.trace
// RUN: env PRANGE_SIM_FAULT=launch:2 %{compare} && FileCheck %s --check-prefix=TAKEOVER -DWHY='invalid launch' < %t.trace
// TAKEOVER: run {{.*}}:39 on=cudasim
// TAKEOVER: faults.c:42: warning: the loop runs on the CPU: [[WHY]]
// TAKEOVER: copy {{.*}} to=host array=x
// TAKEOVER: run {{.*}}:42 on=openmp

// RUN: env PRANGE_SIM_FAULT=kernel:2 not %{traced} %t.sim 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: faults.c:42: error: the GPU failed, and results are lost
// LOST-NOT: {{^y }}

// A loop that was given device memory cannot move.
// RUN: env PRANGE_SIM_FAULT=launch:2 not %{traced} %t.sim device 2>&1 | FileCheck %s --check-prefix=STUCK
// STUCK: faults.c:42: error: the loop cannot run on the GPU, and 'x' is device memory

// RUN: env PRANGE_SIM_DEVICES=2 PRANGE_DEVICE=1 %{compare} && grep -c 'on=cudasim' %t.trace | grep -x 2
// RUN: env PRANGE_SIM_DEVICES=2 PRANGE_DEVICE=2 %{compare} && grep 'PRANGE_DEVICE names none that exists' %t.trace
// RUN: env PRANGE_SIM_DEVICES=2 SLURM_LOCALID=5 %{compare} && grep -c 'on=cudasim' %t.trace | grep -x 2

// RUN: not --crash %{traced} %t.sim host asserts 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT: faults.c:43: {{.*}}x[i] < limit
#include "data.h"
#include <assert.h>

// The second loop reads what other iterations of the first wrote, so they stay apart.
void two_steps(int n, double limit, double *x, double *y) {

#pragma prange
  for (int i = 0; i < n; i++)
    x[i] += i;
#pragma prange
  for (int i = 0; i < n; i++) {
    assert(x[i] < limit);
    y[i] = x[n - 1 - i];
  }
}

int main(int argc, char **argv) {
  static double x[1000], y[1000];
  FILL(x, 1);
  two_steps(1000, argc > 2 ? 500 : 1e9, argc == 2 ? on_device(x, sizeof x) : x, y);
  SHOW(y);
}
