// transforms/vector/shapes.h: how each value differs between lanes that run neighbouring iterations, and where those
// lanes part ways. A value that is called varying may be regular after all; the other answers are certain.
#pragma once
#include "ir/stmt.h"

typedef enum ShapeKind {
  SHAPE_UNIFORM, // the same in all lanes
  SHAPE_LINEAR,  // `stride` more than in the lane before, without wrapping in a type narrower than long
  SHAPE_VARYING,
} ShapeKind;

typedef struct Shape {
  ShapeKind kind;
  const Expr *stride; // long, in bytes for a pointer, and the same throughout the body
} Shape;

// Iterations that may run in any order or at once.
typedef struct LaneBody {
  Stmt *body;
  Var *counter;
  int64_t step;
  Vars carried;      // from outside the body; each lane has its own, from one of its iterations to the next
  Var *lane;         // may be NULL; the lane's number. Memory that it indexes directly is moved without a mask.
  Exprs lossless;    // narrowing conversions that are known to keep the value
  bool signed_wraps; // as under -fwrapv
} LaneBody;

typedef struct Shapes Shapes;

// NULL if the body is too large.
const Shapes *shapes_of(const LaneBody *lanes);

Shape shape_of(const Shapes *shapes, const Expr *expr);
Shape shape_of_variable(const Shapes *shapes, const Var *var);
Shape shape_of_place(const Shapes *shapes, const Expr *lvalue); // of its address

// Whether a varying integer is one more than in the lane before, except where it wraps or is clamped.
bool is_mostly_consecutive(const Shapes *shapes, const Expr *expr);

// An `if` whose test varies; a loop or block that lanes leave at different times; an exit that only some lanes take.
bool is_divergent(const Shapes *shapes, const Stmt *stmt);
// Whether lanes that skip this assignment to a variable still need its old value.
bool must_blend(const Shapes *shapes, const Stmt *assignment);
// The most varying variables that are live all through any innermost loop, or else through the body.
int count_live_vectors(const Shapes *shapes);
