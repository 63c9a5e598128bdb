// Every loop is reported in Clang's form, with the chain of calls; an error leaves no output, but a report.
// RUN: rm -f %t.c %t.json && %{status} 1 %prange --report=%t.json %s -o %t.c > %t.log
// RUN: FileCheck %s --strict-whitespace < %t.log
// RUN: test ! -e %t.c && grep '"status": "error"' %t.json

// A warning alone lets the build go on, except under --werror.
// RUN: %prange %cc -DNO_ERROR -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %{status} 1 %prange --werror %cc -DNO_ERROR -c %s -o %t.o | FileCheck %s --check-prefix=WERROR

// Colour only on a terminal, and not with NO_COLOR.
// RUN: not grep -P '\e' %t.log
// RUN: env TERM=xterm %python -c 'import pty, sys; pty.spawn(sys.argv[1:])' %prange %s < /dev/null | grep -P '\e\[1;31merror:'
// RUN: env TERM=xterm NO_COLOR=1 %python -c 'import pty, sys; pty.spawn(sys.argv[1:])' %prange %s < /dev/null > %t.plain
// RUN: grep error: %t.plain && not grep -P '\e' %t.plain
int hidden(int);

static int helper(int i) {
	/* é */ return hidden(i);
}
// CHECK: messages.c:[[@LINE-2]]:{{[0-9]+}}: warning: {{.*}}'hidden'
// CHECK-NEXT: {{^}}   [[@LINE-3]] |         /* é */ return hidden(i);
// CHECK-NEXT: {{^}}      |                        ^~~~~~~~~{{$}}
// WARNING: warning: {{.*}}'hidden'
// WERROR: error: {{.*}}'hidden'

void calls(int n, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = helper(i);
  // CHECK: messages.c:[[@LINE-1]]:12: note: in 'helper', called here
  // CHECK: messages.c:[[@LINE-4]]:{{[0-9]+}}: note:
}

#ifndef NO_ERROR
void conflicts(int n, int *y) {
#pragma prange
  for (int i = 1; i < n; i++)
    y[i] = y[i - 1] * y[i - 1] + 1;
  // CHECK: messages.c:[[@LINE-1]]:{{[0-9]+}}: error: {{.*}}'y'
  // CHECK: note: {{.*}}iteration
}
#endif
