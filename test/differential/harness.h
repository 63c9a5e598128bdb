// harness.h: the data that generated kernels work on, and the digest of what they did to it.
#pragma once

enum element { INT, UNSIGNED, LONG, SHORT, UNSIGNED_CHAR, FLOAT, DOUBLE };
enum order { RISING, FALLING, SHUFFLED, ONE_REPEAT, RANDOM };

struct item {
  int key;
  short tag;
  unsigned low : 5, high : 9;
  double mass;
  int cells[3];
};

struct pile {
  int parts[3];
};

// Which of three regions an array lies in, and how many elements from the region's origin.
struct position {
  int region, offset;
};

struct call {
  int n, m, ld, off, inc, step;
  struct position a, b, c;
  enum order idx, rows, start;
  int has_nan;
};

struct arguments {
  int n, m, ld, off, inc, step;
  void *a, *b, *c, *rows;
  int *idx, *start, *count;
  struct item *items;
  double *w;
};

void *hide(void *pointer); // returns it
void keep(long value);
void keep_real(double value);
void keep_bytes(const void *bytes, unsigned long size);

// For each call, prints a digest of the kernel's result, what it kept, and all memory that it could reach.
void run_calls(int kernel, enum element element, const struct call *calls, int count,
               long (*enter)(const struct arguments *arguments));

// ---- Only in programs that test an error's claim; see witness.c

void witness_loop(const volatile void *place, unsigned long size, long first, long second);
void witness_iteration(long counter);
void witness_end(void);
void *witness_copy(void *to, const void *from, unsigned long size);
void *witness_fill(void *to, int byte, unsigned long size);
