// A hot loop is compiled in the background, of which the program notices nothing: it has no child, gets no signal, and
// keeps its errno. It does not wait for the compiler, neither in a call nor at its end.
// RUN: rm -rf %t.cache %t.started
// RUN: %prange --tune %cc %s -o %t
// RUN: printf '#!/bin/sh\necho $$ > %t.pid; mv %t.pid %t.started; exec sleep 600\n' > %t.slow && chmod +x %t.slow
// RUN: %{env} PRANGE_TUNE_CC=%t.slow timeout 100 %t %t.started
// RUN: not kill -0 $(cat %t.started)
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 100000 };

static void add(int n, int step, long *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] += step * i;
}

static void end_program(int signal) { _exit(signal); }

int main(int argc, char **argv) {
  static long y[LENGTH];
  signal(SIGCHLD, end_program);
  long calls = 0;
  for (int calls_since = 0; calls_since < 10; calls_since += access(argv[argc - 1], F_OK) == 0) {
    errno = EDOM;
    add(LENGTH, 3, y);
    assert(errno == EDOM && y[LENGTH - 1] == ++calls * 3 * (LENGTH - 1));
  }
  assert(waitpid(-1, 0, WNOHANG) == -1 && errno == ECHILD);
}
