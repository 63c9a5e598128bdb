// analysis/effects.h: what a call that is not inlined may do. It errs towards more effects.
#pragma once
#include "ir/unit.h"

typedef enum EffectTarget {
  EFFECT_ARGUMENT, // the object that it points into
  EFFECT_GLOBAL,
  EFFECT_ANYWHERE, // through a pointer that the function finds in memory
} EffectTarget;

typedef struct Span {
  int64_t least, greatest;
  bool is_unbounded;
} Span;

typedef struct MemoryEffect {
  EffectTarget target;
  int argument;
  Span bytes; // from where the argument points
  Var *global;
  const Type *type;   // of the lvalue; NULL if it is whatever the argument points to
  const Expr *member; // as from lvalue_member
  bool is_write;
} MemoryEffect;
typedef LIST(MemoryEffect) MemoryEffects;

// The elements that a call stays within, counted from a pointer argument.
typedef struct Stretch {
  int first, last; // the positions of integer arguments; a `first` of -1 stands for 0
  enum { STRETCH_BEFORE_LAST, STRETCH_THROUGH_LAST, STRETCH_LAST_COUNTS } ending;
} Stretch;

typedef struct Effects {
  MemoryEffects memory;
  uint64_t passed_on;   // a bit for each pointer argument that it may store, return or compare with another
  const Stmt *obstacle; // an opaque statement, an unknown call or a store to a static local; NULL if there is none
  bool is_recursive;
  bool is_printable; // it and all that it calls have a body, and name no variable of the user's file
} Effects;

const Effects *function_effects(Function *function);
void summarize_memory(Function *function, Effects *effects);                 // for function_effects
const Expr *effect_member(const MemoryEffect *effect, const Expr *argument); // for a call that passes `argument`
bool function_is_taken_on_trust(Function *function); // it is declared pure, though its body has an obstacle
bool function_is_self_contained(Function *function); // its result depends on its arguments' values alone
bool function_ends_program(const Function *function);

// Whether control that reaches the statement at `position` of `block` surely goes on to the end of the program.
bool block_is_doomed(const Stmt *block, int position);
