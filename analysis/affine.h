// analysis/affine.h: terms and contexts as isl sets.
// Every set has parameters only. A term that isl cannot express is a parameter of its own, an *atom*, and so are loop
// counters; forgetting an atom projects it out. An isl error or an exhausted budget gives NULL, which proves nothing.
#pragma once
#include <isl/aff.h>
#include <isl/set.h>

#include "analysis/facts.h"

void affine_release(Scene *scene);
bool affine_is_exhausted(const Scene *scene); // from then on every query fails

// Atoms that stand for nothing in the program. Forgetting by depth keeps them.
Term *affine_marker(Scene *scene, int number);

__isl_give isl_set *affine_truth(Scene *scene, Term *truth);
__isl_give isl_set *affine_equal(Scene *scene, Term *a, Term *b);
// What holds in `context`, from below `since`. With `is_complete`, which is cleared if a condition was too complex to
// keep or a loop may stop early, assertions are left out.
__isl_give isl_set *affine_domain(Scene *scene, const Context *context, const Context *since, bool *is_complete);
__isl_give isl_set *affine_with_ranges(Scene *scene, __isl_take isl_set *set); // what is known of its atoms

Terms affine_atoms(__isl_keep isl_set *set);
bool affine_has_unknowns(__isl_keep isl_set *set, int depth);          // atoms that vary that deep and are not counters
__isl_give isl_set *affine_forget(__isl_take isl_set *set, int depth); // the atoms that vary that deep
__isl_give isl_set *affine_forget_atom(__isl_take isl_set *set, Term *term);
__isl_give isl_set *affine_forget_markers(__isl_take isl_set *set);

// These free their arguments.
bool affine_is_empty(__isl_take isl_set *set);
bool affine_is_subset(__isl_take isl_set *part, __isl_take isl_set *whole);
Term *affine_test(Scene *scene, __isl_take isl_set *set, __isl_take isl_set *given); // NULL on failure

bool affine_implies(Scene *scene, const Context *context, Term *truth);

// The least and greatest value over all iterations, for the host to compute. They mean nothing unless `is_reached`.
typedef struct Bounds {
  Term *least, *greatest, *is_reached;
} Bounds;

const Bounds *affine_bounds(const Facts *facts, Term *value, const Context *context); // NULL if there are none
// When code in `context` runs at all, given that the marked loop's `given` holds; NULL unless that is exactly known.
Term *affine_when_reached(Scene *scene, const Context *context, const Context *given);
