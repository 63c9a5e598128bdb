// transforms/plan/capture.c: what the user's file hands to the entry function, and what the host does first.
// A local scalar comes by value. Anything that a pointer could reach comes by address, and if it is a scalar that the
// loop only names, it becomes a cell at once.
#include "analysis/effects.h"
#include "analysis/outline.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

static Stmt *region_of(const Draft *draft) { return BLOCK(draft->prologue, draft->loop, draft->finish); }

static bool is_host_variable(const Draft *draft, const Var *var) {
  FOR_EACH_REF(capture, draft->plan->captures)
    if (capture->var == var)
      return true;
  return stmt_writes(draft->plan->steps.items[0].code, var);
}

static void set_provenance(Draft *draft, const Var *pointer, Provenance provenance) {
  map_put(&draft->scene.provenances, pointer, arena_copy(&provenance, sizeof provenance));
}

static Var *capture_address(Draft *draft, Var *outer) {
  Var *pointer = map_get(&draft->captured, outer);
  if (pointer)
    return pointer;
  bool is_array = outer->type->kind == TYPE_ARRAY;
  pointer = var_new(is_array ? outer->name : format("%s_at", outer->name),
                    type_pointer(is_array ? outer->type->element : outer->type));
  PUSH(draft->plan->captures, (Capture){.kind = CAPTURE_ADDRESS, .var = pointer, .outer = outer});
  bool is_sized = outer->type->size > 0 && !(outer->type->kind == TYPE_RECORD && !LAST(outer->type->fields)->size);
  set_provenance(draft, pointer,
                 (Provenance){.object = outer,
                              .valid_bytes = outer->type->size,
                              .bytes = is_sized ? expr_long(outer->type->size) : NULL});
  map_put(&draft->captured, outer, pointer);
  map_put(&draft->scene.globals, outer, pointer);
  map_put(&draft->names, pointer, outer->name);
  return pointer;
}

typedef struct Object {
  const Var *outer;
  const Expr *pointer;
} Object;

static const Expr *through_pointer(const Expr *expr, void *context) {
  const Object *object = context;
  const Type *type = object->outer->type;
  if (expr_is_var(expr, object->outer))
    return expr_at(expr_deref(expr_cast(type_pointer(type), object->pointer)), expr->loc);
  if (expr->kind != EXPR_INDEX || !expr_is_var(operand(expr, 0), object->outer) || type->kind != TYPE_ARRAY)
    return NULL;
  const Expr *index = walk_expr(operand(expr, 1), &(Walker){.before_expr = through_pointer, .context = context});
  return expr_with_operands(expr, type->count > 1 && index->kind != EXPR_INT
                                      ? EXPRS(object->pointer, index, expr_long(type->count))
                                      : EXPRS(object->pointer, index));
}

static void capture_as_cell(Draft *draft, Var *outer) {
  Var *pointer = capture_address(draft, outer);
  Var *var = block_define(draft->plan->steps.items[0].code, outer->name, expr_deref(expr_var(pointer)));
  var->is_temporary = outer->is_temporary;
  Cell *cell = MAKE(Cell, .var = var, .name = outer->name, .loc = draft->source->loc,
                    .address = term_variable(draft->scene.terms, pointer), .is_used = draft_constant(draft, 1),
                    .is_written = stmt_writes(region_of(draft), outer));
  PUSH(draft->cells, cell);
  stmt_substitute(region_of(draft), outer, expr_var(var));
  if (cell->is_written)
    block_add(draft->write_back, stmt_assign(expr_deref(expr_var(pointer)), expr_var(var)));
}

static void capture_value(Draft *draft, Var *outer) {
  Var *var = var_new(outer->name, outer->type);
  PUSH(draft->plan->captures, (Capture){.kind = CAPTURE_VALUE, .var = var, .outer = outer});
  map_put(&draft->captured, outer, var);
  if (outer->type->kind == TYPE_POINTER)
    set_provenance(draft, var, provenance_of_pointer(draft->source->function, draft->source->stmt, outer));
  stmt_substitute(region_of(draft), outer, expr_var(var));
}

static bool can_be_named(Draft *draft, const char *name, bool is_foreign, const char *link_name) {
  if (is_foreign && link_name && strings_contain(draft->unit->static_symbols, link_name))
    return draft_refuse(
        draft, (Remark){.text = format("a helper uses another file's '%s', which a static one hides here", name),
                        .advice = "rename one of them"});
  return !is_foreign || link_name ||
         draft_refuse(draft, (Remark){.text = format("a helper uses '%s', which is static in another file", name),
                                      .advice = "give it external linkage, or mark the loop in that file"});
}

