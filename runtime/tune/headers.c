// runtime/tune/headers.c: see headers.h. Each header is known by its base name.
#include "runtime/tune/headers.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name, *text;
} headers[] = {
#include "headers.inc"
};

enum { HEADER_COUNT = sizeof headers / sizeof *headers };

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

// The position of the header that the line includes, or -1.
static int included_header(const char *line, size_t length) {
  if (!starts_with(line, "#include <prange/") && !starts_with(line, "#include \""))
    return -1;
  const char *path = line + strlen("#include <"), *end = path + strcspn(path, "\">"), *name = end;
  while (name > path && name[-1] != '/')
    name--;
  for (int k = 0; end < line + length && k < HEADER_COUNT; k++)
    if (name + strlen(headers[k].name) == end && starts_with(name, headers[k].name))
      return k;
  return -1;
}

// An #include may stand under a condition, so each copy has a guard instead of being left out.
static void expand(FILE *out, const char *text, bool *is_open) {
  for (size_t length; *text; text += length + (text[length] == '\n')) {
    length = strcspn(text, "\n");
    int k = included_header(text, length);
    if (k < 0 && !starts_with(text, "#pragma once")) {
      (void)fprintf(out, "%.*s\n", (int)length, text);
    } else if (k >= 0 && !is_open[k]) {
      (void)fprintf(out, "#ifndef PRANGE_HEADER_%d\n#define PRANGE_HEADER_%d\n", k, k);
      is_open[k] = true;
      expand(out, headers[k].text, is_open);
      is_open[k] = false;
      (void)fprintf(out, "#endif\n");
    }
  }
}

char *prange_with_headers(const char *source) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return NULL;
  expand(out, source, (bool[HEADER_COUNT]){0});
  bool has_failed = ferror(out);
  if (fclose(out) == 0 && !has_failed)
    return text;
  free(text);
  return NULL;
}

Digest prange_headers_digest(void) {
  Digest digest = 0;
  for (int k = 0; k < HEADER_COUNT; k++)
    digest = prange_digest_string(digest, headers[k].text);
  return digest;
}
