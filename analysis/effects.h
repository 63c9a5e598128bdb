// analysis/effects.h: what a call that is not inlined may do. It errs towards more effects.
#pragma once
#include "ir/unit.h"

typedef enum EffectTarget {
  EFFECT_ARGUMENTS, // somewhere in the objects that the pointer arguments point into
  EFFECT_GLOBAL,
  EFFECT_ANYWHERE,
} EffectTarget;

typedef struct MemoryEffect {
  EffectTarget target;
  Var *global;
  const Type *type; // of the lvalue; NULL if it is whatever the argument points to
  bool is_write;
} MemoryEffect;

typedef struct Effects {
  LIST(MemoryEffect) memory;
  const Stmt *obstacle; // an opaque statement, an unknown call or a store to a static local; NULL if there is none
  bool is_recursive;
  bool is_printable; // it and all that it calls have a body, and name no variable of the user's file
} Effects;

const Effects *function_effects(Function *function);
bool function_is_self_contained(Function *function); // its result depends on its arguments' values alone
bool function_ends_program(const Function *function);

// Whether control that reaches the statement at `position` of `block` surely goes on to one for which `is_end` holds.
bool block_leads_to(const Stmt *block, int position, bool (*is_end)(const Stmt *stmt, const void *key),
                    const void *key);
bool block_is_doomed(const Stmt *block, int position); // it leads to the end of the program
