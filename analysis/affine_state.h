// analysis/affine_state.h: what the affine*.c files share.
#pragma once
#include "analysis/affine.h"

typedef struct KnownBounds {
  const Context *context;
  const Bounds *bounds;
} KnownBounds;
typedef LIST(KnownBounds) KnownBoundsList;

typedef struct Affine {
  isl_ctx *context;
  int effort;
  Map values, truths;             // from terms to isl objects
  Map loop_facts;                 // from atoms to isl sets
  Map bounds;                     // from terms to KnownBoundsList
  LIST(isl_pw_aff *) kept_values; // what the maps own
  LIST(isl_set *) kept_sets;
} Affine;

Affine *affine_of(Scene *scene);
__isl_give isl_pw_aff *affine_value(Scene *scene, Term *term);
__isl_give isl_set *affine_with_ranges_up_to(Scene *scene, __isl_take isl_set *set, Wide largest);
