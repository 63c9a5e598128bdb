// runtime/tune/text.c: see text.h.
#include "runtime/tune/text.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

void prange_line_add(Line *line, const char *pattern, ...) {
  size_t room = sizeof line->text - line->length;
  va_list arguments;
  va_start(arguments, pattern);
  int wanted = vsnprintf(line->text + line->length, room, pattern, arguments);
  va_end(arguments);
  if (wanted > 0)
    line->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

Bytes prange_read_all(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return (Bytes){0};
  Bytes bytes = {calloc((size_t)status.st_size + 1, 1), (size_t)status.st_size};
  if (bytes.data && pread(descriptor, bytes.data, bytes.size, 0) == status.st_size)
    return bytes;
  free(bytes.data);
  return (Bytes){0};
}

// Writing past this limit would end the program with a signal.
static bool fits_size_limit(int descriptor, size_t size) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)lseek(descriptor, 0, SEEK_CUR) + size <= limit.rlim_cur;
}

bool prange_write_all(int descriptor, const void *data, size_t size) {
  if (!fits_size_limit(descriptor, size)) {
    errno = EFBIG;
    return false;
  }
  for (size_t done = 0; done < size;) {
    ssize_t count = write(descriptor, (const char *)data + done, size - done);
    if (count < 0 && errno != EINTR)
      return false;
    done += count > 0 ? (size_t)count : 0;
  }
  return true;
}

int prange_memory_file(const void *data, size_t size) {
  int descriptor = memfd_create("prange", MFD_CLOEXEC);
  if (descriptor < 0 || (prange_write_all(descriptor, data, size) && lseek(descriptor, 0, SEEK_SET) == 0))
    return descriptor;
  close(descriptor);
  return -1;
}

bool prange_describe_file(Line *description, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return false;
  prange_line_add(description, "%s %ld %ld", path, (long)status.st_size, (long)status.st_mtime);
  return true;
}

// FNV-1a.
Digest prange_digest(Digest earlier, const void *data, size_t size) {
  const Digest basis = (Digest)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d, prime = ((Digest)1 << 88) + 0x13b;
  Digest digest = earlier ^ basis;
  for (size_t i = 0; i < size; i++)
    digest = (digest ^ ((const unsigned char *)data)[i]) * prime;
  return digest;
}

Digest prange_digest_string(Digest earlier, const char *text) { return prange_digest(earlier, text, strlen(text) + 1); }

DigestName prange_digest_name(Digest digest) {
  DigestName name;
  (void)snprintf(name.text, sizeof name.text, "%016lx%016lx", (unsigned long)(digest >> 64), (unsigned long)digest);
  return name;
}
