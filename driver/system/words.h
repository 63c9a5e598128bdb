// driver/system/words.h: lists of words, as command lines are made of.
#pragma once
#include "ir/arena.h"

Strings words_of(int count, const char *const *words);
#define WORDS(...) words_of(COUNT_OF(((const char *[]){__VA_ARGS__})), (const char *[]){__VA_ARGS__})

void words_append(Strings *words, Strings more);
#define ADD_WORDS(words, ...) words_append(words, WORDS(__VA_ARGS__))
Strings words_from(Strings words, int first);

// Splits at white space, honouring quotes and backslashes as in a compiler's response file. Nothing is expanded.
Strings words_split(const char *text);
const char *words_quote(Strings words); // the inverse
Strings words_split_at_commas(const char *text);

// The candidate that `word` is most likely a misspelling of, or NULL.
const char *words_nearest(const char *word, Strings candidates);

bool string_ends_with(const char *text, const char *suffix);