static bool is_static_inside_loop(const Draft *draft, const Var *var) {
  Loc loop = draft->source->loc;
  return var->storage == STORAGE_STATIC_LOCAL && (var->loc.file != loop.file || var->loc.offset >= loop.offset);
}

static bool capture_variable(Draft *draft, Var *outer, Vars addressed) {
  if (!can_be_named(draft, outer->name, outer->is_foreign, outer->link_name))
    return false;
  if (is_static_inside_loop(draft, outer))
    return draft_refuse(draft, (Remark){.loc = outer->loc,
                                        .text = format("the static '%s' has no name outside the loop", outer->name),
                                        .advice = "declare it before the pragma"});
  if (outer->is_register && !type_is_scalar(outer->type))
    return draft_refuse(draft,
                        (Remark){.text = format("'%s' is declared 'register', so threads cannot share it", outer->name),
                                 .advice = "remove the keyword"});
  if (type_is_scalar(outer->type) && !CONTAINS(addressed, outer))
    (variable_is_exposed(outer) ? capture_as_cell : capture_value)(draft, outer);
  else
    walk_stmt(region_of(draft), &(Walker){.before_expr = through_pointer,
                                          .context = &(Object){outer, expr_var(capture_address(draft, outer))}});
  return true;
}

// The globals that a callee reaches by itself must be told apart from what the loop touches.
static bool capture_global_of_callee(Draft *draft, Var *global) {
  if (global->is_foreign && !global->link_name)
    return true;
  return can_be_named(draft, global->name, global->is_foreign, global->link_name) && capture_address(draft, global);
}

static bool capture_callee(Draft *draft, Function *function) {
  if (!function->body && (function->link_name || function->is_library))
    return true;
  const Effects *effects = function_effects(function);
  FOR_EACH_REF(effect, effects->memory)
    if (effect->global && effect->global->is_thread_local && !function->is_pure)
      return draft_refuse(draft,
                          (Remark){.text = format("'%s' uses the thread-local '%s', and would see another thread's",
                                                  function->name, effect->global->name),
                                   .advice = "pass it as an argument"});
    else if (effect->global && !capture_global_of_callee(draft, effect->global))
      return false;
  return effects->is_printable || can_be_named(draft, function->name, function->is_foreign, function->link_name);
}

static const Expr *function_pointer(const Expr *expr, void *context) {
  Draft *draft = context;
  if (expr->kind != EXPR_FUNCTION)
    return NULL;
  if (!map_get(&draft->captured, expr->function)) {
    Var *pointer = var_new(expr->function->name, expr->type);
    PUSH(draft->plan->captures, (Capture){.kind = CAPTURE_FUNCTION, .var = pointer, .function = expr->function});
    map_put(&draft->captured, expr->function, pointer);
  }
  return expr_var(map_get(&draft->captured, expr->function));
}

void capture_functions(Draft *draft, Stmt *code) {
  Walker walker = {.before_expr = function_pointer, .context = draft};
  FOR_EACH(stmt, stmt_descendants(code)) {
    Function *callee = stmt_callee(stmt);
    if (!callee || !(callee->body ? function_effects(callee)->is_printable : callee->link_name || callee->is_library))
      stmt->value = walk_expr(stmt->value, &walker);
    for (int i = 0; i < stmt->arguments.count; i++)
      stmt->arguments.items[i] = walk_expr(stmt->arguments.items[i], &walker);
  }
}

// In terms of the captures; NULL if it needs others, whose names may be hidden at the loop.
const Expr *captured_expr(const Draft *draft, const Expr *expr) {
  if (!expr)
    return NULL;
  FOR_EACH(read, expr_reads(expr))
    if (read->kind != EXPR_VAR || !map_get(&draft->captured, read->var))
      return NULL;
  return expr_clone(expr, &draft->captured);
}

static bool is_hidden(const Draft *draft, const Var *var) {
  const Function *function = draft->source->function;
  FOR_EACH(other, declared_variables(function))
    if (other != var && string_equal(other->name, var->name))
      return true;
  return var->spelling || var->loc.file != draft->source->loc.file || var->loc.line >= draft->source->loc.line;
}

void capture_too(Draft *draft, const Expr *expr) {
  FOR_EACH(read, expr_reads(expr))
    if (read->kind == EXPR_VAR && !map_get(&draft->captured, read->var) && !is_hidden(draft, read->var))
      capture_value(draft, read->var);
}

