// Every faulty pragma is reported, at the word that is wrong.
// RUN: %{status} 1 %prange %s -o %t.c | grep -v ' | ' | FileCheck %s --implicit-check-not=error:
#define LOOP for (int i = 0; i < n; i++) a[i] = 0
double add(double, double);

// CHECK-DAG: :[[@LINE+1]]:26: error: no function 'missing' is declared
#pragma prange pure(add, missing)
// CHECK-DAG: :[[@LINE+1]]:1: error: '#pragma prange auto' must stand before a function definition
#pragma prange auto
int variable;

void clauses(int n, int *a) {
// CHECK-DAG: :[[@LINE+2]]:16: error: unknown clause 'shedule'
// CHECK-DAG: note: did you mean 'schedule'?
#pragma prange shedule(static)
  LOOP;
// CHECK-DAG: :[[@LINE+2]]:16: error: unknown clause 'reduction'
// CHECK-DAG: note: leave it out
#pragma prange reduction(+ : n)
  LOOP;
// CHECK-DAG: :[[@LINE+2]]:19: error: unknown place 'tpu'
// CHECK-DAG: :[[@LINE+1]]:31: error: expected ')'
#pragma prange on(tpu) threads(4
  LOOP;
// CHECK-DAG: :[[@LINE+1]]:24: error: use of undeclared identifier 'team'
#pragma prange threads(team)
  LOOP;
// CHECK-DAG: :[[@LINE+3]]:24: error: expected an integer, but this has type 'double'
// CHECK-DAG: :[[@LINE+2]]:34: error: this number must be positive
// CHECK-DAG: :[[@LINE+1]]:43: error: an expression in a pragma must not have side effects
#pragma prange threads(1.5) tile(0) block(n++)
  LOOP;
// CHECK-DAG: :[[@LINE+2]]:23: error: 'a' has no known length
// CHECK-DAG: :[[@LINE+1]]:38: error: 'add' must take two values of type 'int' and return one
#pragma prange extent(a) reduce(add: n)
  LOOP;
// CHECK-DAG: :[[@LINE+1]]:27: error: the clause 'threads' is given twice
#pragma prange threads(1) threads(2)
  LOOP;
}

void places(int n, int *a) {
// CHECK-DAG: :[[@LINE+1]]:1: error: '#pragma prange' must stand before a 'for' loop
#pragma prange threads(n)
  while (n--) a[n] = 0;
// CHECK-DAG: :[[@LINE+1]]:1: error: '#pragma prange data' must stand before a block
#pragma prange data in(a[0:n])
  LOOP;
  if (n)
// CHECK-DAG: :[[@LINE+1]]:1: error: '#pragma prange update' must stand among the statements of a block
#pragma prange update host(a[0:n])
    a[0] = 0;
// CHECK-DAG: :[[@LINE+1]]:1: error: '#pragma prange' must stand before a 'for' loop
#pragma prange
}
