// analysis/carried.h: what a loop does with a variable that one iteration leaves to the next.
// It looks at values, not at statements, so the spelling does not matter.
#pragma once
#include "analysis/facts.h"
#include "ir/plan.h"

typedef enum CarriedKind {
  CARRIED_CONFLICT,
  CARRIED_LAST,    // no iteration uses what an earlier one left
  CARRIED_FOLD,    // each iteration only combines something into it
  CARRIED_PAYLOAD, // it is set whenever the minimum or maximum `leader` is
} CarriedKind;

typedef struct Role {
  const Carried *carried;
  CarriedKind kind;
  Fold fold;
  bool keeps_ties;      // of a minimum or maximum: an equal value does not replace it
  bool may_be_kept;     // an iteration may leave it as it was
  bool starts_afresh;   // the first iteration ignores what it held
  bool is_set_directly; // no assignment to it uses its running value
  bool is_observed;     // something else uses its running value, so a fold is a scan
  bool loses_place;     // of a minimum or maximum: its comparisons round, or disagree on ties, so nothing can follow it
  const struct Role *leader;
} Role;
typedef LIST(Role) Roles;

// One for each carried variable that is not an induction variable.
Roles classify_carried(const Facts *facts, const LoopFacts *loop);
