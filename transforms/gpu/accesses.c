// transforms/gpu/accesses.c: see accesses.h.
#include "transforms/gpu/accesses.h"
#include "ir/walk.h"

typedef struct Redirector {
  Redirection *redirect;
  void *context;
} Redirector;

const Expr *accessed_pointer(const Expr *lvalue) {
  const Expr *root = expr_is_lvalue(lvalue) ? lvalue_root(lvalue) : NULL;
  return root && root->kind == EXPR_INDEX && operand(root, 0)->type->kind == TYPE_POINTER ? operand(root, 0) : NULL;
}

static bool has_own_address(const Expr *field) {
  const Type *record = operand(field, 0)->type;
  return !field->field->is_bit_field && !field->field->is_packed && !record->is_packed && !record->pragma_pack;
}

// The outermost field of the lvalue that no pointer can name, or NULL.
static const Expr *unaddressable_field(const Expr *lvalue) {
  const Expr *found = NULL;
  for (const Expr *part = lvalue; part != lvalue_root(lvalue); part = operand(part, 0))
    if (part->kind == EXPR_FIELD && !has_own_address(part))
      found = part;
  return found;
}

Target target_of(const Expr *lvalue) {
  const Expr *field = unaddressable_field(lvalue);
  return field ? (Target){expr_address(operand(field, 0)), field->field->offset} : (Target){expr_address(lvalue), 0};
}

static const Expr *with_part(const Expr *lvalue, const Expr *part, const Expr *replacement) {
  if (lvalue == part)
    return replacement;
  Exprs operands = LIST_COPY(lvalue->operands);
  operands.items[0] = with_part(operands.items[0], part, replacement);
  return expr_with_operands(lvalue, operands);
}

const Expr *lvalue_moved(const Expr *lvalue, const Expr *address) {
  const Expr *field = unaddressable_field(lvalue), *object = field ? operand(field, 0) : lvalue;
  return with_part(lvalue, object, expr_deref(expr_cast(type_pointer(object->type), address)));
}

const Expr *redirect_loads_in_place(const Expr *lvalue, Redirection *redirect, void *context) {
  if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_FIELD)
    return expr_is_lvalue(lvalue) ? lvalue : redirect_loads(lvalue, redirect, context);
  Exprs operands = LIST_COPY(lvalue->operands);
  for (int i = 0; i < operands.count; i++) {
    bool is_place = i == 0 && operands.items[0]->type->kind != TYPE_POINTER;
    operands.items[i] = (is_place ? redirect_loads_in_place : redirect_loads)(operands.items[i], redirect, context);
  }
  return expr_with_operands(lvalue, operands);
}

static const Expr *redirect_node(const Expr *expr, void *context) {
  const Redirector *how = context;
  if (expr->kind == EXPR_ADDRESS)
    return expr_with_operands(expr, EXPRS(redirect_loads_in_place(operand(expr, 0), how->redirect, how->context)));
  const Expr *pointer = accessed_pointer(expr);
  if (!pointer)
    return NULL;
  const Expr *place = redirect_loads_in_place(expr, how->redirect, how->context);
  const Expr *address = how->redirect(target_of(place), pointer, how->context);
  return address ? lvalue_moved(place, address) : place;
}

const Expr *redirect_loads(const Expr *expr, Redirection *redirect, void *context) {
  return walk_expr(expr, &(Walker){.before_expr = redirect_node, .context = &(Redirector){redirect, context}});
}
