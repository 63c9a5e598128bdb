// transforms/plan/search.h: loops that may stop early. A first sweep finds the iteration that leaves, and the others
// run only that far. Analysis sees a loop over the whole range, in which a marker and `continue` stand for each exit.
#pragma once
#include "transforms/plan/draft.h"

bool turn_test_into_exits(Draft *draft); // the parts of the test that do not count
bool mark_exits(Draft *draft);
void answer_stops(Draft *draft); // before any sweep; until the search has run, no iteration stops
bool add_search_sweep(Draft *draft);
void finish_search(Draft *draft, Sweep *main); // drops the markers, and the iterations that have no effect
