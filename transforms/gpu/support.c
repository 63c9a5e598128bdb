// transforms/gpu/support.c: what keeps a loop off the GPU.
#include "transforms/gpu/support.h"
#include "ir/gpu.h"
#include "ir/library.h"
#include "ir/walk.h"
#include <string.h>

// In bytes. Each warp has a state in shared memory, and a kernel's parameters have 32 KiB.
enum { LARGEST_STATE = 1024, LARGEST_VALUES = 12 << 10, LARGEST_FRAME = 64 << 10, MOST_ACCUMULATED_ARRAYS = 32 };

static const Remark *obstacle(Loc loc, const char *text, const char *advice) {
  return MAKE(Remark, .loc = loc, .text = text, .advice = advice);
}

static void add_callees(Functions *found, const Stmt *code) {
  Stmts statements = stmt_descendants(code);
  FOR_EACH(stmt, statements) {
    Function *callee = stmt_callee(stmt);
    if (callee && callee->body && !CONTAINS(*found, callee)) {
      PUSH(*found, callee);
      add_callees(found, callee->body);
    }
  }
}

Functions called_functions(const Stmt *code) {
  Functions found = {0};
  add_callees(&found, code);
  return found;
}

static void add_merges(Stmt *code, const Sweep *sweep) {
  FOR_EACH(accumulation, sweep->accumulations)
    block_add(code, BLOCK(accumulation->start, accumulation->merge));
}

Stmt *sweep_code(const Sweep *sweep) {
  Stmt *code = BLOCK(sweep->body);
  add_merges(code, sweep);
  FOR_EACH(prefix, sweep->prefixes)
    add_merges(code, prefix);
  return code;
}

// ---- Expressions

static bool has_part(const Type *type, bool (*matches)(const Type *part)) {
  FOR_EACH(field, type->fields)
    if (has_part(field->type, matches))
      return true;
  return type->kind == TYPE_ARRAY || type->kind == TYPE_COMPLEX ? has_part(type->element, matches) : matches(type);
}

// These two have another layout on the device.
static bool is_long_double(const Type *type) { return type->kind == TYPE_FLOAT && type->size > 8; }
static bool is_empty_struct(const Type *type) { return type->kind == TYPE_RECORD && !type->size; }

static bool rounds(const Expr *expr) {
  return type_is_floating(expr->type) && (expr->kind == EXPR_BINARY || expr->kind == EXPR_CALL);
}

// A GPU faults on those.
static bool is_misaligned(const Expr *expr) {
  const Expr *place = expr->kind == EXPR_ADDRESS ? operand(expr, 0) : NULL;
  return place && place->kind == EXPR_FIELD && place->field->offset % place->type->align != 0;
}

static const Remark *call_obstacle(const Function *function, Loc loc) {
  LibraryRole role = library_role(function);
  if (function->body || gpu_function_name(function) || role == LIBRARY_ABORT ||
      string_starts_with(function->name, "prange_launch_"))
    return NULL;
  if (string_equal(function->name, "prange_last_words") || role == LIBRARY_OUTPUT || function->ends_program)
    return obstacle(loc, "it prints or calls 'exit' before it ends the program", "use 'assert' or 'abort'");
  if (role == LIBRARY_ALLOCATE || role == LIBRARY_REALLOCATE || role == LIBRARY_FREE)
    return obstacle(loc, format("it calls '%s' for memory that outlives an iteration or has no bound", function->name),
                    "allocate before the loop");
  if (function->is_library || role == LIBRARY_RUNTIME)
    return obstacle(loc, format("the GPU has no '%s'", function->name), NULL);
  return obstacle(loc, format("it calls '%s', whose body is not visible", function->name), "name its file with --with");
}

static const Remark *expr_obstacle(const Unit *unit, const Expr *expr) {
  if (has_part(expr->type, is_long_double))
    return obstacle(expr->loc, "it uses 'long double', which a GPU lacks", "use 'double' if that is precise enough");
  if (unit->settings.fp == FP_STRICT && rounds(expr))
    return obstacle(expr->loc, "its floating-point results would differ from the serial bits of --fp=strict",
                    "use --fp=reproducible for the same bits from run to run");
  if (has_part(expr->type, is_empty_struct))
    return obstacle(expr->loc, "it uses an empty struct, which has another size in CUDA", NULL);
  if (is_misaligned(expr))
    return obstacle(expr->loc, "it takes the address of a misaligned field", NULL);
  return expr->kind == EXPR_CALL || expr->kind == EXPR_FUNCTION ? call_obstacle(expr->function, expr->loc) : NULL;
}

// ---- Statements

