// Preloaded, it lets half of a cache entry's contents be written. Then, by FAULT, the process is killed, or the
// disk is full, or it waits for three other writers to get as far; each adds a byte to the file MEETING.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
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

static void meet(void) {
  int meeting = open(getenv("MEETING"), O_WRONLY | O_CREAT | O_APPEND, 0600);
  syscall(SYS_write, meeting, "x", 1);
  alarm(120);
  while (lseek(meeting, 0, SEEK_END) < 4)
    usleep(10000);
}

ssize_t write(int descriptor, const void *data, size_t size) {
  if (size < 1000 || !is_cache_file(descriptor))
    return syscall(SYS_write, descriptor, data, size);
  syscall(SYS_write, descriptor, data, size / 2);
  if (strcmp(getenv("FAULT"), "meet") == 0) {
    meet();
    return size / 2;
  }
  if (strcmp(getenv("FAULT"), "kill") == 0)
    kill(getpid(), SIGKILL);
  errno = ENOSPC;
  return -1;
}
