// transforms/gpu/residency.c: walks a function in order, and marks each touch at the latest anchor before it. A mark
// holds until the next loop with a kernel, so code without such loops gets its marks once, in front.
#include "transforms/gpu/residency.h"
#include "ir/fold.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/support.h"

enum { MOST_EXACT_MARKS = 8 }; // at one anchor

typedef struct Marker {
  const Unit *unit;
  Residency *residency;
  Types stored; // the types that the function's kernels store
  bool stores_anything;

  const Stmt *anchor; // the last statement that has one; NULL if a kernel may have run since
  Vars changed;       // since the anchor
  bool has_failed;
} Marker;

static bool has_kernel(const Stmt *stmt, const void *unused) {
  (void)unused;
  const SourceLoop *loop = stmt->kind == STMT_LOOP ? stmt->source : NULL;
  return loop && ((loop->plan && loop->plan->gpu) || (loop->first_plan && loop->first_plan->gpu));
}

static bool frees(const Stmt *stmt, const void *unused) {
  (void)unused;
  return library_role(stmt_callee(stmt)) == LIBRARY_FREE;
}

// ---- Marks

static bool can_be_named(const Marker *marker, const Var *var) {
  bool is_declared_later =
      !marker->anchor || (var->storage != STORAGE_LOCAL && var->loc.file == marker->anchor->loc.file &&
                          var->loc.offset >= marker->anchor->loc.offset);
  return !is_declared_later && !var->is_temporary && !var->is_foreign && !var->spelling &&
         !CONTAINS(marker->changed, var);
}

// Whether it gives the same when computed in 64 bits.
static bool is_address_arithmetic(const Expr *node) {
  if (type_is_floating(node->type) && !expr_is_lvalue(node))
    return false;
  if (node->kind == EXPR_CAST)
    return node->type->size == 8 ||
           (type_is_integer(operand(node, 0)->type) && type_holds(node->type, operand(node, 0)->type));
  if (node->kind == EXPR_BINARY)
    return node->op >= OP_ADD && node->op <= OP_MULTIPLY && (node->type->is_signed || node->type->size == 8);
  return node->kind == EXPR_INT || node->kind == EXPR_ADDRESS || node->kind == EXPR_INDEX || node->kind == EXPR_FIELD;
}

// Whether the anchor can evaluate it, harmlessly and to the same value.
static bool can_be_repeated(const Marker *marker, const Expr *address) {
  Exprs nodes = expr_nodes(address), reads = expr_reads(address);
  FOR_EACH(node, nodes) {
    if (node->kind == EXPR_VAR ? !can_be_named(marker, node->var) : !is_address_arithmetic(node))
      return false;
  }
  FOR_EACH(read, reads)
    if (read->kind != EXPR_VAR || type_is_floating(read->type) || read->var->is_address_taken ||
        read->var->storage != STORAGE_LOCAL)
      return false;
  return true;
}

static void add_mark(Marker *marker, MarkKind kind, const Expr *address, int64_t size) {
  marker->has_failed |= !marker->anchor;
  int exact_marks = 0;
  FOR_EACH_REF(mark, marker->residency->marks) {
    if (mark->before != marker->anchor)
      continue;
    bool covers = !mark->address || (address && expr_equal(mark->address, address) && mark->size >= size);
    if (covers && (mark->kind == kind || mark->kind == MARK_WRITES))
      return;
    exact_marks += mark->address && mark->kind != MARK_FREES;
  }
  bool is_exact = kind == MARK_FREES || exact_marks < MOST_EXACT_MARKS;
  PUSH(marker->residency->marks, (Mark){kind, marker->anchor, is_exact ? address : NULL, size});
}

static void mark_everything(Marker *marker, MarkKind kind) { add_mark(marker, kind, NULL, 0); }

// ---- Touches

// Kernels get other variables only by value.
static bool can_be_resident(const Var *var) {
  return !var->initializer && (var->storage != STORAGE_LOCAL || var->is_address_taken || !type_is_scalar(var->type));
}

static bool may_have_been_stored(const Marker *marker, const Expr *lvalue) {
  const Type *type = lvalue->type;
  if (marker->stores_anything || lvalue->may_alias || !type_is_scalar(type) || type->size == 1 ||
      type->kind == TYPE_COMPLEX)
    return true;
  FOR_EACH(stored, marker->stored)
    if (stored->kind == type->kind && stored->size == type->size)
      return true;
  return false;
}

