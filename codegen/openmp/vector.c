#include "codegen/openmp/vector.h"
#include "ir/print_state.h"
#include "ir/walk.h"
#include <string.h>

static const char *vector_type_name(Printer *printer, const Type *type) {
  (void)printer;
  return type->kind == TYPE_OPAQUE && type->name ? format("prange_%s", type->name) : NULL;
}

// The variables inside the macros of prange/vector.h end in an underscore.
static bool may_be_captured(const char *name) { return name[0] && name[strlen(name) - 1] == '_'; }

// In parentheses, since a macro would take its commas for its own.
static const char *vector_literal(Printer *printer, const Expr *expr) {
  if (expr->kind != EXPR_AGGREGATE)
    return NULL;
  return format("((%s)%s)", print_type(printer, expr->type), print_initializer(printer, expr));
}

const Dialect vector_dialect = {.type = vector_type_name, .expr = vector_literal, .is_reserved = may_be_captured};

const char *vector_attributes(Isa isa) {
  static const char *const attributes[] = {[ISA_PORTABLE] = "",
                                           [ISA_EXACT_AVX2] = "PRANGE_EXACT_AVX2 ",
                                           [ISA_AVX2] = "PRANGE_AVX2 ",
                                           [ISA_AVX512] = "PRANGE_AVX512 "};
  return attributes[isa];
}

static Stmt *all_vector_code(const Unit *unit) {
  Stmt *code = stmt_block();
  FOR_EACH(plan, unit_plans(unit))
    FOR_EACH(sweep, plan_cpu_sweeps(plan))
      for (int k = 0; k < sweep->cpu->versions.count - 1; k++)
        block_add(code, sweep->cpu->versions.items[k]->share);
  return code;
}

static bool calls_math(Exprs calls, const char *name) {
  const char *prefix = format("prange_%s_f", name);
  FOR_EACH(call, calls)
    if (string_starts_with(call->function->name, prefix))
      return true;
  return false;
}

void vector_print_includes(Text *out, const Unit *unit) {
  const Stmt *code = all_vector_code(unit);
  if (block_is_empty(code))
    return;
  Exprs calls = {0};
  FOR_EACH(node, stmt_nodes(code))
    if (node->kind == EXPR_CALL)
      PUSH(calls, node);
  Strings declarations = {0};
  for (const VectorFunction *function = vector_functions; function->name; function++)
    if (calls_math(calls, function->name))
      PUSH(declarations, format("PRANGE_VECTOR_MATH(%d, %s)", function->arguments, function->name));
  text_line(out, "#include <prange/%s.h>", declarations.count || calls_math(calls, "exp") ? "vector_math" : "vector");
  FOR_EACH(declaration, declarations)
    text_line(out, "%s", declaration);
}
