// The queries of <prange.h>, on threads and on a simulator with two devices.
// RUN: %prange --werror %cc %s -o %t.threads
// RUN: env PRANGE_NUM_THREADS=3 OMP_NUM_THREADS=5 PRANGE_MIN_WORK=0 %t.threads | FileCheck %s --check-prefixes=CHECK,THREADS
// RUN: %prange --werror --backend=cudasim %cc %s -o %t.simulated
// RUN: env OMP_NUM_THREADS=3 PRANGE_SIM_DEVICES=2 PRANGE_MIN_WORK=0 %t.simulated | FileCheck %s --check-prefixes=CHECK,DEVICES
#include <prange.h>
#include <stdio.h>

int main(void) {
  static int owner[300];
#pragma prange on(cpu) schedule(static)
  for (int i = 0; i < 300; i++)
    owner[i] = prange_thread_id();
  // CHECK: 3 threads, ids 0 1 2, and 0 outside
  printf("%d threads, ids %d %d %d, and %d outside\n", prange_thread_count(), owner[0], owner[150], owner[299],
         prange_thread_id());

  // THREADS: 0 devices; choosing the second gives -1, and the third -1
  // DEVICES: 2 devices; choosing the second gives 0, and the third -1
  int second = prange_set_device(1), third = prange_set_device(2);
  printf("%d devices; choosing the second gives %d, and the third %d\n", prange_device_count(), second, third);

  prange_set_stream(NULL);
  long sum = 0;
#pragma prange
  for (int i = 0; i < 300; i++)
    sum += i;
  // CHECK: sum 44850
  printf("sum %ld\n", sum);
}
