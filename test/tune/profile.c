// The profile shows how unevenly the threads were loaded, what ran, and a kernel's resources; the timeline is JSON.
// RUN: rm -rf %t.cache %t.*.json
// RUN: %prange --tune %cc %s -o %t
// RUN: %{env} PRANGE_TUNE=specialise PRANGE_PROFILE=1 %t 2>&1 | FileCheck %s
// CHECK-DAG: profile.c:[[#@LINE+18]] main 1 1 {{.*}} threads=2 imbalance={{([34][0-9]|50)}}% version={{[a-z0-9_]+$}}
// CHECK-DAG: profile.c:[[#@LINE+20]] main 1 1 {{.*}} threads=2 imbalance={{[0-9]+}}% version={{.*}} code=specialised

// RUN: %{env} PRANGE_TUNE=off PRANGE_TIMELINE=%t.%%p.json %t 2>&1 | count 0
// RUN: %python %S/Inputs/spans.py %t.*.json | FileCheck %s --check-prefix=SPANS
// SPANS: loop 2 on 1
// SPANS-NEXT: worker 4 on 2

// RUN: %prange --backend=cudasim %cc %s -o %t.sim 2> /dev/null
// RUN: %{env} PRANGE_PROFILE=1 PRANGE_TIMELINE=%t.sim.trace %t.sim 2>&1 | FileCheck %s --check-prefix=KERNEL
// RUN: %python %S/Inputs/spans.py %t.sim.trace | grep '^download [1-9] on 1'
// KERNEL: main 1 1 {{.*}} on=cudasim grid={{.*}} shared={{[0-9]+}} occupancy={{[0-9]+}}%
int usleep(unsigned microseconds);
#pragma prange pure(usleep)

int main(void) {
  static int y[1000];
#pragma prange schedule(static)
  for (int i = 0; i < 2; i++)
    y[i] = i ? usleep(900000) : 0;
#pragma prange threads(2)
  for (int i = 2; i < 1000; i++)
    y[i] = i;
  return y[999] != 999;
}
