// ir/source.h: places in the user's files.
#pragma once
#include "ir/arena.h"

typedef struct SourceFile {
  const char *name; // as the compiler would print it
  const char *text; // the bytes on disk
  size_t size;
} SourceFile;

// For code that a macro made, the macro's use. A zeroed Loc is nowhere.
typedef struct Loc {
  const SourceFile *file;
  int line, column; // from 1; the column counts bytes
  int offset, length;
  const struct CallSite *inlined_at;
} Loc;

typedef struct CallSite {
  const char *callee;
  Loc loc; // its own `inlined_at` continues the chain
} CallSite;

// A place where text can be put into the user's program; see codegen/rewrite.h.
typedef struct Anchor Anchor;

const char *loc_text(Loc loc); // the source text on one line, shortened if long
