// transforms/normalize/records.c: structs as separate values, which analysis can follow and lanes can hold.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

enum { MOST_FIELDS = 32 };

// More than MOST_FIELDS if it cannot be taken apart.
static int count_fields(const Type *type) {
  if (type->kind != TYPE_RECORD)
    return type_is_scalar(type) || (type->kind == TYPE_ARRAY && type->count > 0) ? 1 : MOST_FIELDS + 1;
  int count = type->is_union || type->is_packed || type->pragma_pack || !type->fields.count ? MOST_FIELDS + 1 : 0;
  FOR_EACH(field, type->fields)
    count +=
        field->is_bit_field || field->is_packed || field->declared_align ? MOST_FIELDS + 1 : count_fields(field->type);
  return count > MOST_FIELDS ? MOST_FIELDS + 1 : count;
}

static bool is_separable(const Type *type) { return type->kind == TYPE_RECORD && count_fields(type) <= MOST_FIELDS; }

// NULL if the value is no longer one that a field can be taken from.
static const Expr *field_value(const Expr *record, int position) {
  const Field *field = record->type->fields.items[position];
  if (record->kind == EXPR_AGGREGATE)
    return position < record->operands.count ? operand(record, position) : expr_zero(field->type);
  return expr_is_lvalue(record) ? expr_at(expr_field(record, field), record->loc) : NULL;
}

static Stmt *assign_fields(const Expr *target, const Expr *value, Loc loc) {
  if (value->kind == EXPR_SELECT)
    return stmt_at(stmt_if(operand(value, 0), stmt_at(stmt_assign(target, operand(value, 1)), loc),
                           stmt_at(stmt_assign(target, operand(value, 2)), loc)),
                   loc);
  Stmt *loads = stmt_block(), *stores = stmt_block();
  if (expr_reads_memory(expr_address(target)))
    target = expr_at(expr_deref(expr_var(block_define(loads, "record", expr_address(target)))), target->loc);
  const Var *whole = lvalue_variable(target);
  bool is_apart = whole && whole->storage == STORAGE_LOCAL && !whole->is_address_taken && !expr_mentions(value, whole);
  for (int i = 0; i < target->type->fields.count; i++) {
    const Field *field = target->type->fields.items[i];
    const Expr *part = field_value(value, i);
    if (!part || (field->type->kind == TYPE_ARRAY && !is_apart))
      return NULL;
    if (!is_apart)
      part = expr_var(block_define(loads, field->name ? field->name : "member", part));
    block_add(stores, stmt_at(stmt_assign(field_value(target, i), part), loc));
  }
  block_add_all(loads, stores);
  return loads;
}

static Stmt *copy_by_fields(Stmt *stmt, void *changed) {
  bool copies =
      (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) && stmt->value && is_separable(stmt->value->type);
  if (!copies || (stmt->target && stmt->target->may_alias))
    return stmt;
  Stmt *by_fields = assign_fields(stmt->var ? expr_var(stmt->var) : stmt->target, stmt->value, stmt->loc);
  if (!by_fields)
    return stmt;
  *(bool *)changed = true;
  return stmt->var ? BLOCK(stmt_at(stmt_declare(stmt->var, NULL), stmt->loc), by_fields) : by_fields;
}

static const Expr *note_whole_use(const Expr *expr, void *whole) {
  if (expr->kind == EXPR_FIELD && operand(expr, 0)->kind == EXPR_VAR)
    return expr;
  if (expr->kind == EXPR_VAR)
    map_put(whole, expr->var, expr);
  return NULL;
}

typedef struct Splitter {
  Names names;
  Map whole;  // the variables that are used in one piece
  Map fields; // from split variables to Vars
} Splitter;

static Stmt *declare_fields(Stmt *stmt, void *context) {
  Splitter *splitter = context;
  const Var *record = stmt->kind == STMT_DECLARE && !stmt->value ? stmt->var : NULL;
  if (!record || !is_separable(record->type) || !name_is_own(&splitter->names, record) ||
      map_get(&splitter->whole, record))
    return stmt;
  Stmt *block = stmt_block();
  Vars *parts = NEW(Vars);
  FOR_EACH(field, record->type->fields) {
    Var *part = var_new(field->name ? format("%s_%s", record->name, field->name) : record->name, field->type);
    part->is_temporary = record->is_temporary;
    PUSH(*parts, part);
    block_add(block, stmt_at(stmt_declare(part, NULL), stmt->loc));
  }
  map_put(&splitter->fields, record, parts);
  return block;
}

static const Expr *use_field_variable(const Expr *expr, void *context) {
  const Splitter *splitter = context;
  const Expr *record = expr->kind == EXPR_FIELD ? operand(expr, 0) : NULL;
  const Vars *parts = record && record->kind == EXPR_VAR ? map_get(&splitter->fields, record->var) : NULL;
  if (!parts)
    return NULL;
  int position = list_find((const void *)record->type->fields.items, record->type->fields.count, expr->field);
  return expr_at(expr_var(parts->items[position]), expr->loc);
}

void split_records(Stmt *root) {
  for (bool changed = true; changed;) {
    changed = false;
    walk_stmt(root, &(Walker){.after_stmt = copy_by_fields, .context = &changed});
  }
  Splitter splitter = {.names = names_in(root)};
  walk_stmt(root, &(Walker){.before_expr = note_whole_use, .context = &splitter.whole});
  walk_stmt(root, &(Walker){.after_stmt = declare_fields, .before_expr = use_field_variable, .context = &splitter});
}
