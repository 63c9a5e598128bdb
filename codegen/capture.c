// codegen/capture.c: see capture.h.
#include "codegen/capture.h"

static const char *integer_name(const Type *type) {
  switch (type->size) {
  case 1: return type->is_signed ? "signed char" : "unsigned char";
  case 2: return type->is_signed ? "short" : "unsigned short";
  case 4: return type->is_signed ? "int" : "unsigned";
  case 8: return type->is_signed ? "long" : "unsigned long";
  default: return type->is_signed ? "__int128" : "unsigned __int128";
  }
}

static const char *float_name(const Type *type) {
  switch (type->size) {
  case 4: return "float";
  case 8: return "double";
  default: return "long double";
  }
}

const char *builtin_type_name(const Type *type) {
  switch (type->kind) {
  case TYPE_BOOL: return "_Bool";
  case TYPE_INT: return integer_name(type);
  case TYPE_FLOAT: return float_name(type);
  case TYPE_COMPLEX: return format("%s _Complex", builtin_type_name(type->element));
  default: return NULL;
  }
}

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
