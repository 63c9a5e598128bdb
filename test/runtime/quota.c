// A container's CPU quota is found in both versions of control groups, rounded up, and inherited from above.
// RUN: %cc -I%prange_include -I%root %s -o %t -L%prange_lib -lprange
// RUN: rm -rf %t.d && mkdir -p %t.d/{v1,v2,free}/proc/self %t.d/v1/sys/fs/cgroup/cpu %t.d/{v2,free}/sys/fs/cgroup/a/b
// RUN: printf '5:cpuset:/x\n4:cpu,cpuacct:/hidden\n' > %t.d/v1/proc/self/cgroup
// RUN: echo 400000 > %t.d/v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us
// RUN: echo 100000 > %t.d/v1/sys/fs/cgroup/cpu/cpu.cfs_period_us
// RUN: echo 0::/a/b | tee %t.d/v2/proc/self/cgroup > %t.d/free/proc/self/cgroup
// RUN: echo max 100000 | tee %t.d/v2/sys/fs/cgroup/a/b/cpu.max > %t.d/free/sys/fs/cgroup/a/b/cpu.max
// RUN: echo 250000 100000 > %t.d/v2/sys/fs/cgroup/a/cpu.max
// RUN: %t %t.d/v1 %t.d/v2 %t.d/free %t.d/missing | FileCheck %s
// CHECK: 4 3 2147483647 2147483647
#include "runtime/cpu/support.h"
#include <stdio.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    printf("%d ", prange_cpu_quota(argv[i]));
  printf("\n");
}
