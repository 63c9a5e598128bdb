// ir/source_map.h: how the user's text is put together, as plain data that the frontend hands to codegen/rewrite.c.
#pragma once
#include "ir/source.h"

// What __FILE__ and __LINE__ are at some place.
typedef struct Position {
  const char *file;
  int line;
} Position;

typedef struct Passage Passage;

// Bytes of a passage that may have to give way when it is printed. The first alternative that applies is taken.
typedef struct Span {
  int begin, end;
  Position after;
  const Passage *inner;   // what this `#include` or macro use stands for: printed instead, if it has changed
  const Passage *repeats; // what `#pragma once` keeps this `#include` from reading: dropped, if that has changed
  const char *substitute; // empty for a pragma that must go; or an `#include` that works from any folder
} Span;

// A file as one `#include` read it, or the tokens that one outermost macro use expands to.
struct Passage {
  const char *file; // NULL for an expansion, which has one line and no spans
  const char *text;
  int size;
  const Passage *parent; // NULL for the main file
  LIST(Span) spans;      // they do not overlap
  LIST(const Passage *) repeated_in;
};

struct Anchor {
  const Passage *passage;
  int offset;
  int order; // among anchors at one offset
  Position position;
  bool is_in_block, is_declaration;
  LIST(const void *) in_scope; // before a loop: the file-scope variables and functions that are surely nameable here
};

typedef struct SourceMap {
  const Passage *main;
  LIST(const Passage *) changed;       // by a pragma, or by an `#include` that would find the wrong file
  LIST(const void *) declared_locally; // variables and functions with linkage that have no file-scope declaration
  Strings also_macros;                 // names of variables that a macro has too, somewhere in the file
} SourceMap;
