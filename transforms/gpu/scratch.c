// transforms/gpu/scratch.c: where an iteration's own arrays live. Each gets a pad: a thread's place in shared memory or
// in a pool. If every pointer into it is in sight, the pads of a warp are interleaved element by element.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"
#include "transforms/gpu/support.h"

// In bytes of each thread: few enough that any GPU's shared memory holds several warps.
enum { PROMOTED_BYTES = 640 };

// ---- Local arrays. Local memory is fast only while a warp agrees on the subscript.

static bool is_regular(const Expr *subscript, Vars counters) {
  Exprs nodes = expr_nodes(subscript);
  FOR_EACH(node, nodes)
    if (node->kind == EXPR_INDEX || (node->kind == EXPR_VAR && !CONTAINS(counters, node->var)))
      return false;
  return true;
}

static bool gains_from_shared_memory(const Stmt *body, const Var *array) {
  Vars regular = stmt_free_variables(body);
  Stmts statements = stmt_descendants(body);
  FOR_EACH(stmt, statements)
    if (stmt->inner)
      PUSH(regular, stmt->inner->counter);
  int mentions = 0, subscripts = 0;
  bool is_irregular = CONTAINS(stmt_addressed_variables(body), array);
  Exprs nodes = stmt_nodes(body);
  FOR_EACH(node, nodes) {
    mentions += expr_is_var(node, array);
    if (node->kind == EXPR_INDEX && expr_is_var(operand(node, 0), array)) {
      subscripts++;
      is_irregular |= !is_regular(operand(node, 1), regular);
    }
  }
  return is_irregular && mentions == subscripts;
}

void promote_local_arrays(Stmt *body) {
  int64_t budget = PROMOTED_BYTES;
  Stmts statements = stmt_descendants(body);
  FOR_EACH(stmt, statements) {
    const Var *array = stmt->kind == STMT_DECLARE && !stmt->value ? stmt->var : NULL;
    if (!array || array->type->kind != TYPE_ARRAY || !type_is_scalar(array->type->element) ||
        array->type->size > budget || array->type->size < 32 || array->declared_align ||
        !gains_from_shared_memory(body, array))
      continue;
    budget -= array->type->size;
    stmt->kind = STMT_ALLOCATE;
    stmt->var = var_new(array->name, type_pointer(array->type->element));
    stmt->value = expr_long(array->type->size);
    stmt_substitute(body, array, expr_var(stmt->var));
  }
}

// ---- Zeroing

static Stmt *add_zeroing(Stmt *stmt, void *context) {
  (void)context;
  if (stmt->kind != STMT_ALLOCATE || !stmt->scratch || !stmt->scratch->is_zeroed)
    return stmt;
  const Expr *memory = expr_var(stmt->var);
  if (!type_is_scalar(memory->type->element))
    return BLOCK(stmt, library_statement("memset", EXPRS(memory, expr_int(type_int(), 0), stmt->value)));
  int64_t size = memory->type->element->size; // a loop, unlike memset, can be interleaved
  Var *element = var_new("element", type_long());
  const Expr *bytes = expr_binary(OP_ADD, expr_cast(type_long(), stmt->value), expr_long(size - 1));
  Stmt *clear = stmt_assign(expr_index(memory, expr_var(element)), expr_zero(memory->type->element));
  return BLOCK(stmt, stmt_counting_loop(element, expr_long(0), expr_binary(OP_DIVIDE, bytes, expr_long(size)), clear));
}

void zero_scratch(Stmt *body) { walk_stmt(body, &(Walker){.after_stmt = add_zeroing}); }

// ---- Interleaving

typedef struct Buffer {
  Pointers *pointers;
  const PointerGroup *group;
  const Pad *pad;
} Buffer;

static bool points_into(const Buffer *buffer, const Expr *expr) {
  return expr->type->kind == TYPE_POINTER && pointers_group(buffer->pointers, expr) == buffer->group;
}

static bool counts_elements(const Buffer *buffer, const Expr *expr) {
  bool is_distance = expr->kind == EXPR_BINARY && expr->op == OP_DISTANCE;
  return (expr->kind == EXPR_INDEX || is_distance) && points_into(buffer, operand(expr, 0));
}

// The size of the only kind of element that `code` reaches in the buffer, or 0.
static int64_t element_size(const Buffer *buffer, const Stmt *code) {
  if (!group_is_private(buffer->group) || buffer->group->private_roots != 1)
    return 0;
  Stmts statements = stmt_descendants(code);
  FOR_EACH(stmt, statements)
    FOR_EACH(argument, stmt->arguments)
      if (!stmt_callee(stmt)->body && points_into(buffer, argument))
        return 0;
  int64_t size = 0;
  Exprs nodes = stmt_nodes(code);
  FOR_EACH(node, nodes)
    if (counts_elements(buffer, node)) {
      const Type *element = operand(node, 0)->type->element;
      if (!type_is_scalar(element) || (size && element->size != size))
        return 0;
      size = element->size;
    }
  return size;
}

static const Expr *interleave(const Expr *expr, void *context) {
  const Buffer *buffer = context;
  if (!counts_elements(buffer, expr))
    return expr;
  const Expr *pitch = expr_var(buffer->pad->pitch);
  if (expr->kind == EXPR_BINARY)
    return expr_binary(OP_DIVIDE, expr, expr_cast(type_long(), pitch));
  const Expr *index = expr_cast(type_int(), operand(expr, 1)); // a pad is far too small to overflow it
  return expr_index(operand(expr, 0), expr_binary(OP_MULTIPLY, index, pitch));
}

void map_scratch(Nest *nest) {
  Stmt *code = BLOCK(nest->body);
  Functions callees = called_functions(nest->body);
  FOR_EACH(callee, callees)
    block_add(code, callee->body);
  Stmts statements = stmt_descendants(nest->body);
  FOR_EACH(stmt, statements) {
    if (stmt->kind != STMT_ALLOCATE)
      continue;
    const Scratch *scratch = stmt->scratch; // a promoted array has none
    Pad *pad = pad_new(nest->kernel, scratch ? scratch->name : stmt->var->name, scratch ? scratch->bound : stmt->value);
    Buffer buffer = {nest->pointers, pointers_group(nest->pointers, expr_var(stmt->var)), pad};
    pad->align = scratch ? scratch->align : 1;
    pad->lane_bytes = element_size(&buffer, code);
    pad->needs_shared = !scratch;
    if (pad->lane_bytes) {
      pad->align = pad->lane_bytes; // no one can see more
      walk_stmt(code, &(Walker){.after_expr = interleave, .context = &buffer});
    }
    stmt->kind = STMT_DECLARE;
    stmt->value = expr_cast(stmt->var->type, expr_var(pad->memory));
  }
}
