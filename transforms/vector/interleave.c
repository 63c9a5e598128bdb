#include "transforms/vector/interleave.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"

enum { CACHE_LINE = 64, MOST_STACK_BYTES = 16 << 10, MOST_BYTES = 512 << 10 };

// Arrays that one pointer variable may reach. They must have elements of one size.
typedef struct Family {
  struct Family *merged_into;
  const char *name;
  int64_t element_size;
} Family;

typedef struct Interleaver {
  Interleaving result;
  Map families; // of arrays, and of the pointers into them
  Map pointers; // an array variable to the pointer that replaces it
} Interleaver;

static Family *family_of_variable(const Interleaver *interleaver, const Var *var) {
  Family *family = map_get(&interleaver->families, var);
  while (family && family->merged_into)
    family = family->merged_into;
  return family;
}

// Of a pointer into a private array, or of an lvalue in one.
static Family *family_of_pointer(const Interleaver *interleaver, const Expr *pointer);

static Family *family_of_place(const Interleaver *interleaver, const Expr *lvalue) {
  const Expr *root = lvalue_root(lvalue);
  if (root->kind == EXPR_INDEX)
    return family_of_pointer(interleaver, operand(root, 0));
  return root->kind == EXPR_VAR && !type_is_scalar(root->type) ? family_of_variable(interleaver, root->var) : NULL;
}

static Family *family_of_pointer(const Interleaver *interleaver, const Expr *pointer) {
  if (pointer->type->kind != TYPE_POINTER)
    return NULL;
  if (pointer->kind == EXPR_VAR)
    return family_of_variable(interleaver, pointer->var);
  if (pointer->kind == EXPR_ADDRESS)
    return family_of_place(interleaver, operand(pointer, 0));
  return pointer->kind == EXPR_CAST ? family_of_pointer(interleaver, operand(pointer, 0)) : NULL;
}

static void refuse(Interleaver *interleaver, const Family *family, const char *why) {
  if (!interleaver->result.failure)
    interleaver->result.failure = format("each iteration has its own '%s', %s", family->name, why);
}

static bool declares_array(const Stmt *stmt) {
  return stmt->kind == STMT_ALLOCATE || (stmt->kind == STMT_DECLARE && !type_is_scalar(stmt->var->type));
}

static Var *assigned_pointer(const Stmt *stmt) {
  bool assigns = stmt->kind == STMT_DECLARE || (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR);
  return assigns && stmt->value && stmt->value->type->kind == TYPE_POINTER ? stmt_written_variable(stmt) : NULL;
}

static void find_families(Interleaver *interleaver, Stmts statements) {
  FOR_EACH(stmt, statements)
    if (declares_array(stmt))
      map_put(&interleaver->families, stmt->var,
              MAKE(Family, .name = stmt->scratch ? stmt->scratch->name : stmt->var->name));
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    FOR_EACH(stmt, statements) {
      const Var *var = assigned_pointer(stmt);
      Family *source = var ? family_of_pointer(interleaver, stmt->value) : NULL;
      Family *known = source ? family_of_variable(interleaver, var) : NULL;
      has_changed |= known != source;
      if (known && known != source)
        known->merged_into = source;
      else if (source)
        map_put(&interleaver->families, var, source);
    }
  }
}

// ---- Checks

static void check_access(Interleaver *interleaver, const Expr *access) {
  Family *family = family_of_place(interleaver, access);
  if (!family)
    return;
  bool is_odd = !type_is_scalar(access->type) || (family->element_size && family->element_size != access->type->size);
  for (const Expr *part = access; part != lvalue_root(access); part = operand(part, 0))
    is_odd |= part->kind == EXPR_FIELD && (part->field->is_bit_field || part->field->offset % access->type->size);
  if (is_odd)
    refuse(interleaver, family, "whose elements differ in size");
  family->element_size = access->type->size;
}

static bool keeps_pointer_private(const Expr *user) {
  return user->kind == EXPR_INDEX || (user->kind == EXPR_CAST && user->type->kind == TYPE_POINTER) ||
         (user->kind == EXPR_BINARY && op_is_comparison(user->op)) || (user->kind == EXPR_UNARY && user->op == OP_NOT);
}

static void check_pointers(Interleaver *interleaver, const Stmt *body, const Stmt *stmt) {
  const Var *var = assigned_pointer(stmt);
  const Family *own = family_of_variable(interleaver, stmt_written_variable(stmt));
  bool is_foreign =
      var ? !family_of_pointer(interleaver, stmt->value) && !expr_is_int(stmt->value, 0) : stmt->kind == STMT_CALL;
  if (own && (is_foreign || (var && (var->is_address_taken || !CONTAINS(stmt_declared_variables(body), var)))))
    refuse(interleaver, own, "and a pointer may point to it or elsewhere");
  FOR_EACH(expr, stmt_operands(stmt)) {
    Family *family = family_of_pointer(interleaver, expr);
    if (family && !var && !stmt->body)
      refuse(interleaver, family, "whose address is passed on");
    FOR_EACH(node, expr_nodes(expr))
      FOR_EACH(inner, node->operands)
        if ((family = family_of_pointer(interleaver, inner)) && !keeps_pointer_private(node))
          refuse(interleaver, family, "whose address is passed on");
  }
}

// ---- The rewrite

static const Expr *spread(const Interleaver *interleaver, const Expr *count) {
  return expr_binary(OP_MULTIPLY, expr_cast(type_long(), count), expr_var(interleaver->result.width));
}

static const Expr *rewrite_expr(const Expr *expr, void *context);

