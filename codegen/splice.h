// codegen/splice.h: the calls to entry functions in the user's file.
// Each parallel loop gets a prefix that tries its plans in turn, and skips the loop as written once one has run.
// The text is valid in every C dialect, and means the same whatever the user has declared or defined.
#pragma once
#include "codegen/rewrite.h"

void splice_calls(Rewriter *rewriter, const Unit *unit);
