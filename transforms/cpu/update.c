#include "transforms/cpu/update.h"
#include "ir/library.h"
#include "transforms/nests/nest.h"

static const Expr *shifted(const CpuSweep *cpu, const Stmt *update) {
  const Expr *address = expr_address(update->target);
  // By way of an integer, since the copy is another object than the array.
  FOR_EACH_REF(copy, cpu->copies)
    if (copy->array == update->array)
      return expr_cast(address->type, expr_binary(OP_ADD, expr_cast(type_long(), address), expr_var(copy->shift)));
  return address;
}

static const Expr *define(Stmt *block, const char *name, const Expr *value, Loc loc) {
  Var *var = block_define(block, name, value);
  stmt_at(LAST(block->statements), loc);
  return expr_var(var);
}

static void add_fold(Stmt *block, const Stmt *update, const Expr *address) {
  const Expr *element = expr_deref(define(block, "element", address, update->loc));
  const Expr *term = define(block, "term", update->value, update->loc);
  block_add(block, stmt_at(stmt_assign(element, fold_apply(update->array->fold, element, term)), update->loc));
}

Stmt *update_privately(const CpuSweep *cpu, const Stmt *update) {
  if (update->array->fold.op == COMBINE_LAST)
    return update_atomically(update);
  Stmt *block = stmt_block();
  add_fold(block, update, shifted(cpu, update));
  return block;
}

// Counted from the window's start, by way of the array's, which leaves the compiler one addition.
static const Expr *window_offset(const PrivateCopy *copy, const Expr *address) {
  const Expr *base = expr_cast(type_bytes(), expr_var(copy->array->footprint->base));
  return expr_binary(OP_SUBTRACT, expr_binary(OP_DISTANCE, expr_cast(type_bytes(), address), base),
                     expr_var(copy->low));
}

static const Expr *subscript_at(const PrivateCopy *copy, const Expr *offset) {
  return library_call("prange_nearest_int", type_int(),
                      EXPRS(expr_binary(OP_DIVIDE, offset, expr_long(copy->array->element->size))));
}

static Stmt *growth(const PrivateCopy *copy, const Expr *address, Var *offset) {
  const Expr *window = expr_var(copy->window), *base = expr_var(copy->array->footprint->base);
  const Expr *grows = library_call("prange_window_grow", type_int(), EXPRS(window, expr_cast(type_long(), address)));
  return BLOCK(stmt_if(expr_unary(OP_NOT, grows), stmt_new(STMT_RETURN, (Loc){0}), NULL),
               stmt_set(copy->low, library_call("prange_window_low", type_long(), EXPRS(window, base))),
               stmt_set(copy->bytes, library_call("prange_window_bytes", type_long(), EXPRS(window))),
               stmt_set(copy->shift, library_call("prange_window_start", type_long(), EXPRS(window))),
               stmt_set(copy->first, subscript_at(copy, expr_var(copy->low))),
               stmt_set(copy->end, subscript_at(copy, expr_binary(OP_ADD, expr_var(copy->low), expr_var(copy->bytes)))),
               stmt_set(offset, window_offset(copy, address)));
}

static const PrivateCopy *copy_of(const CpuSweep *cpu, const Stmt *update) {
  const PrivateCopy *copy = cpu->copies.items;
  while (copy->array != update->array)
    copy++;
  return copy;
}

Stmt *update_in_window(const CpuSweep *cpu, const Stmt *update) {
  const PrivateCopy *copy = copy_of(cpu, update);
  Stmt *block = stmt_block();
  const Expr *address = define(block, "address", expr_address(update->target), update->loc);
  const Expr *offset = define(block, "offset", window_offset(copy, address), update->loc);
  const Expr *is_outside = library_call("prange_is_outside", type_int(), EXPRS(offset, expr_var(copy->bytes)));
  block_add(block, stmt_if(is_outside, growth(copy, address, offset->var), NULL));
  add_fold(block, update, expr_cast(address->type, expr_binary(OP_ADD, expr_var(copy->shift), offset)));
  return block;
}

