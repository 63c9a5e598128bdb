// driver/report/facts.h: the words and selections that the diagnostics, the JSON and the HTML report share.
#pragma once
#include "ir/unit.h"

const char *status_name(LoopStatus status);
const char *remark_kind_name(RemarkKind kind);

bool loop_runs_in_parallel(const SourceLoop *loop); // alone, or fused into another

// The loop's remarks of one kind, less repetitions: those that were done, or else those that were missed.
Remarks loop_remarks(const SourceLoop *loop, RemarkKind kind, bool is_missed);

// A remark as one phrase that can stand alone: "sum into 'total'".
const char *remark_phrase(const Remark *remark);
// The verdict and what matters most about it: "parallel, sum into 'total'".
const char *loop_summary(const SourceLoop *loop);
// The verdict on the loop by itself, before fusion and nesting.
const char *loop_status_alone(const SourceLoop *loop);

// The loop that this one runs inside once loops are fused; NULL at the top.
const SourceLoop *loop_holder(const SourceLoop *loop);
SourceLoops function_loops(const Unit *unit, const Function *function);
bool remark_is_obstacle(const Remark *remark);         // it says why a loop is serial, is an error, or has no kernel
const char *remark_missed_label(const Remark *remark); // "" if it was done, or if its phrase says that it was not

const char *place_seen_from(Loc home, Loc loc); // " (line 7)", or "" on the same line
