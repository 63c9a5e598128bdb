// ir/unit.h: a source file as the frontend hands it over: functions, loops and what the pragmas say of them.
// Passes never change these functions. They work on copies, and record what they decide in each SourceLoop.
#pragma once
#include "ir/remark.h"
#include "ir/stmt.h"

typedef enum Backend { BACKEND_OPENMP, BACKEND_CUDA, BACKEND_CUDASIM } Backend;
typedef enum FloatMode { FP_FAST, FP_REPRODUCIBLE, FP_STRICT } FloatMode;

typedef struct Settings {
  Backend backend;
  FloatMode fp;
  bool is_auto, check, tune;
  Strings disabled; // names of passes
} Settings;

struct Function {
  const char *name;      // a library function's has no `__builtin_`, unless it has no other name
  const char *link_name; // its symbol, if it has external linkage and a definition outside headers; else NULL
  const Type *type;
  Loc loc; // of the name
  int first_line, last_line;
  Vars parameters;
  Stmt *body;                  // a block; NULL if not visible, replaceable at link time, or variadic
  const Anchor *entry;         // where declarations can follow the opening brace
  const char *result_spelling; // C text for the result's type inside the body
  bool is_library;             // declared by a system header, or built into the compiler
  bool is_pure;                // by `#pragma prange pure`, or the `const` attribute
  bool never_returns;
  bool ends_program;                // it has no `body`, but surely ends in exit or abort, and not in longjmp
  bool has_unstructured_jumps;      // somewhere in the body, so statements may run in another order than the tree's
  bool is_foreign;                  // comes from a --with file, so the user's file cannot name it
  const struct Outline *outline;    // analysis/outline.h keeps its findings here
  Stmts team_scopes;                // its body or serial loops, through which one team of threads waits
  const struct Overview *overview;  // analysis/alias.h keeps its findings here
  struct Summary *summary;          // and analysis/memory_effects.c its own
  const struct Stretch **stretches; // by parameter, where one is proved; NULL until someone tries
  Map liveness;                     // analysis/liveness.h keeps its answers here, by variable
  const struct Effects *effects;    // analysis/effects.h keeps its answer here
};
typedef LIST(Function *) Functions;

// `base`[`first`:`count`]. For a whole variable, `base` is its lvalue and the others are NULL; else it is a pointer.
typedef struct Section {
  const char *name;
  Loc loc;
  const Expr *base, *first, *count;
  const char *base_text, *first_text, *count_text; // as C that is valid where the pragma stands
} Section;
typedef LIST(const Section *) Sections;

typedef struct UserReduction {
  Loc loc;
  Function *combine;
  const Expr *target;
} UserReduction;

typedef enum Schedule { SCHEDULE_AUTO, SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED } Schedule;
typedef enum Place { PLACE_ANY, PLACE_CPU, PLACE_GPU } Place;

typedef struct Clauses {
  Stmt *prelude; // a block that computes the temporaries which the expressions below use
  bool independent;
  Sections privates, extents;
  LIST(UserReduction) reductions;
  Schedule schedule;
  const Expr *chunk, *threads; // long; may be NULL
  Exprs tile, block;           // long
  Place place;
} Clauses;

typedef struct Transfer {
  bool is_update;
  Sections in, out, inout; // `update device` is in, and `update host` is out
  const Anchor *anchor;    // the pragma's place: a prefix to the block, or a whole statement for `update`
} Transfer;

typedef enum Marking { LOOP_UNMARKED, LOOP_MARKED, LOOP_AUTO, LOOP_OFF } Marking;
typedef enum LoopStatus { LOOP_UNDECIDED, LOOP_PARALLEL, LOOP_FUSED, LOOP_NESTED, LOOP_SERIAL, LOOP_ERROR } LoopStatus;

// A loop of the report: marked, or a `for` under `auto` or `off`.
typedef struct SourceLoop {
  int id;
  Function *function;
  Stmt *stmt;                // the STMT_LOOP in function->body
  struct SourceLoop *parent; // the nearest reported loop around it
  Loc loc, pragma_loc;       // `loc` is that of `for`
  int last_line;
  Marking marking;
  Clauses clauses;
  const Anchor *anchor; // where `if (...) ; else` can precede the loop; NULL if `status` says why not

  LoopStatus status;  // the frontend sets it for a malformed pragma, or a loop that it cannot rewrite
  const char *reason; // if serial or an error
  struct SourceLoop *fused_into;
  Backend backend;
  Remarks remarks;
  struct Plan *plan;       // of the loop alone
  struct Plan *first_plan; // tried first: of this loop and those fused into it, or for evenly spaced rows; may be NULL
} SourceLoop;
typedef LIST(SourceLoop *) SourceLoops;

typedef struct Unit {
  Settings settings;
  const SourceFile *file;
  const char *tag; // a short identifier that tells this file's symbols from those of other compilations
  bool strict_aliasing, signed_overflow_wraps;
  bool has_pragmas;
  Strings static_symbols;             // of the file, if --with names others; they hide external ones from it
  Functions functions;                // those with a reported loop or a `data` or `update` pragma, in source order
  SourceLoops loops;                  // in source order
  Remarks remarks;                    // errors that belong to no loop
  const struct SourceMap *source_map; // for codegen/rewrite.h
} Unit;

bool pass_is_enabled(const Unit *unit, const char *name);
Remark *remark_add(Remarks *remarks, Remark remark);
bool loop_has_remark(const SourceLoop *loop, const Remark *wanted); // of its kind and text
void remark_add_note(Remark *remark, Loc loc, const char *text);

// Sets the status and reason, and records `why`: as an error or a warning if the loop is marked, else quietly.
void loop_refuse(SourceLoop *loop, const Remark *why);
