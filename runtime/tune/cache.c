// runtime/tune/cache.c: see cache.h; docs/tuning.md has the format.
// Files are reached through a descriptor of the folder that was checked, so a change to its path cannot swap it.
#include "runtime/tune/cache.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1, DEFAULT_MEGABYTES = 256, ABANDONED_SECONDS = 600 };

static const char entry_suffix[] = ".prange";

// ---- The folder

static Line path;
static double most_bytes;

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static void read_environment(void) {
  const char *own = variable("PRANGE_CACHE_DIR"), *shared = variable("XDG_CACHE_HOME"), *home = variable("HOME");
  char start[sizeof path.text];
  if (own && *own != '/' && getcwd(start, sizeof start)) // the program may move on from there
    prange_line_add(&path, "%s/", start);
  if (own)
    prange_line_add(&path, "%s", own);
  else if (shared && *shared == '/')
    prange_line_add(&path, "%s/prange", shared);
  else if (home)
    prange_line_add(&path, "%s/.cache/prange", home);
  most_bytes = 1e6 * prange_environment_number("PRANGE_CACHE_MB", 0, DEFAULT_MEGABYTES);
}

const char *prange_cache_path(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  return path.text;
}

static void make_folders(Line folder) {
  for (char *slash = folder.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(folder.text, S_IRWXU);
  }
  mkdir(folder.text, S_IRWXU);
}

