#include "driver/system/words.h"
#include "ir/text.h"
#include <ctype.h>
#include <string.h>

Strings words_of(int count, const char *const *words) {
  Strings list = {0};
  for (int i = 0; i < count; i++)
    PUSH(list, words[i]);
  return list;
}

void words_append(Strings *words, Strings more) {
  FOR_EACH(word, more)
    PUSH(*words, word);
}

Strings words_from(Strings words, int first) {
  return first < words.count ? words_of(words.count - first, words.items + first) : (Strings){0};
}

static const char *take_word(const char **cursor) {
  Text word = {0};
  const char *at = *cursor;
  for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == '\\' && at[1] && quote != '\'')
      text_append(&word, ++at, 1);
    else if (*at == quote)
      quote = 0;
    else if (!quote && (*at == '"' || *at == '\''))
      quote = *at;
    else
      text_append(&word, at, 1);
  }
  *cursor = at;
  return text_string(&word);
}

Strings words_split(const char *text) {
  Strings words = {0};
  while (*text) {
    if (isspace((unsigned char)*text))
      text++;
    else
      PUSH(words, take_word(&text));
  }
  return words;
}

const char *words_quote(Strings words) {
  Text out = {0};
  FOR_EACH(word, words) {
    text_add(&out, "%s%s", out.length ? " " : "", *word ? "" : "''");
    for (const char *at = word; *at; at++)
      text_add(&out, "%s%c", isspace((unsigned char)*at) || strchr("\\\"'", *at) ? "\\" : "", *at);
  }
  return text_string(&out);
}

Strings words_split_at_commas(const char *text) {
  Strings words = {0};
  while (*text) {
    size_t length = strcspn(text, ",");
    if (length)
      PUSH(words, string_slice(text, length));
    text += length + (text[length] == ',');
  }
  return words;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static size_t edit_distance(const char *a, const char *b) {
  size_t length = strlen(b);
  size_t *row = NEW_ARRAY(size_t, length + 1);
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t above = row[j];
      row[j] = smaller(diagonal + (*a != b[j - 1]), smaller(above, row[j - 1]) + 1);
      diagonal = above;
    }
  }
  return row[length];
}

const char *words_nearest(const char *word, Strings candidates) {
  const char *nearest = NULL;
  size_t least = SIZE_MAX;
  FOR_EACH(candidate, candidates) {
    bool is_abbreviation = strlen(word) > 3 && string_starts_with(candidate, word);
    size_t distance = is_abbreviation ? 1 : edit_distance(word, candidate);
    if (distance < least && 3 * distance <= strlen(candidate) + 1) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

bool string_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && string_equal(text + length - suffix_length, suffix);
}
