// analysis/addresses.h: where a loop can tell at which address some memory lies, so that a copy would not do.
#pragma once
#include "analysis/facts.h"

typedef enum TellingKind {
  TELLS_IF_NULL,
  TELLS_BY_COMPARING, // with a pointer that leads elsewhere
  TELLS_AS_INTEGER,
} TellingKind;

typedef struct Telling {
  TellingKind kind;
  Term *origin; // as from pointer_origins
  Loc loc;
} Telling;
typedef LIST(Telling) Tellings;

// A function that is not inlined counts as testing its arguments for null; Effects.passed_on covers the rest.
Tellings address_tellings(const Facts *facts);
