// codegen/capture.c: see capture.h.
#include "codegen/capture.h"
#include "ir/print.h"

const char *builtin_type_name(const Type *type) { return print_type(printer_new(NULL, NULL, NULL), type); }

bool capture_is_local(const Capture *capture) {
  return capture->kind != CAPTURE_FUNCTION && (!capture->outer || capture->outer->storage == STORAGE_LOCAL);
}

bool capture_is_input(const Capture *capture) { return capture->kind != CAPTURE_RESULT || capture->is_read; }

Passing capture_passing(const Capture *capture) {
  if (capture->kind == CAPTURE_ADDRESS || capture->kind == CAPTURE_FUNCTION)
    return PASS_POINTER;
  const Type *type = capture->var->type;
  if (capture->kind == CAPTURE_RESULT || !capture_is_local(capture) || !type_is_scalar(type))
    return PASS_BYTES;
  if (capture->outer && capture->outer->starts_unset) // Clang takes a call with an unset argument to be unreachable
    return PASS_BYTES;
  return type->kind == TYPE_POINTER ? PASS_POINTER : PASS_NUMBER;
}

const char *capture_parameter_type(const Capture *capture) {
  return capture_passing(capture) == PASS_NUMBER ? builtin_type_name(capture->var->type) : "void *";
}