// `is_local` code is the function's own, so a mark can name what it names.
static void touch(Marker *marker, const Expr *lvalue, MarkKind kind, bool is_local) {
  Var *var = lvalue_variable(lvalue);
  bool is_reachable = var ? can_be_resident(var) : accessed_pointer(lvalue) != NULL;
  if (!is_reachable || (kind == MARK_READS && !may_have_been_stored(marker, lvalue)))
    return;
  const Expr *address = target_of(lvalue).address;
  if (var && !can_be_repeated(marker, address))
    address = expr_address(expr_var(var));
  bool is_exact = is_local && address->type->element->size > 0 && can_be_repeated(marker, address);
  if (is_exact || !var || var->storage != STORAGE_LOCAL)
    add_mark(marker, kind, is_exact ? address : NULL, address->type->element->size);
  else if (kind == MARK_WRITES) // loops write the stack back as they end, so reading it is safe
    mark_everything(marker, MARK_WRITES_STACK);
}

static bool is_text_or_stream(const Expr *argument) {
  while (argument->kind == EXPR_CAST || argument->kind == EXPR_ADDRESS || argument->kind == EXPR_INDEX) {
    if (argument->kind == EXPR_INDEX && operand(argument, 0)->type->kind == TYPE_POINTER)
      return false;
    argument = operand(argument, 0);
  }
  const Type *pointee = argument->type->kind == TYPE_POINTER ? argument->type->element : NULL;
  return argument->kind == EXPR_STRING || (pointee && pointee->name && string_equal(pointee->name, "_IO_FILE"));
}

// A library function reaches only what its arguments point to. Any other may reach anything, or let another thread do
// so.
static void touch_by_call(Marker *marker, const Stmt *call) {
  const Function *callee = stmt_callee(call);
  LibraryRole role = library_role(callee);
  if (callee && callee->body)
    return;
  bool is_clock = callee && callee->is_library &&
                  (string_equal(callee->name, "clock") || string_equal(callee->name, "omp_get_wtime"));
  bool reaches_memory = role == LIBRARY_UNKNOWN && !is_clock && !(callee && callee->is_pure);
  FOR_EACH(argument, call->arguments)
    reaches_memory |=
        !type_is_integer(argument->type) && !type_is_floating(argument->type) && !is_text_or_stream(argument);
  if (reaches_memory && role != LIBRARY_ABORT)
    mark_everything(marker, role == LIBRARY_READ_BYTES || role == LIBRARY_READ_STRINGS ? MARK_READS : MARK_WRITES);
}

static void touch_by_statement(Marker *marker, const Stmt *stmt, bool is_local) {
  Exprs reads = stmt_own_reads(stmt);
  FOR_EACH(read, reads)
    touch(marker, read, MARK_READS, is_local);
  if (stmt->target)
    touch(marker, stmt->target, MARK_WRITES, is_local);
  if (stmt->kind == STMT_DECLARE && stmt->value && can_be_resident(stmt->var))
    mark_everything(marker, MARK_WRITES_STACK);
  if (stmt->kind == STMT_OPAQUE || stmt->kind == STMT_TRANSFER)
    mark_everything(marker, MARK_WRITES);
  if (stmt->kind == STMT_CALL)
    touch_by_call(marker, stmt);
}

// Code with no kernel in it, and all that it calls.
static void touch_by_code(Marker *marker, const Stmt *code) {
  Vars written = stmt_written_variables(code);
  FOR_EACH(var, written)
    if (type_is_scalar(var->type) || CONTAINS(stmt_declared_variables(code), var))
      PUSH(marker->changed, var);
  Stmts statements = stmt_descendants(code);
  FOR_EACH(stmt, statements)
    touch_by_statement(marker, stmt, true);
  Functions callees = called_functions(code);
  FOR_EACH(callee, callees) {
    statements = stmt_descendants(callee->body);
    FOR_EACH(stmt, statements)
      touch_by_statement(marker, stmt, false);
  }
}

// The call of an entry function reads and sets the variables that it takes by value.
static void touch_by_captures(Marker *marker, const Plan *plan, const SourceLoop *loop) {
  FOR_EACH_REF(capture, plan->captures)
    if (capture->outer && capture->kind != CAPTURE_ADDRESS)
      touch(marker, expr_var(capture->outer), capture->kind == CAPTURE_RESULT ? MARK_WRITES : MARK_READS,
            capture->outer->storage == STORAGE_LOCAL && plan->loop == loop);
}

