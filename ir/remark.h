// ir/remark.h: decisions as data. Passes record them; messages, diagnostics and reports are rendered from them.
// All text is in the user's terms: a lower-case phrase with no full stop, names in single quotes.
#pragma once
#include "ir/source.h"

typedef enum RemarkKind {
  REMARK_WARNING,      // a marked loop stays serial, or cannot go to the GPU
  REMARK_ERROR,        // a conflict, or a malformed pragma
  REMARK_SERIAL,       // why a loop that nobody marked stays serial; never a message
  REMARK_ACCUMULATION, // `subject` is the variable, and `text` the operator as the report names it
  REMARK_PRIVATE,      // `subject` is the variable
  REMARK_GUARD,        // `text` is what must hold
  REMARK_TRANSFER,     // `subject` is the array
  REMARK_FUSION,       // an attempt to fuse this loop into an earlier one
  REMARK_NEST,         // collapse, interchange, tiling
  REMARK_ALLOCATION,   // `subject` is the pointer or array
  REMARK_INVARIANT,    // `subject` is the expression
  REMARK_DEPENDENCE,   // `subject` is the array
  REMARK_CHOICE,       // of vectors, schedule or launch
} RemarkKind;

typedef struct Note {
  Loc loc;
  const char *text;
} Note;

typedef struct Remark {
  RemarkKind kind;
  bool is_missed; // the optimisation was not done, and `text` says why
  Loc loc;        // its `inlined_at` is the chain of calls, as is each note's
  const char *subject;
  const char *text;
  const char *advice; // what to change; may be NULL
  LIST(Note) notes;
} Remark;
typedef LIST(const Remark *) Remarks;
