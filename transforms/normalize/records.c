// transforms/normalize/records.c: structs as separate values, which analysis can follow and lanes can hold.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

enum { MOST_FIELDS = 32 };

typedef struct Splitter {
  bool splits_arrays; // else an array counts as one field
  bool has_changed;
  Names names;
  Map whole;  // the variables that are used in one piece
  Map fields; // from split variables to Vars
} Splitter;

// More than MOST_FIELDS if it cannot be taken apart.
static int64_t count_fields(const Splitter *splitter, const Type *type) {
  if (type->kind == TYPE_ARRAY && type->count > 0)
    return !splitter->splits_arrays ? 1 : type->count * count_fields(splitter, type->element);
  if (type->kind != TYPE_RECORD)
    return type_is_scalar(type) ? 1 : MOST_FIELDS + 1;
  int64_t count = type->is_union || type->is_packed || type->pragma_pack || !type->fields.count ? MOST_FIELDS + 1 : 0;
  FOR_EACH(field, type->fields)
    count += field->is_bit_field || field->is_packed || field->declared_align ? MOST_FIELDS + 1
                                                                              : count_fields(splitter, field->type);
  return count > MOST_FIELDS ? MOST_FIELDS + 1 : count;
}

static bool is_separable(const Splitter *splitter, const Type *type) {
  return (type->kind == TYPE_RECORD || (type->kind == TYPE_ARRAY && splitter->splits_arrays)) &&
         count_fields(splitter, type) <= MOST_FIELDS;
}

static int part_count(const Type *type) { return type->kind == TYPE_ARRAY ? (int)type->count : type->fields.count; }

static const Type *part_type(const Type *type, int position) {
  return type->kind == TYPE_ARRAY ? type->element : type->fields.items[position]->type;
}

// NULL for an anonymous member.
static const char *part_name(const Type *type, int position) {
  return type->kind == TYPE_ARRAY ? format("e%d", position) : type->fields.items[position]->name;
}

// NULL if the value is no longer one that a field can be taken from.
static const Expr *field_value(const Expr *record, int position) {
  const Type *type = record->type;
  if (record->kind == EXPR_AGGREGATE)
    return position < record->operands.count ? operand(record, position) : expr_zero(part_type(type, position));
  if (!expr_is_lvalue(record) || record->kind == EXPR_STRING)
    return NULL;
  return expr_at(type->kind == TYPE_ARRAY ? expr_index(record, expr_long(position))
                                          : expr_field(record, type->fields.items[position]),
                 record->loc);
}

static Stmt *assign_fields(const Splitter *splitter, const Expr *target, const Expr *value, Loc loc) {
  if (value->kind == EXPR_SELECT)
    return stmt_at(stmt_if(operand(value, 0), stmt_at(stmt_assign(target, operand(value, 1)), loc),
                           stmt_at(stmt_assign(target, operand(value, 2)), loc)),
                   loc);
  Stmt *loads = stmt_block(), *stores = stmt_block();
  if (expr_reads_memory(expr_address(target)))
    target = expr_at(expr_deref(expr_var(block_define(loads, "record", expr_address(target)))), target->loc);
  const Var *whole = lvalue_variable(target);
  bool is_apart = whole && whole->storage == STORAGE_LOCAL && !whole->is_address_taken && !expr_mentions(value, whole);
  for (int i = 0; i < part_count(target->type); i++) {
    const char *name = part_name(target->type, i);
    const Expr *part = field_value(value, i);
    if (!part || (part->type->kind == TYPE_ARRAY && !is_apart && !splitter->splits_arrays))
      return NULL;
    if (!is_apart)
      part = expr_var(block_define(loads, name ? name : "member", part));
    block_add(stores, stmt_at(stmt_assign(field_value(target, i), part), loc));
  }
  block_add_all(loads, stores);
  return loads;
}

static Stmt *copy_by_fields(Stmt *stmt, void *context) {
  Splitter *splitter = context;
  bool copies = (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) && stmt->value &&
                is_separable(splitter, stmt->value->type);
  if (!copies || (stmt->target && stmt->target->may_alias))
    return stmt;
  Stmt *by_fields = assign_fields(splitter, stmt->var ? expr_var(stmt->var) : stmt->target, stmt->value, stmt->loc);
  if (!by_fields)
    return stmt;
  splitter->has_changed = true;
  return stmt->var ? BLOCK(stmt_at(stmt_declare(stmt->var, NULL), stmt->loc), by_fields) : by_fields;
}

// Of the part that `expr` selects from a variable; negative if it is no such selection.
static int part_position(const Expr *expr) {
  if ((expr->kind != EXPR_FIELD && expr->kind != EXPR_INDEX) || operand(expr, 0)->kind != EXPR_VAR)
    return -1;
  const Type *type = operand(expr, 0)->type;
  if (expr->kind == EXPR_FIELD)
    return list_find((const void *)type->fields.items, type->fields.count, expr->field);
  const Expr *index = operand(expr, 1);
  bool is_inside = type->kind == TYPE_ARRAY && index->kind == EXPR_INT && index->bits < (uint64_t)type->count;
  return is_inside && index->bits < MOST_FIELDS ? (int)index->bits : -1;
}

static const Expr *note_whole_use(const Expr *expr, void *whole) {
  if (expr->kind == EXPR_VAR)
    map_put(whole, expr->var, expr);
  return part_position(expr) >= 0 ? expr : NULL;
}

static Stmt *declare_fields(Stmt *stmt, void *context) {
  Splitter *splitter = context;
  const Var *record = stmt->kind == STMT_DECLARE && !stmt->value ? stmt->var : NULL;
  if (!record || !is_separable(splitter, record->type) || !name_is_own(&splitter->names, record) ||
      map_get(&splitter->whole, record))
    return stmt;
  Stmt *block = stmt_block();
  Vars *parts = NEW(Vars);
  for (int i = 0; i < part_count(record->type); i++) {
    const char *name = part_name(record->type, i);
    Var *part = var_new(name ? format("%s_%s", record->name, name) : record->name, part_type(record->type, i));
    part->is_temporary = record->is_temporary;
    PUSH(*parts, part);
    block_add(block, stmt_at(stmt_declare(part, NULL), stmt->loc));
  }
  map_put(&splitter->fields, record, parts);
  return block;
}

static const Expr *use_field_variable(const Expr *expr, void *context) {
  const Splitter *splitter = context;
  int position = part_position(expr);
  const Vars *parts = position >= 0 ? map_get(&splitter->fields, operand(expr, 0)->var) : NULL;
  return parts ? expr_at(expr_var(parts->items[position]), expr->loc) : NULL;
}

// Returns whether a variable was split.
static bool split(Stmt *root, bool splits_arrays) {
  Splitter splitter = {splits_arrays, .has_changed = true};
  while (splitter.has_changed) {
    splitter.has_changed = false;
    walk_stmt(root, &(Walker){.after_stmt = copy_by_fields, .context = &splitter});
  }
  splitter.names = names_in(root);
  walk_stmt(root, &(Walker){.before_expr = note_whole_use, .context = &splitter.whole});
  walk_stmt(root, &(Walker){.after_stmt = declare_fields, .before_expr = use_field_variable, .context = &splitter});
  return splitter.fields.count > 0;
}

void split_records(Stmt *root) { split(root, false); }

void split_records_and_arrays(Stmt *root) {
  while (split(root, true))
    continue;
}
