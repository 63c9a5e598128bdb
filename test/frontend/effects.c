// Effects inside expressions become statements, in C's order and with no more temporaries than that takes.
// RUN: %prange --auto --dump-ir %s -o %t.c 2>&1 | grep -v '^#line' | FileCheck %s
int next(void);

// CHECK-LABEL: function append
void append(int n, int *a) {
  // CHECK:      for (int i = 0; i < n; i++) {
  // CHECK-NEXT:   int old = k;
  // CHECK-NEXT:   k++;
  // CHECK-NEXT:   a[old] = i;
  int k = 0;
  for (int i = 0; i < n; i++) a[k++] = i;
}

// CHECK-LABEL: function short_circuit
void short_circuit(int n, int *a) {
  // CHECK:      a[i] = i > 2 && a[i];
  // CHECK-NEXT: int holds = a[i] != 0;
  // CHECK-NEXT: if (holds) {
  // CHECK:        next
  for (int i = 0; i < n; i++) {
    a[i] = i > 2 && a[i];
    a[i] = a[i] && next();
  }
}

// CHECK-LABEL: function never_runs
void never_runs(int n, int *a) {
  // CHECK-NOT: next
  // CHECK:     if (a[i] < 0) {
  for (int i = 0; i < n; i++) {
    if (0) next();
    a[i] += sizeof next() + _Generic(i, int: 1, default: next());
    if (__builtin_expect(!!(a[i] < 0), 0)) a[i] = 0;
  }
}
