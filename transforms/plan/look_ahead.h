// transforms/plan/look_ahead.h: whether the loop will touch some memory at a fixed address, where only the data can
// tell. The host runs a slice of the loop until that gets there, which is mostly at once.
#pragma once
#include "transforms/plan/draft.h"

Term *look_ahead(Draft *draft, Accesses same); // the host's answer; NULL if it cannot have one
