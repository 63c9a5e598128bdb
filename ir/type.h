// ir/type.h: C's types without qualifiers, typedefs, enums or run-time dimensions.
// All but records are interned, so equal types are equal pointers.
#pragma once
#include "ir/arena.h"

typedef enum TypeKind {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INT,
  TYPE_FLOAT, // of size 4, 8 or, for long double, 16
  TYPE_COMPLEX,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_RECORD,
  TYPE_FUNCTION,
  TYPE_OPAQUE, // so many bytes that prange does not model: vectors, _Float16, _Atomic, va_list
} TypeKind;

typedef struct Type Type;
typedef LIST(const Type *) Types;

typedef struct Field {
  const char *name; // NULL for anonymous members and unnamed bit-fields
  const Type *type;
  int64_t offset, size; // in bytes; for a bit-field, those of the whole run of adjacent bit-fields
  bool is_bit_field;
  int bit_width;
  int64_t declared_align; // from an attribute on the field or its typedef; 0 if none
  bool is_packed, is_restrict;
} Field;

struct Type {
  TypeKind kind;
  int64_t size, align; // size is 0 for void, functions and incomplete types
  bool is_signed;
  const Type *element; // of a pointer, array or complex; the result of a function
  int64_t count;       // of an array; 0 if flexible or unknown

  const char *name; // a record's tag or typedef name; may be NULL, and need not be unique
  LIST(const Field *) fields;
  bool is_union, is_complete, is_packed;
  int64_t pragma_pack; // 0 if none

  Types parameters;
  bool is_variadic;
};

const Type *type_void(void);
const Type *type_bool(void);
const Type *type_integer(int64_t size, bool is_signed);
const Type *type_int(void);
const Type *type_long(void);
const Type *type_size(void); // size_t
const Type *type_wide(void); // __int128, in which guards compute so that they cannot overflow
const Type *type_float(int64_t size);
const Type *type_complex(const Type *part);
const Type *type_pointer(const Type *pointee);
const Type *type_bytes(void); // unsigned char *
const Type *type_array(const Type *element, int64_t count);
const Type *type_function(const Type *result, Types parameters, bool is_variadic);
const Type *type_opaque(int64_t size, int64_t align);

bool type_is_integer(const Type *type);  // _Bool included
bool type_is_floating(const Type *type); // complex included
bool type_holds_pointer(const Type *type);
bool type_holds_floating(const Type *type); // also in a field or element
bool type_is_scalar(const Type *type);      // a number or a pointer
