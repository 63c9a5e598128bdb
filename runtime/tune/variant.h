// runtime/tune/variant.h: what a choice of options means for one problem: its version, its words and its code.
#pragma once
#include "runtime/tune/builder.h"
#include "runtime/tune/problem.h"

#pragma GCC visibility push(hidden)

int prange_variant_version(const prange_trial *trial, Choice choice); // its position; -1 if too few apply
bool prange_variant_is_compiled(const Call *call, Choice choice);
Space prange_variant_space(const Call *call);

// As key=value pairs. With `problem`, its constants follow.
Line prange_variant_describe(const Call *call, const Problem *problem, Choice choice);
// Changes the knobs that `words` name, as a description does, where those options are in the space.
Choice prange_variant_named(const Call *call, const char *words, Choice choice);
Delivery prange_variant_build(const Call *call, const Problem *problem, Choice choice, Effort effort);

#pragma GCC visibility pop
