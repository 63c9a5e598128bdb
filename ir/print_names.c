// ir/print_names.c: the names and types in printed code; see ir/print.h.
#include <ctype.h>
#include <string.h>

#include "ir/library.h"
#include "ir/print_state.h"

Printer *printer_new(Text *out, const Dialect *dialect, void *context) {
  return MAKE(Printer, .out = out, .dialect = dialect, .context = context, .locates = true, .state = NEW(PrintState));
}

const Dialect *printer_dialect(const Printer *printer) {
  static const Dialect plain_c = {0};
  return printer->dialect ? printer->dialect : &plain_c;
}

// Ordinary names in some dialect of C that GNU C17 takes for itself.
static bool is_reserved(const Printer *printer, const char *name) {
  static const char *const words[] = {"asm", "inline", "restrict", "typeof", "linux", "unix", "i386"};
  for (int i = 0; i < COUNT_OF(words); i++)
    if (string_equal(name, words[i]))
      return true;
  const Dialect *dialect = printer_dialect(printer);
  return dialect->is_reserved && dialect->is_reserved(name);
}

// The name without what the target compiler may reject.
static const char *spellable(const Printer *printer, const char *name) {
  if (printer_dialect(printer)->is_for_people)
    return name;
  char *text = arena_alloc(strlen("x00") * strlen(name) + 1), *end = text;
  for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
    bool is_ascii = *at < 0x80;
    if (!is_ascii && printer_dialect(printer)->is_cxx)
      end = stpcpy(end, format("x%02x", *at));
    else
      *end++ = (char)(is_ascii && !isalnum(*at) ? '_' : *at);
  }
  return text;
}

static const char *claim(const Printer *printer, NameSpace *space, const char *wish) {
  const char *stem = spellable(printer, wish), *name = stem;
  if (is_reserved(printer, stem))
    name = stem = format(stem[0] == '_' ? "v%s" : "%s_", stem);
  for (int suffix = 2; strings_contain(space->taken, name); suffix++)
    name = format("%s_%d", stem, suffix);
  PUSH(space->taken, name);
  return name;
}

static const char *name_once(const Printer *printer, NameSpace *space, const void *thing, const char *wish) {
  const char *name = map_get(&space->of, thing);
  if (!name)
    map_put(&space->of, thing, name = claim(printer, space, wish));
  return name;
}

void print_reset_names(Printer *printer) {
  printer->state->locals = (NameSpace){0};
  printer->state->label_count = 0;
}

void print_release_name(Printer *printer, const Var *var) {
  NameSpace *locals = &printer->state->locals;
  int position = list_find((const void *)locals->taken.items, locals->taken.count, map_get(&locals->of, var));
  if (position >= 0)
    locals->taken.items[position] = locals->taken.items[--locals->taken.count];
  map_put(&locals->of, var, NULL);
}

const char *print_name(Printer *printer, const Var *var) {
  PrintState *state = printer->state;
  if (!var->initializer)
    return name_once(printer, &state->locals, var, var->name);
  PUSH_UNIQUE(state->tables, (Var *)var);
  return name_once(printer, &state->globals, var, format("prange_table_%s", var->name));
}

const char *print_fresh_name(Printer *printer, const char *wish) {
  return claim(printer, &printer->state->locals, wish);
}

const char *print_field_name(Printer *printer, const Field *field) {
  if (!field->name)
    return name_once(printer, &printer->state->globals, field, "prange_member");
  const char *name = spellable(printer, field->name);
  return is_reserved(printer, name) ? format("prange_%s", name) : name;
}

const char *print_function_name(Printer *printer, Function *function) {
  const char *builtin = function->body ? NULL : library_builtin_name(function);
  if (builtin)
    return builtin;
  PUSH_UNIQUE(printer->state->functions, function);
  return name_once(printer, &printer->state->globals, function, format("prange_call_%s", function->name));
}

static const char *integer_name(const Type *type) {
  const char *name = type->size == 1   ? "char"
                     : type->size == 2 ? "short"
                     : type->size == 4 ? "int"
                     : type->size == 8 ? "long"
                                       : "__int128";
  if (!type->is_signed)
    return type->size == 4 ? "unsigned" : format("unsigned %s", name);
  return type->size == 1 ? "signed char" : name;
}

static const char *record_name(Printer *printer, const Type *type) {
  PUSH_UNIQUE(printer->state->records, type);
  const char *wish = format("prange_type_%s", type->name ? type->name : "unnamed");
  return format("%s %s", type->is_union ? "union" : "struct", name_once(printer, &printer->state->globals, type, wish));
}

static const char *parameter_list(Printer *printer, const Type *function) {
  Strings parameters = {0};
  FOR_EACH(parameter, function->parameters)
    PUSH(parameters, print_type(printer, parameter));
  if (function->is_variadic && parameters.count)
    PUSH(parameters, "...");
  return parameters.count || function->is_variadic ? string_join(parameters, ", ") : "void";
}

static const char *specifier(Printer *printer, const Type *type) {
  const Dialect *dialect = printer_dialect(printer);
  const char *own = dialect->type ? dialect->type(printer, type) : NULL;
  if (own)
    return own;
  switch (type->kind) {
  case TYPE_VOID: return "void";
  case TYPE_BOOL: return dialect->is_cxx ? "bool" : "_Bool";
  case TYPE_INT: return integer_name(type);
  case TYPE_FLOAT: return type->size == 4 ? "float" : type->size == 8 ? "double" : "long double";
  case TYPE_COMPLEX: return format("%s _Complex", specifier(printer, type->element));
  case TYPE_RECORD:
  case TYPE_OPAQUE: return record_name(printer, type);
  case TYPE_POINTER:
  case TYPE_ARRAY:
  case TYPE_FUNCTION: break;
  }
  return NULL;
}

const char *print_declarator(Printer *printer, const Type *type, const char *name) {
  const char *simple = specifier(printer, type);
  if (simple)
    return name[0] ? format("%s %s", simple, name) : simple;
  if (type->kind == TYPE_POINTER)
    return print_declarator(printer, type->element, format("*%s", name));
  const char *inner = name[0] == '*' ? format("(%s)", name) : name;
  if (type->kind == TYPE_ARRAY)
    return print_declarator(printer, type->element, format("%s[%ld]", inner, type->count));
  return print_declarator(printer, type->element, format("%s(%s)", inner, parameter_list(printer, type)));
}

const char *print_type(Printer *printer, const Type *type) { return print_declarator(printer, type, ""); }

const char *print_variable(Printer *printer, const Var *var) {
  const char *declarator = print_declarator(printer, var->type, print_name(printer, var));
  if (var->declared_align <= var->type->align)
    return declarator;
  return format("%s __attribute__((aligned(%ld)))", declarator, var->declared_align);
}