// `int n = 1000` and `int last = n - 1` tell analysis more than two unrelated numbers.
static void define_stable_values(Draft *draft) {
  FOR_EACH(outer, declared_variables(draft->source->function)) {
    Var *var = type_is_integer(outer->type) && !variable_is_exposed(outer) ? map_get(&draft->captured, outer) : NULL;
    const Expr *value = var ? captured_expr(draft, stable_value(draft->source->function, outer)) : NULL;
    Term *term = value ? examine_host_expr(&draft->scene, value) : NULL;
    bool is_polynomial = term != NULL;
    if (term)
      FOR_EACH(part, term_parts(term))
        is_polynomial &= part->kind <= TERM_MULTIPLY;
    if (is_polynomial)
      map_put(&draft->scene.definitions, var, term);
  }
}

bool capture_variables(Draft *draft) {
  Vars addressed = stmt_addressed_variables(region_of(draft));
  FOR_EACH(var, stmt_free_variables(region_of(draft)))
    if ((!var->initializer || CONTAINS(draft->real_tables, var)) && !is_host_variable(draft, var) &&
        !capture_variable(draft, var, addressed))
      return false;
  FOR_EACH(node, stmt_nodes(region_of(draft)))
    if (node->kind == EXPR_FUNCTION && !capture_callee(draft, node->function))
      return false;
  define_stable_values(draft);
  simplify_region(draft);
  return true;
}

// ---- The prologue

static bool is_repeatable(const Stmt *stmt) {
  Function *callee = stmt_callee(stmt);
  if (stmt->kind == STMT_OPAQUE || (stmt->target && !lvalue_variable(stmt->target)) ||
      (stmt->kind == STMT_CALL && !callee))
    return false;
  if (!callee || function_ends_program(callee) || library_role(callee) == LIBRARY_RUNTIME)
    return true;
  FOR_EACH_REF(effect, function_effects(callee)->memory)
    if (effect->is_write)
      return false;
  return !function_effects(callee)->obstacle && library_role(callee) != LIBRARY_ALLOCATE;
}

static void forget_definitions(Draft *draft, Vars defined, Var *changed) {
  Term *old = term_variable(draft->scene.terms, changed);
  FOR_EACH(var, defined) {
    Term *definition = map_get(&draft->scene.definitions, var);
    if (definition && CONTAINS(term_parts(definition), old))
      map_put(&draft->scene.definitions, var, NULL);
  }
}

static void define_first_values(Draft *draft) {
  Vars defined = {0};
  FOR_EACH(stmt, draft->prologue->statements) {
    bool sets_scalar = (stmt->kind == STMT_DECLARE || (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR)) &&
                       stmt->value && type_is_scalar(stmt->value->type);
    Term *value = sets_scalar ? examine_host_expr(&draft->scene, stmt->value) : NULL;
    FOR_EACH(var, stmt_written_variables(stmt)) {
      map_put(&draft->scene.definitions, var, value && term_is_integer(value) ? value : NULL);
      map_put(&draft->scene.provenances, var, NULL);
      PUSH(defined, var);
      forget_definitions(draft, defined, var);
    }
  }
}

static bool refuse_own_objects(Draft *draft) {
  Vars addressed = stmt_addressed_variables(region_of(draft));
  FOR_EACH(var, stmt_free_variables(draft->loop))
    if (!var->initializer && (!type_is_scalar(var->type) || CONTAINS(addressed, var)))
      return draft_refuse(
          draft, (Remark){.text = format("the loop's head declares '%s', which is not a plain variable", var->name),
                          .advice = "declare it before the loop"});
  return true;
}

bool start_on_host(Draft *draft) {
  FOR_EACH(stmt, stmt_descendants(draft->prologue))
    if (!is_repeatable(stmt))
      return draft_refuse(draft, (Remark){.loc = stmt->loc,
                                          .text = "the start of the loop has effects that cannot be taken back",
                                          .advice = "move them before the pragma"});
  if (!refuse_own_objects(draft))
    return false;
  define_first_values(draft);
  capture_functions(draft, draft->prologue);
  capture_functions(draft, draft->finish);
  block_add_all(host_code(draft), draft->prologue);
  if (draft_is_for_gpu(draft) && !draft->reducers.count) {
    draft->plan->in_order =
        MAKE(Sweep, .kind = SWEEP_ONCE, .trips = expr_long(1), .body = BLOCK(stmt_clone(draft->loop, NULL)));
    block_add(draft->plan->in_order->body, stmt_clone(BLOCK(draft->finish, draft->write_back), NULL));
    capture_functions(draft, draft->plan->in_order->body);
  }
  draft_examine(draft);
  return true;
}
