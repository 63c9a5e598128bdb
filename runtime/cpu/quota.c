// runtime/cpu/quota.c: how many CPUs a container may keep busy. OpenMP sees the affinity mask but not this limit, and
// a team that exceeds it spends most of its time throttled. Both versions of control groups are understood.
#include "runtime/cpu/support.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The number at `position` in the file's first line; 0 if there is none, as for "max".
static long read_number(const char *folder, const char *name, int position) {
  char text[PATH_MAX];
  FILE *file = snprintf(text, sizeof text, "%s/%s", folder, name) < (int)sizeof text ? fopen(text, "re") : NULL;
  if (!file)
    return 0;
  long number = 0;
  char *next = fgets(text, sizeof text, file);
  for (int i = 0; next && i <= position; i++)
    number = strtol(next, &next, 10);
  (void)fclose(file);
  return number;
}

static int group_quota(const char *folder, bool is_unified) {
  long quota = read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  long period = is_unified ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
  return quota > 0 && period > 0 ? (int)prange_min((quota - 1) / period + 1, INT_MAX) : INT_MAX;
}

// The least quota of `group` and those above it. A container often shows its own group as the root.
static int hierarchy_quota(const char *root, const char *group, bool is_unified) {
  char folder[PATH_MAX];
  int mount_length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, is_unified ? "" : "/cpu");
  if (mount_length < 0 || (size_t)mount_length + strlen(group) >= sizeof folder)
    return INT_MAX;
  memcpy(folder + mount_length, group, strlen(group) + 1);
  int least = group_quota(folder, is_unified);
  for (char *slash; (slash = strrchr(folder + mount_length, '/'));) {
    *slash = '\0';
    least = (int)prange_min(least, group_quota(folder, is_unified));
  }
  return least;
}

static bool lists_cpu(char *controllers) {
  for (const char *name; (name = strsep(&controllers, ","));)
    if (strcmp(name, "cpu") == 0)
      return true;
  return false;
}

// A line reads `ID:CONTROLLERS:GROUP`, with no controllers in the unified hierarchy.
static int membership_quota(const char *root, char *line) {
  strsep(&line, ":");
  char *controllers = strsep(&line, ":");
  const char *group = strsep(&line, "\n");
  if (!group)
    return INT_MAX;
  bool is_unified = *controllers == '\0';
  return is_unified || lists_cpu(controllers) ? hierarchy_quota(root, group, is_unified) : INT_MAX;
}

int prange_cpu_quota(const char *root) {
  int saved_errno = errno;
  int least = INT_MAX;
  char text[PATH_MAX];
  (void)snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
  FILE *memberships = fopen(text, "re");
  if (memberships) {
    while (fgets(text, sizeof text, memberships))
      least = (int)prange_min(least, membership_quota(root, text));
    (void)fclose(memberships);
  }
  errno = saved_errno;
  return least;
}
