// codegen/capture.h: how a captured variable crosses from the user's file to an entry function.
// The two sides share no declarations, so only numbers and `void *` cross.
#pragma once
#include "ir/plan.h"

typedef enum Passing {
  PASS_NUMBER,  // the argument is the variable's value
  PASS_POINTER, // the same, as `void *`
  PASS_BYTES,   // the argument points to bytes that the entry function copies in, out or both
} Passing;

Passing capture_passing(const Capture *capture);
bool capture_is_input(const Capture *capture);
bool capture_is_local(const Capture *capture); // it stands for an automatic variable, or for the function's result

const char *builtin_type_name(const Type *type); // of a number
const char *capture_parameter_type(const Capture *capture);
