#include "ir/type.h"

enum { POINTER_SIZE = 8 };

// The interned types, in lists keyed by their element; those without one are under this map's own address.
static Map interned;

static void forget_interned(void *map) { *(Map *)map = (Map){0}; }

static bool same_type(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->size != b->size || a->align != b->align || a->is_signed != b->is_signed ||
      a->count != b->count || a->is_variadic != b->is_variadic || a->parameters.count != b->parameters.count)
    return false;
  for (int i = 0; i < a->parameters.count; i++)
    if (a->parameters.items[i] != b->parameters.items[i])
      return false;
  return true;
}

static const Type *intern(Type wanted) {
  if (!interned.count)
    arena_on_release(forget_interned, &interned);
  const void *key = wanted.element ? (const void *)wanted.element : &interned;
  Types *known = map_get(&interned, key);
  if (!known)
    map_put(&interned, key, known = NEW(Types));
  FOR_EACH(type, *known)
    if (same_type(type, &wanted))
      return type;
  wanted.parameters = LIST_COPY(wanted.parameters);
  PUSH(*known, arena_copy(&wanted, sizeof wanted));
  return LAST(*known);
}

const Type *type_void(void) { return intern((Type){.kind = TYPE_VOID, .align = 1}); }
const Type *type_bool(void) { return intern((Type){.kind = TYPE_BOOL, .size = 1, .align = 1}); }
const Type *type_int(void) { return type_integer(4, true); }
const Type *type_long(void) { return type_integer(8, true); }
const Type *type_size(void) { return type_integer(8, false); }
const Type *type_wide(void) { return type_integer(16, true); }
const Type *type_bytes(void) { return type_pointer(type_integer(1, false)); }

const Type *type_integer(int64_t size, bool is_signed) {
  return intern((Type){.kind = TYPE_INT, .size = size, .align = size, .is_signed = is_signed});
}

const Type *type_float(int64_t size) {
  return intern((Type){.kind = TYPE_FLOAT, .size = size, .align = size, .is_signed = true});
}

const Type *type_complex(const Type *part) {
  return intern((Type){.kind = TYPE_COMPLEX, .size = 2 * part->size, .align = part->align, .element = part});
}

const Type *type_pointer(const Type *pointee) {
  return intern((Type){.kind = TYPE_POINTER, .size = POINTER_SIZE, .align = POINTER_SIZE, .element = pointee});
}

const Type *type_array(const Type *element, int64_t count) {
  return intern((Type){
      .kind = TYPE_ARRAY, .size = count * element->size, .align = element->align, .element = element, .count = count});
}

const Type *type_function(const Type *result, Types parameters, bool is_variadic) {
  return intern((Type){
      .kind = TYPE_FUNCTION, .align = 1, .element = result, .parameters = parameters, .is_variadic = is_variadic});
}

const Type *type_opaque(int64_t size, int64_t align) {
  return intern((Type){.kind = TYPE_OPAQUE, .size = size, .align = align});
}

bool type_is_integer(const Type *type) { return type->kind == TYPE_INT || type->kind == TYPE_BOOL; }
bool type_is_floating(const Type *type) { return type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX; }

bool type_is_scalar(const Type *type) {
  return type_is_integer(type) || type_is_floating(type) || type->kind == TYPE_POINTER;
}

bool type_holds_floating(const Type *type) {
  FOR_EACH(field, type->fields)
    if (type_holds_floating(field->type))
      return true;
  return type_is_floating(type) || (type->kind == TYPE_ARRAY && type_holds_floating(type->element));
}

bool type_holds_pointer(const Type *type) {
  FOR_EACH(field, type->fields)
    if (type_holds_pointer(field->type))
      return true;
  return type->kind == TYPE_POINTER || (type->kind == TYPE_ARRAY && type_holds_pointer(type->element));
}