const Expr *update_may_miss_window(const CpuSweep *cpu, const Stmt *update) {
  const PrivateCopy *copy = cpu->has_windows ? copy_of(cpu, update) : NULL;
  const Expr *target = update->target;
  if (!copy || target->kind != EXPR_INDEX || !expr_is_var(operand(target, 0), copy->array->footprint->base))
    return NULL;
  const Expr *index = narrowest_subscript(operand(target, 1));
  return expr_binary(OP_OR_ELSE, expr_binary(OP_LESS, index, expr_cast(index->type, expr_var(copy->first))),
                     expr_binary(OP_GREATER_EQUAL, index, expr_cast(index->type, expr_var(copy->end))));
}

Stmt *update_inside_window(const CpuSweep *cpu, const Stmt *update) {
  const PrivateCopy *copy = copy_of(cpu, update);
  const Expr *origin = expr_binary(OP_SUBTRACT, expr_var(copy->shift), expr_var(copy->low));
  Stmt *block = stmt_block();
  origin = expr_cast(type_pointer(update->target->type), origin);
  add_fold(block, update, expr_address(expr_index(origin, operand(update->target, 1))));
  return block;
}

static bool fits_an_instruction(const Type *type) { return type->kind != TYPE_COMPLEX && type->size <= 8; }

static bool is_by_parts(const ArrayAccumulation *array) {
  return array->element->kind == TYPE_COMPLEX && array->fold.op == COMBINE_ADD;
}

bool update_can_be_atomic(const ArrayAccumulation *array) {
  return array->fold.op == COMBINE_LAST ||
         fits_an_instruction(is_by_parts(array) ? array->element->element : array->element);
}

// The operation of prange/openmp.h that does all of it in one instruction, if any.
static const char *atomic_instruction(Fold fold, const Type *type) {
  if (fold.op == COMBINE_LAST)
    return "prange_atomic_store";
  if (type->kind != TYPE_INT)
    return NULL;
  switch (fold.op) {
  case COMBINE_ADD: return "prange_atomic_add";
  case COMBINE_AND: return "prange_atomic_and";
  case COMBINE_OR: return "prange_atomic_or";
  case COMBINE_XOR: return "prange_atomic_xor";
  default: return NULL;
  }
}

static void add_atomic_fold(Stmt *block, Fold fold, const Expr *element, const Expr *term) {
  const char *instruction = atomic_instruction(fold, term->type);
  if (instruction) {
    block_add(block, library_statement(instruction, EXPRS(element, term)));
    return;
  }
  Var *seen = block_define(block, "seen", library_call("prange_atomic_load", term->type, EXPRS(element)));
  seen->is_address_taken = true;
  Stmt *retry = stmt_new(STMT_LOOP, (Loc){0});
  Var *failed = var_new("failed", type_int());
  Exprs arguments = EXPRS(element, expr_address(expr_var(seen)), fold_apply(fold, expr_var(seen), term));
  Function *replace = library_call("prange_atomic_replace_fails", type_int(), arguments)->function;
  block_add(retry->test, stmt_declare(failed, NULL));
  block_add(retry->test, stmt_call(expr_var(failed), replace, arguments));
  retry->value = expr_var(failed);
  block_add(block, retry);
}

Stmt *update_atomically(const Stmt *update) {
  const ArrayAccumulation *array = update->array;
  Stmt *block = stmt_block();
  const Expr *element = define(block, "element", expr_address(update->target), update->loc);
  const Expr *term = define(block, "term", update->value, update->loc);
  if (is_by_parts(array)) {
    const Expr *parts = expr_cast(type_pointer(array->element->element), element);
    add_atomic_fold(block, array->fold, parts, expr_unary(OP_REAL, term));
    add_atomic_fold(block, array->fold, expr_address(expr_index(parts, expr_long(1))), expr_unary(OP_IMAGINARY, term));
  } else if (fits_an_instruction(array->element) && type_is_scalar(array->element)) {
    add_atomic_fold(block, array->fold, element, term);
  } else {
    block_add(block, library_statement("prange_atomic_store_bytes", EXPRS(element, term)));
  }
  return block;
}
