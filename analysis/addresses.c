#include "analysis/addresses.h"

#include "ir/library.h"
#include "ir/walk.h"

// What a call such as memchr returns leads where its arguments do.
static void add_origins(Terms *origins, Term *pointer) {
  FOR_EACH(origin, pointer_origins(pointer)) {
    bool is_derived = false;
    FOR_EACH(input, origin->kind == TERM_UNKNOWN ? origin->operands : (Terms){0})
      if (term_is_pointer(input)) {
        add_origins(origins, input);
        is_derived = true;
      }
    if (!is_derived)
      PUSH_UNIQUE(*origins, origin);
  }
}

static Terms origins_of(const Facts *facts, const Expr *expr) {
  Terms origins = {0};
  Term *value = expr->type->kind == TYPE_POINTER ? map_get(&facts->values, expr) : NULL;
  if (value)
    add_origins(&origins, value);
  return origins;
}

static void tell(Tellings *tellings, TellingKind kind, Terms origins, Loc loc) {
  FOR_EACH(origin, origins)
    PUSH(*tellings, (Telling){kind, origin, loc});
}

// Objects stay distinct from each other wherever they lie.
static void add_comparison(Tellings *tellings, const Facts *facts, const Expr *node) {
  Terms both = origins_of(facts, operand(node, 0)), right = origins_of(facts, operand(node, 1));
  bool has_null = !both.count || !right.count, are_objects = true;
  FOR_EACH(origin, right)
    PUSH_UNIQUE(both, origin);
  FOR_EACH(origin, both)
    are_objects &= origin->kind == TERM_OBJECT;
  if (has_null || (both.count > 1 && !are_objects))
    tell(tellings, has_null ? TELLS_IF_NULL : TELLS_BY_COMPARING, both, node->loc);
}

static void add_node(Tellings *tellings, const Facts *facts, const Expr *node) {
  bool is_logical = node->kind == EXPR_BINARY && (node->op == OP_AND_THEN || node->op == OP_OR_ELSE);
  if (node->kind == EXPR_BINARY && (op_is_comparison(node->op) || node->op == OP_DISTANCE))
    add_comparison(tellings, facts, node);
  else if (node->kind == EXPR_CAST && node->type->kind == TYPE_INT)
    tell(tellings, TELLS_AS_INTEGER, origins_of(facts, operand(node, 0)), node->loc);
  else if (is_logical || node->kind == EXPR_UNARY || node->kind == EXPR_SELECT ||
           (node->kind == EXPR_CAST && node->type->kind == TYPE_BOOL))
    for (int i = 0; i <= is_logical; i++)
      tell(tellings, TELLS_IF_NULL, origins_of(facts, operand(node, i)), node->loc);
}

Tellings address_tellings(const Facts *facts) {
  Tellings tellings = {0};
  FOR_EACH(node, stmt_nodes(facts->loop->stmt))
    add_node(&tellings, facts, node);
  FOR_EACH(stmt, stmt_descendants(facts->loop->stmt)) {
    if ((stmt->kind == STMT_IF || stmt->kind == STMT_LOOP) && stmt->value)
      tell(&tellings, TELLS_IF_NULL, origins_of(facts, stmt->value), stmt->loc);
    FOR_EACH(argument, library_role(stmt_callee(stmt)) == LIBRARY_UNKNOWN ? stmt->arguments : (Exprs){0})
      tell(&tellings, TELLS_IF_NULL, origins_of(facts, argument), stmt->loc);
  }
  return tellings;
}
