// analysis/carried.h: what a loop does with a variable that one iteration leaves to the next.
// It looks at values, not at statements, so the spelling does not matter.
#pragma once
#include "analysis/facts.h"
#include "ir/plan.h"

typedef enum CarriedKind {
  CARRIED_CONFLICT,
  CARRIED_LAST,    // each iteration keeps it, or sets it without regard to what it held
  CARRIED_FOLD,    // each iteration only combines something into it
  CARRIED_PAYLOAD, // it is set whenever the minimum or maximum `leader` is
} CarriedKind;

typedef struct Role {
  const Carried *carried;
  CarriedKind kind;
  Fold fold;
  bool keeps_ties;       // of a minimum or maximum: an equal value does not replace it
  bool may_be_kept;      // an iteration may leave it as it was
  bool starts_afresh;    // the first iteration ignores what it held
  bool is_set_directly;  // no assignment to it uses its running value
  bool is_set_by_copies; // of a minimum or maximum with one comparison: only plain copies pass its running value on
  bool toggles;          // by `x = !x`, which is an exclusive or if it starts as 0 or 1
  bool is_observed;      // something else uses its running value, so it is a scan
  bool loses_place; // of a minimum or maximum: its comparisons round, or disagree on ties, so nothing can follow it
  Stmts shielded;   // must not run on the word of a partial result
  const struct Role *leader;
} Role;
typedef LIST(Role) Roles;

bool role_is_extreme(const Role *role); // a minimum or maximum
bool role_is_logical(const Role *role); // a fold by `&&` or `||`

// One for each carried variable that is not an induction variable.
Roles classify_carried(const Facts *facts, const LoopFacts *loop);
// Whether `stores` store the value `loaded` combined with others by `op`, and nothing else uses it. The other loads
// among `accesses` are taken to be independent of it.
bool folds_into_memory(const Facts *facts, Term *loaded, Accesses stores, Accesses accesses, Combine op);
bool term_is_carried(const Facts *facts, Term *term); // it depends on what earlier iterations left in a variable