// ---- The walk

// The block's bytes need not come back, provided that the call surely follows the mark and nothing reads them between.
static bool mark_free(Marker *marker, const Stmt *stmt) {
  if (!frees(stmt, NULL) || !stmt->anchor || !can_be_repeated(marker, stmt->arguments.items[0]))
    return false;
  add_mark(marker, MARK_FREES, stmt->arguments.items[0], 0);
  return true;
}

static void visit(Marker *marker, const Stmt *stmt);

static void visit_loop(Marker *marker, const Stmt *loop) {
  if (has_kernel(loop, NULL)) {
    Plans plans = unit_plans(marker->unit);
    FOR_EACH(plan, plans)
      if (plan->loop == loop->source || CONTAINS(plan->fused, loop->source))
        touch_by_captures(marker, plan, loop->source);
    marker->anchor = NULL;
    return;
  }
  visit(marker, loop->init);
  marker->anchor = NULL;
  visit(marker, loop->test);
  touch_by_statement(marker, loop, true);
  visit(marker, loop->body);
  marker->anchor = NULL;
  visit(marker, loop->step);
}

static void visit(Marker *marker, const Stmt *stmt) {
  if (stmt->anchor) {
    marker->anchor = stmt;
    marker->changed = (Vars){0};
  }
  if (mark_free(marker, stmt))
    return;
  bool has_kernels = stmt_any(stmt, has_kernel, NULL);
  bool has_frees = (stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF) && stmt_any(stmt, frees, NULL);
  if (stmt->kind == STMT_OPAQUE || (!has_kernels && !has_frees)) {
    marker->has_failed |= has_kernels;
    touch_by_code(marker, stmt);
  } else if (stmt->kind == STMT_LOOP) {
    visit_loop(marker, stmt);
  } else if (stmt->kind == STMT_BLOCK) {
    FOR_EACH(child, stmt->statements)
      visit(marker, child);
  } else {
    touch_by_statement(marker, stmt, true);
    Marker before = *marker;
    visit(marker, stmt->body);
    marker->anchor = before.anchor;
    marker->changed = LIST_COPY(before.changed);
    if (stmt->otherwise)
      visit(marker, stmt->otherwise);
  }
  bool joins_paths = stmt->kind != STMT_BLOCK || stmt_is_left(stmt);
  if (joins_paths && (has_kernels || has_frees))
    marker->anchor = NULL;
}

static void note_stores(Marker *marker, const Stmt *code) {
  Stmts statements = stmt_descendants(code);
  FOR_EACH(stmt, statements) {
    FOR_EACH(argument, stmt->arguments)
      marker->stores_anything |=
          !type_is_integer(argument->type) && !type_is_floating(argument->type) && !is_text_or_stream(argument);
    const Expr *target = stmt->target;
    if (!target || !accessed_pointer(target))
      continue;
    const Type *type = target->type->kind == TYPE_COMPLEX ? target->type->element : target->type;
    marker->stores_anything |= target->may_alias || !type_is_scalar(type) || type->size == 1;
    PUSH_UNIQUE(marker->stored, type);
  }
}

static bool declares_own_array(const Stmt *stmt, const void *unused) {
  (void)unused;
  const Function *callee = stmt_callee(stmt);
  bool is_alloca = callee && (string_equal(callee->name, "alloca") || string_equal(callee->name, "__builtin_alloca"));
  return is_alloca || stmt->kind == STMT_ALLOCATE || stmt->kind == STMT_OPAQUE ||
         (stmt->kind == STMT_DECLARE && can_be_resident(stmt->var));
}

const Residency *find_residency(const Unit *unit, const Function *function) {
  if (!pass_is_enabled(unit, "residency") || !function->entry || function->has_unstructured_jumps)
    return NULL;
  Marker marker = {.unit = unit, .residency = NEW(Residency), .stores_anything = !unit->strict_aliasing};
  Plans plans = unit_plans(unit);
  FOR_EACH(plan, plans)
    if (plan->gpu && plan->loop->function == function)
      note_stores(&marker, plan->main->body);
  visit(&marker, function->body);
  marker.residency->has_own_arrays = stmt_any(function->body, declares_own_array, NULL);
  FOR_EACH(parameter, function->parameters)
    marker.residency->has_own_arrays |= can_be_resident(parameter);
  return marker.has_failed ? NULL : marker.residency;
}