static const Remark *stmt_obstacle(const Unit *unit, const Stmt *stmt) {
  if (stmt->kind == STMT_CALL && !stmt_callee(stmt))
    return obstacle(stmt->loc, "it calls a function whose body is not visible, or through a pointer",
                    "call it by name, and make its body visible");
  if (stmt->kind == STMT_ALLOCATE && !(stmt->scratch && stmt->scratch->bound))
    return obstacle(stmt->loc, format("the size of '%s' has no bound that is known before the loop", stmt->var->name),
                    "give it the same size in every iteration");
  if (stmt->kind == STMT_DECLARE && stmt->var->type->size > LARGEST_FRAME)
    return obstacle(stmt->loc, format("'%s' is too large for the stack of a GPU thread", stmt->var->name),
                    "allocate it with 'malloc' in each iteration");
  Exprs operands = stmt_operands(stmt);
  FOR_EACH(root, operands) {
    Exprs nodes = expr_nodes(root);
    FOR_EACH(node, nodes) {
      const Remark *found = expr_obstacle(unit, node);
      if (found)
        return found->loc.file ? found : obstacle(stmt->loc, found->text, found->advice);
    }
  }
  return NULL;
}

static const Remark *code_obstacle(const Unit *unit, const Stmt *code) {
  Stmt *all = BLOCK((Stmt *)code);
  Functions callees = called_functions(code);
  FOR_EACH(callee, callees) {
    Functions reached = called_functions(callee->body);
    if (CONTAINS(reached, callee))
      return obstacle(callee->loc, format("'%s' is recursive", callee->name), "write it as a loop");
    block_add(all, callee->body);
  }
  const Remark *found = NULL;
  Stmts statements = stmt_descendants(all);
  FOR_EACH(stmt, statements)
    found = found ? found : stmt_obstacle(unit, stmt);
  return found;
}

// ---- Sweeps

static int64_t total_size(Vars vars) {
  int64_t size = 0;
  FOR_EACH(var, vars)
    size += var->initializer ? 0 : var->type->size;
  return size;
}

static const Remark *accumulation_obstacle(const Sweep *sweep) {
  int64_t state_size = 0;
  FOR_EACH(accumulation, sweep->accumulations)
    state_size += total_size(accumulation->state);
  if (state_size > LARGEST_STATE || total_size(stmt_free_variables(sweep_code(sweep))) > LARGEST_VALUES ||
      sweep->arrays.count > MOST_ACCUMULATED_ARRAYS)
    return obstacle((Loc){0}, "its private or accumulated variables are too large for a kernel", NULL);
  FOR_EACH(array, sweep->arrays) {
    bool is_complex_sum = array->element->kind == TYPE_COMPLEX && array->fold.op == COMBINE_ADD;
    bool is_atomic = is_complex_sum || (array->element->size <= 8 && array->element->kind != TYPE_COMPLEX);
    if (array->fold.op != COMBINE_LAST && !is_atomic)
      return obstacle((Loc){0}, format("a GPU cannot update the elements of '%s' atomically", array->name), NULL);
  }
  return NULL;
}

const Remark *sweep_obstacle(const Unit *unit, const Sweep *sweep) {
  const Remark *found = code_obstacle(unit, sweep_code(sweep));
  return found ? found : accumulation_obstacle(sweep);
}

bool runs_on_host(const Sweep *sweep) { return sweep->records_touches || sweep->reads_unbounded; }

// The host inspects these subscripts, so its math library must agree with the device's.
static const Remark *inspection_obstacle(const Sweep *sweep) {
  static const char exact[] =
      " ceil ceilf fabs fabsf floor floorf fmax fmaxf fmin fminf fmod fmodf lrint lrintf lround "
      "lroundf rint rintf round roundf sqrt sqrtf trunc truncf ";
  Exprs nodes = stmt_nodes(sweep->body);
  FOR_EACH(node, nodes)
    if (node->kind == EXPR_CALL && type_is_floating(node->type) && !strstr(exact, format(" %s ", node->function->name)))
      return obstacle(node->loc, format("a subscript depends on how '%s' rounds", node->function->name), NULL);
  return NULL;
}

// Kernels can follow loaded pointers only once an inspection has recorded where they lead.
static const Remark *rows_obstacle(const Sweep *sweep, bool has_touches) {
  FOR_EACH(footprint, sweep->footprints)
    if (!footprint->base && !(has_touches && footprint_may_be_tight(footprint)))
      return obstacle((Loc){0}, format("the extent of '%s' is not known", footprint->name), NULL);
  return NULL;
}

const Remark *plan_obstacle(const Unit *unit, const Plan *plan) {
  if (unit->settings.check || plan->host_only)
    return obstacle((Loc){0}, plan->host_only ? plan->host_only : "--check runs it in order", NULL);
  const Remark *found = NULL;
  bool has_touches = false;
  FOR_EACH_REF(step, plan->steps) {
    const Sweep *sweep = step->sweep;
    if (found || !sweep)
      continue;
    has_touches |= sweep->records_touches;
    found = runs_on_host(sweep) ? inspection_obstacle(sweep) : sweep_obstacle(unit, sweep);
    if (!found && !runs_on_host(sweep))
      found = rows_obstacle(sweep, has_touches);
  }
  return found;
}