static const Expr *rewritten(Interleaver *interleaver, const Expr *expr) {
  return walk_expr(expr, &(Walker){.before_expr = rewrite_expr, .context = interleaver});
}

// Every step within the object is `width` times as long.
static const Expr *rewritten_address(Interleaver *interleaver, const Expr *place) {
  if (place->kind == EXPR_VAR)
    return expr_var(map_get(&interleaver->pointers, place->var));
  const Expr *whole = operand(place, 0);
  const Expr *start =
      whole->type->kind == TYPE_POINTER ? rewritten(interleaver, whole) : rewritten_address(interleaver, whole);
  start = expr_cast(type_pointer(place->type), start);
  if (place->kind == EXPR_FIELD)
    return expr_offset(start, spread(interleaver, expr_long(place->field->offset)));
  return expr_address(expr_index(start, spread(interleaver, rewritten(interleaver, operand(place, 1)))));
}

static const Expr *rewrite_expr(const Expr *expr, void *context) {
  bool is_place = expr_is_lvalue(expr) && family_of_place(context, expr);
  return is_place ? expr_deref(rewritten_address(context, expr)) : NULL;
}

static bool is_all_zero(const Expr *value) {
  FOR_EACH(node, expr_nodes(value))
    if (node->kind != EXPR_AGGREGATE && !expr_equal(node, expr_zero(node->type)))
      return false;
  return true;
}

static Stmt *clearing(const Interleaver *interleaver, const Expr *pointer, const Expr *bytes, int64_t element_size) {
  const Type *type = type_integer(element_size, false);
  Var *k = var_new("k", type_long());
  const Expr *element = expr_index(expr_cast(type_pointer(type), pointer), spread(interleaver, expr_var(k)));
  const Expr *count = expr_binary(OP_DIVIDE, expr_cast(type_long(), bytes), expr_long(element_size));
  return stmt_counting_loop(k, expr_long(0), count, stmt_assign(element, expr_zero(type)));
}

static Stmt *rewrite_declaration(Stmt *stmt, void *context) {
  Interleaver *interleaver = context;
  if (!declares_array(stmt))
    return stmt;
  const Family *family = family_of_variable(interleaver, stmt->var);
  bool is_allocated = stmt->kind == STMT_ALLOCATE;
  const Expr *bound = !is_allocated ? expr_long(stmt->var->type->size) : stmt->scratch ? stmt->scratch->bound : NULL;
  if (!bound || (!is_allocated && stmt->value && !is_all_zero(stmt->value))) {
    refuse(interleaver, family, bound ? "which has an initialiser" : "whose size has no bound");
    return stmt;
  }
  int64_t size = family->element_size ? family->element_size : 1;
  Var *storage = var_new(format("%s_lanes", stmt->var->name), type_bytes());
  Var *pointer = is_allocated ? stmt->var : map_get(&interleaver->pointers, stmt->var);
  PUSH(interleaver->result.arrays, (PrivateArray){storage, bound});
  const Expr *offset = expr_binary(OP_MULTIPLY, expr_var(interleaver->result.lane), expr_long(size));
  Stmt *block = BLOCK(stmt_declare(pointer, expr_cast(pointer->type, expr_offset(expr_var(storage), offset))));
  if (is_allocated ? stmt->scratch->is_zeroed : stmt->value != NULL)
    block_add(block, clearing(interleaver, expr_var(pointer), is_allocated ? stmt->value : bound, size));
  return block;
}

Interleaving interleave_arrays(Stmt *body) {
  Interleaver interleaver = {.result = {.lane = var_new("lane", type_long()), .width = var_new("width", type_long())}};
  Stmts statements = stmt_descendants(body);
  find_families(&interleaver, statements);
  if (!interleaver.families.count)
    return interleaver.result;
  FOR_EACH(access, memory_accesses(body))
    check_access(&interleaver, access);
  FOR_EACH(stmt, statements) {
    check_pointers(&interleaver, body, stmt);
    if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR)
      check_access(&interleaver, stmt->target);
    if (stmt->kind == STMT_DECLARE && declares_array(stmt))
      map_put(&interleaver.pointers, stmt->var, var_new(stmt->var->name, type_pointer(stmt->var->type)));
  }
  if (!interleaver.result.failure)
    walk_stmt(body, &(Walker){.before_expr = rewrite_expr, .after_stmt = rewrite_declaration, .context = &interleaver});
  return interleaver.result;
}

void interleave_reserve(const Interleaving *interleaving, int width, const Sweep *sweep, CpuVersion *version,
                        Stmt *block) {
  if (!interleaving->arrays.count)
    return;
  block_add(block, stmt_declare(interleaving->width, expr_long(width)));
  const Expr *total = expr_zero(type_wide());
  FOR_EACH_REF(array, interleaving->arrays) {
    const Expr *bytes = expr_binary(OP_MULTIPLY, expr_cast(type_wide(), array->bytes), expr_int(type_wide(), width));
    total = expr_binary(OP_ADD, total, bytes);
    if (bytes->kind != EXPR_INT || bytes->bits > MOST_STACK_BYTES) {
      block_add(block,
                stmt_declare(array->storage, expr_cast(type_bytes(), version_add_buffer(sweep, version, bytes))));
      continue;
    }
    Var *memory = var_new("memory", type_array(type_bytes()->element, (int64_t)bytes->bits));
    memory->declared_align = CACHE_LINE;
    block_add(block, stmt_declare(memory, NULL));
    block_add(block, stmt_declare(array->storage, expr_address(expr_index(expr_var(memory), expr_long(0)))));
  }
  version_require(version, expr_binary(OP_LESS_EQUAL, total, expr_int(type_wide(), MOST_BYTES)));
}