static bool is_ours_alone(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(const char **obstacle) {
  int folder = open(prange_cache_path(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  *obstacle = folder < 0 ? strerror(errno) : is_ours_alone(folder) ? NULL : "another user can write to it";
  if (*obstacle && folder >= 0)
    close(folder);
  return *obstacle ? -1 : folder;
}

static int open_folder_quietly(void) { return open_folder(&(const char *){NULL}); }

static int make_folder(const char **obstacle) {
  prange_cache_path();
  make_folders(path);
  return open_folder(obstacle);
}

const char *prange_cache_obstacle(void) {
  const char *obstacle;
  int folder = make_folder(&obstacle);
  if (folder >= 0)
    close(folder);
  return obstacle;
}

// ---- Entries

static Line entry_name(Digest key) {
  Line name = {0};
  prange_line_add(&name, "%s%s", prange_digest_name(key).text, entry_suffix);
  return name;
}

// It covers the name too, so that no entry can stand for another.
static Line first_line(const char *name, const char *rest, size_t size) {
  Line line = {0};
  Digest digest = prange_digest(prange_digest_string(0, name), rest, size);
  prange_line_add(&line, "prange-cache %d %s\n", FORMAT, prange_digest_name(digest).text);
  return line;
}

typedef struct Entry {
  Bytes file;
  const char *kind, *summary, *data; // inside the file; `data` is NULL unless it is valid
} Entry;

static Entry parse_entry(const char *name, Bytes file) {
  Entry entry = {file, "damaged", "", NULL};
  char *kind = file.data ? strchr(file.data, '\n') : NULL;
  if (!kind++)
    return entry;
  Line expected = first_line(name, kind, file.size - (size_t)(kind - file.data));
  char *space = strchr(kind, ' '), *end = space ? strchr(space, '\n') : NULL;
  if (!end || strncmp(file.data, expected.text, expected.length) != 0)
    return entry;
  *space = *end = '\0';
  return (Entry){file, kind, space + 1, end + 1};
}

static Entry read_entry(int folder, const char *name) {
  int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  Bytes file = descriptor >= 0 && is_ours_alone(descriptor) ? prange_read_all(descriptor) : (Bytes){0};
  if (descriptor >= 0)
    close(descriptor);
  return parse_entry(name, file);
}

Bytes prange_cache_fetch(Digest key) {
  int folder = open_folder_quietly();
  if (folder < 0)
    return (Bytes){0};
  Line name = entry_name(key);
  Entry entry = read_entry(folder, name.text);
  if (entry.data)
    utimensat(folder, name.text, NULL, AT_SYMLINK_NOFOLLOW);
  close(folder);
  if (!entry.data) {
    free(entry.file.data);
    return (Bytes){0};
  }
  size_t size = entry.file.size - (size_t)(entry.data - entry.file.data);
  return (Bytes){memmove(entry.file.data, entry.data, size + 1), size};
}

// ---- All files

typedef struct File {
  char name[96];
  long bytes;
  struct timespec used;
} File;

typedef struct Files {
  File *items;
  size_t count;
} Files;

// An entry's name, or with more after it that of an entry being written.
static bool is_own_name(const char *name) {
  size_t digits = strspn(name, "0123456789abcdef");
  return digits == sizeof(DigestName) - 1 && strncmp(name + digits, entry_suffix, strlen(entry_suffix)) == 0;
}

static bool is_unfinished(const File *file) { return strcmp(strrchr(file->name, '.'), entry_suffix) != 0; }

static int compare_use(const void *a, const void *b) {
  struct timespec first = ((const File *)a)->used, second = ((const File *)b)->used;
  long difference = first.tv_sec != second.tv_sec ? first.tv_sec - second.tv_sec : first.tv_nsec - second.tv_nsec;
  return (difference > 0) - (difference < 0);
}

static Files files_by_use(int folder) {
  struct dirent **names = NULL;
  int count = scandirat(folder, ".", &names, NULL, NULL);
  Files files = {count > 0 ? calloc((size_t)count, sizeof(File)) : NULL, 0};
  for (int i = 0; i < count; i++) {
    const char *name = names[i]->d_name;
    struct stat status;
    if (files.items && is_own_name(name) && strlen(name) < sizeof files.items->name &&
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.items[files.count] = (File){.bytes = status.st_size, .used = status.st_mtim};
      memcpy(files.items[files.count++].name, name, strlen(name) + 1);
    }
    free(names[i]);
  }
  free((void *)names);
  if (files.count)
    qsort(files.items, files.count, sizeof(File), compare_use);
  return files;
}

static void trim(int folder) {
  Files files = files_by_use(folder);
  double total = 0;
  for (size_t i = files.count; i-- > 0;) {
    const File *file = &files.items[i];
    total += is_unfinished(file) ? 0 : (double)file->bytes;
    if (is_unfinished(file) ? time(NULL) - file->used.tv_sec > ABANDONED_SECONDS : total > most_bytes)
      unlinkat(folder, file->name, 0);
  }
  free(files.items);
}

void prange_cache_list(void (*visit)(const CacheListing *entry, void *context), void *context) {
  int folder = open_folder_quietly();
  if (folder < 0)
    return;
  Files files = files_by_use(folder);
  for (size_t i = 0; i < files.count; i++) {
    const File *file = &files.items[i];
    Entry entry = read_entry(folder, file->name);
    visit(&(CacheListing){file->name, entry.kind, entry.summary, file->bytes, file->used}, context);
    free(entry.file.data);
  }
  free(files.items);
  close(folder);
}

bool prange_cache_clear(void) {
  int folder = open_folder_quietly();
  if (folder < 0)
    return false;
  Files files = files_by_use(folder);
  bool is_clear = true;
  for (size_t i = 0; i < files.count; i++)
    is_clear &= unlinkat(folder, files.items[i].name, 0) == 0 || errno == ENOENT;
  free(files.items);
  close(folder);
  return is_clear;
}

// ---- Writing

// There is no fsync, since the digest finds what a power cut leaves behind.
static const char *replace_file(int folder, const char *name, const char *rest, size_t size) {
  Line draft = {0}, head = first_line(name, rest, size);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  prange_line_add(&draft, "%s.%d-%ld", name, gettid(), now.tv_nsec);
  int file = openat(folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0)
    return strerror(errno);
  bool is_written = prange_write_all(file, head.text, head.length) && prange_write_all(file, rest, size);
  if (close(file) == 0 && is_written && renameat(folder, draft.text, folder, name) == 0)
    return NULL;
  const char *error = strerror(errno);
  unlinkat(folder, draft.text, 0);
  return error;
}

static const char *write_entry(int folder, Digest key, const Line *title, const void *data, size_t size) {
  char *rest = malloc(title->length + 1 + size);
  if (!rest)
    return strerror(errno);
  for (size_t i = 0; i < title->length; i++)
    rest[i] = title->text[i] == '\n' ? ' ' : title->text[i];
  rest[title->length] = '\n';
  memcpy(rest + title->length + 1, data, size);
  Line name = entry_name(key);
  const char *error = replace_file(folder, name.text, rest, title->length + 1 + size);
  free(rest);
  return error;
}

void prange_cache_store(Digest key, const char *kind, const char *summary, const void *data, size_t size) {
  static bool has_warned;
  const char *error;
  int folder = make_folder(&error);
  if (folder >= 0) {
    Line title = {0};
    prange_line_add(&title, "%s %s", kind, summary);
    error = write_entry(folder, key, &title, data, size);
    trim(folder);
    close(folder);
  }
  if (error && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    prange_warn(NULL, "tuning results cannot be kept in '%s': %s", path.text, error);
}
