// transforms/plan/bit_fields.c: flags and counts in bit-fields at a fixed address. A variable cannot stand for one,
// since it would not wrap alike. So a variable gathers what the loop contributes, and the field is updated once at the
// end.
#include <limits.h>

#include "ir/walk.h"
#include "transforms/plan/draft.h"

// `field = field op term`, or `field = term`.
typedef struct Contribution {
  Access *store;
  const Expr *old, *term; // no `old` in a plain store
  Op op;
} Contribution;
typedef LIST(Contribution) Contributions;

static bool is_fixed_bit_field(const Access *access) {
  const Expr *expr = access->is_argument ? NULL : access->expr;
  return expr && expr->kind == EXPR_FIELD && expr->field->is_bit_field && expr->type->size <= 8 &&
         !operand(expr, 0)->type->is_union && access->reach.ownership == MEMORY_SHARED && access->address->depth == 0;
}

// Without the conversions that keep all bits which matter to the field.
static const Expr *unconverted(const Expr *expr, const Field *field) {
  if (expr->kind != EXPR_CAST || !type_is_integer(operand(expr, 0)->type))
    return expr;
  int64_t needed = field->type == type_bool() ? operand(expr, 0)->type->size * CHAR_BIT : field->bit_width;
  bool keeps_bits =
      expr->type == field->type || (expr->type->kind == TYPE_INT && expr->type->size * CHAR_BIT >= needed);
  return keeps_bits ? unconverted(operand(expr, 0), field) : expr;
}

static bool is_logical(Op op) { return op == OP_OR_ELSE || op == OP_AND_THEN; }

static bool can_be_gathered(Op op, const Type *field) {
  bool must_wrap = op == OP_ADD || op == OP_SUBTRACT || op == OP_XOR;
  return must_wrap ? field != type_bool() : op == OP_OR || op == OP_AND || is_logical(op);
}

static Contribution contribution_of(Access *store) {
  const Expr *field = store->expr, *value = unconverted(store->stmt->value, field->field);
  for (int side = 0; value->kind == EXPR_BINARY && can_be_gathered(value->op, field->type) && side < 2; side++) {
    const Expr *old = unconverted(operand(value, side), field->field);
    if (expr_equal(old, field) && (side == 0 || (value->op != OP_SUBTRACT && !is_logical(value->op))))
      return (Contribution){store, old, operand(value, 1 - side), value->op};
  }
  return (Contribution){store, .term = store->stmt->value};
}

static bool agree(const Contribution *a, const Contribution *b) {
  bool both_add = (a->op == OP_ADD || a->op == OP_SUBTRACT) && (b->op == OP_ADD || b->op == OP_SUBTRACT);
  return a->store->expr->field != b->store->expr->field || (!a->old == !b->old && (a->op == b->op || both_add));
}

// All that the loop does with the memory that `model` shares with its neighbours; none if it does anything else.
static Contributions contributions_beside(const Facts *facts, const Access *model) {
  Contributions found = {0};
  int other_reads = 0;
  FOR_EACH(access, facts->accesses) {
    if (!is_fixed_bit_field(access) || access->address != model->address)
      continue;
    if (access->size != model->size || operand(access->expr, 0)->type != operand(model->expr, 0)->type ||
        (access->is_write && access->stmt->kind != STMT_ASSIGN))
      return (Contributions){0};
    if (access->is_write)
      PUSH(found, contribution_of(access));
    else
      other_reads++;
  }
  FOR_EACH_REF(one, found) {
    FOR_EACH_REF(other, found)
      if (!agree(one, other))
        return (Contributions){0};
    other_reads -= one->old != NULL;
  }
  return other_reads ? (Contributions){0} : found;
}

static const Expr *host_field(Draft *draft, const Access *store) {
  const Field *field = store->expr->field;
  const Type *pointer = type_pointer(operand(store->expr, 0)->type);
  const Expr *record = host_value(draft, pointer, term_plus(store->address, -field->offset));
  return expr_field(expr_deref(expr_var(block_define(host_code(draft), "record", record))), field);
}

static void gather_field(Draft *draft, Contributions all, const Contribution *first) {
  const Expr *written = first->store->expr;
  const Type *bits = type_integer(8, false);
  Op op = first->op == OP_SUBTRACT ? OP_ADD : first->op;
  Var *part = block_define(host_code(draft), written->field->name,
                           expr_int(bits, first->old && op == OP_AND ? -1 : first->old && op == OP_AND_THEN));
  Var *is_touched = draft_variable(draft, "is_touched", type_int());
  part->is_temporary = false;
  map_put(&draft->names, part, loc_text(first->store->loc));
  const Expr *field = host_field(draft, first->store);
  const Expr *result = first->old ? expr_binary(op, expr_cast(bits, field), expr_var(part)) : expr_var(part);
  block_add(draft->write_back, stmt_if(expr_var(is_touched), stmt_assign(field, expr_cast(field->type, result)), NULL));
  FOR_EACH_REF(one, all) {
    if (one->store->expr->field != written->field)
      continue;
    const Expr *term = one->old && is_logical(op) ? one->term : expr_cast(bits, one->term);
    Stmt *stmt = one->store->stmt;
    Stmt *gathering = stmt_at(
        stmt_set(part, one->old ? expr_cast(bits, expr_binary(one->op, expr_var(part), term)) : term), stmt->loc);
    *stmt = *BLOCK(gathering, stmt_set(is_touched, expr_long(1)));
  }
}

static bool gather_once(Draft *draft) {
  FOR_EACH(model, draft->facts->accesses) {
    Contributions all = is_fixed_bit_field(model) ? contributions_beside(draft->facts, model) : (Contributions){0};
    bool accumulates = false;
    FOR_EACH_REF(one, all)
      accumulates |= one->old != NULL;
    if (!accumulates || is_lent_to_unknown_code(draft, model->reach.base))
      continue;
    LIST(const Field *) gathered = {0};
    FOR_EACH_REF(one, all)
      if (!CONTAINS(gathered, one->store->expr->field)) {
        PUSH(gathered, one->store->expr->field);
        gather_field(draft, all, one);
      }
    PUSH(draft->cells, MAKE(Cell, .var = var_new("bits", type_long()), .name = base_name(draft, model),
                            .loc = model->loc, .address = model->address, .size = model->size,
                            .is_used = draft_constant(draft, 1), .is_written = true, .may_alias = true));
    draft->plan->host_only = "it accumulates into a bit-field";
    draft_simplify(draft);
    return true;
  }
  return false;
}

bool gather_bit_fields(Draft *draft) {
  while (!draft_is_fused(draft) && !draft->is_wavefront && gather_once(draft))
    continue;
  return true;
}
