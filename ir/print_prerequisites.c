// ir/print_prerequisites.c: the records, tables and functions that printed code needs; see ir/print.h.
#include "ir/print_state.h"

static const char *field_text(Printer *printer, const Field *field) {
  bool is_padding = field->is_bit_field && !field->name;
  const char *text = print_declarator(printer, field->type, is_padding ? "" : print_field_name(printer, field));
  if (field->is_bit_field)
    text = format("%s : %d", text, field->bit_width);
  // Only together with `packed` can `aligned` lower a field's alignment.
  if (field->is_packed || (field->declared_align && field->declared_align < field->type->align))
    text = format("%s __attribute__((packed))", text);
  return field->declared_align ? format("%s __attribute__((aligned(%ld)))", text, field->declared_align) : text;
}

static void define_record(Printer *printer, Text *out, const Type *type, Types *defined) {
  while (type->kind == TYPE_ARRAY)
    type = type->element;
  bool is_definable = type->kind == TYPE_OPAQUE || (type->kind == TYPE_RECORD && type->is_complete);
  if (!is_definable || CONTAINS(*defined, type))
    return;
  PUSH(*defined, type);
  FOR_EACH(field, type->fields)
    define_record(printer, out, field->type, defined);

  const char *name = print_type(printer, type);
  if (type->pragma_pack)
    text_line(out, "#pragma pack(push, %ld)", type->pragma_pack);
  text_open(out, "%s", name);
  if (type->kind == TYPE_OPAQUE)
    text_line(out, "unsigned char bytes[%ld];", type->size);
  FOR_EACH(field, type->fields)
    text_line(out, "%s;", field_text(printer, field));
  text_close_with(out, format(" __attribute__((%saligned(%ld)));", type->is_packed ? "packed, " : "", type->align));
  if (type->pragma_pack)
    text_line(out, "#pragma pack(pop)");
  text_line(out, "%s(sizeof(%s) == %ld, \"the layout is the user's\");",
            printer_dialect(printer)->is_cxx ? "static_assert" : "_Static_assert", name, type->size);
  text_blank(out);
}

static const char *function_head(Printer *printer, Function *function) {
  const char *prefix = printer_dialect(printer)->function_prefix;
  Strings parameters = {0};
  FOR_EACH(parameter, function->parameters)
    PUSH(parameters, print_variable(printer, parameter));
  const char *head = format("%s(%s)", print_function_name(printer, function),
                            parameters.count ? string_join(parameters, ", ") : "void");
  return format("%s %s", prefix ? prefix : "static inline", print_declarator(printer, function->type->element, head));
}

static void print_function(Printer *printer, Text *declarations, Function *function) {
  if (!function->body) {
    const char *declarator = print_declarator(printer, function->type, print_function_name(printer, function));
    text_line(declarations, "extern %s __asm__(\"%s\")%s;", declarator,
              function->link_name ? function->link_name : function->name,
              function->never_returns ? " __attribute__((noreturn))" : "");
    return;
  }
  print_reset_names(printer);
  const char *head = function_head(printer, function);
  text_line(declarations, "%s;", head);
  text_blank(printer->out);
  if (printer->locates)
    text_locate(printer->out, function->loc);
  text_open(printer->out, "%s", head);
  print_statements(printer, function->body);
  text_close(printer->out);
}

static void append(Text *out, const Text *part) { text_append(out, text_string(part), part->length); }

// Each part may add to the lists that the parts after it print, but it is placed after them.
void print_prerequisites(Printer *printer, Text *out) {
  PrintState *state = printer->state;
  Text *main_text = printer->out;
  Text records = {0}, declarations = {0}, definitions = {0};
  printer->out = &definitions;
  for (int i = 0; i < state->functions.count; i++)
    print_function(printer, &declarations, state->functions.items[i]);
  printer->out = main_text;

  const char *prefix = printer_dialect(printer)->table_prefix;
  FOR_EACH(table, state->tables)
    text_line(&declarations, "%s %s = %s;", prefix ? prefix : "static const", print_variable(printer, table),
              print_initializer(printer, table->initializer));

  Types defined = {0};
  for (int i = 0; i < state->records.count; i++) {
    text_line(out, "%s;", print_type(printer, state->records.items[i]));
    define_record(printer, &records, state->records.items[i], &defined);
  }
  append(out, &records);
  append(out, &declarations);
  append(out, &definitions);
  text_blank(out);
}
