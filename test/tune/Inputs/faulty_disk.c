// Preloaded, it lets half of a cache entry's contents be written. Then, by FAULT, the process is killed or the disk full.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_cache_file(int descriptor) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".prange");
}

ssize_t write(int descriptor, const void *data, size_t size) {
  if (size < 1000 || !is_cache_file(descriptor))
    return syscall(SYS_write, descriptor, data, size);
  syscall(SYS_write, descriptor, data, size / 2);
  if (strcmp(getenv("FAULT"), "kill") == 0)
    kill(getpid(), SIGKILL);
  errno = ENOSPC;
  return -1;
}
