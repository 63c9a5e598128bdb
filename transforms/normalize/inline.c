// transforms/normalize/inline.c: puts the bodies of visible functions in place of their calls.
#include "analysis/effects.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

// In statements and expression nodes. A function of its arguments alone gains little from being inlined.
enum { INLINING_BUDGET = 20000, LARGEST_SELF_CONTAINED = 1000, DEEPEST_CALL = 64 };

typedef struct Inliner {
  int budget, depth;
} Inliner;

static bool arguments_fit(const Stmt *call, const Function *callee) {
  if (call->arguments.count != callee->parameters.count)
    return false;
  for (int i = 0; i < call->arguments.count; i++) {
    const Type *given = call->arguments.items[i]->type, *wanted = callee->parameters.items[i]->type;
    if (given != wanted && !(type_is_scalar(given) && type_is_scalar(wanted)))
      return false;
  }
  return !call->target || call->target->type == callee->type->element;
}

// The loop's function could not name them.
static bool has_static_variables(const Function *function) {
  FOR_EACH(var, stmt_free_variables(function->body))
    if (var->storage == STORAGE_STATIC_LOCAL && !var->initializer)
      return true;
  return false;
}

static bool should_inline(const Inliner *inliner, const Stmt *call) {
  Function *callee = stmt_callee(call);
  if (!callee || !callee->body || !arguments_fit(call, callee) || stmt_has_kind(callee->body, STMT_OPAQUE) ||
      has_static_variables(callee))
    return false;
  const Effects *effects = function_effects(callee);
  int size = stmt_size(callee->body);
  bool is_vouched_for = callee->is_pure && !effects->is_printable;
  return !effects->is_recursive && !is_vouched_for && size <= inliner->budget && inliner->depth < DEEPEST_CALL &&
         (size <= LARGEST_SELF_CONTAINED || !function_is_self_contained(callee));
}

typedef struct Return {
  const Expr *target;
  Stmt *body;
} Return;

static Stmt *replace_return(Stmt *stmt, void *context) {
  const Return *way_back = context;
  if (stmt->kind != STMT_RETURN)
    return stmt;
  Stmt *result =
      way_back->target && stmt->value ? stmt_at(stmt_assign(way_back->target, stmt->value), stmt->loc) : NULL;
  return BLOCK(result, stmt_at(stmt_exit(way_back->body), stmt->loc));
}

// The nodes are fresh copies, so nothing else sees them change.
static void mark_as_inlined(Stmt *body, const CallSite *site) {
  FOR_EACH(stmt, stmt_descendants(body))
    stmt->loc.inlined_at = site;
  FOR_EACH(node, stmt_nodes(body))
    ((Expr *)node)->loc.inlined_at = site;
}

Stmt *body_for_call(const Stmt *call) {
  const Function *callee = stmt_callee(call);
  Stmt *block = stmt_block();
  Map copies = {0};
  for (int i = 0; i < callee->parameters.count; i++) {
    Var *parameter = var_clone(callee->parameters.items[i]);
    parameter->is_temporary = true;
    map_put(&copies, callee->parameters.items[i], parameter);
    block_add(block, stmt_at(stmt_declare(parameter, expr_cast(parameter->type, call->arguments.items[i])), call->loc));
  }
  Stmt *body = stmt_clone(callee->body, &copies);
  mark_as_inlined(body, MAKE(CallSite, callee->name, call->loc));
  walk_stmt(body, &(Walker){.after_stmt = replace_return, .context = &(Return){call->target, body}});
  block_add(block, body);
  return block;
}

static Stmt *inline_call(Stmt *call, void *context) {
  Inliner *inliner = context;
  if (!should_inline(inliner, call))
    return call;
  Stmt *block = body_for_call(call), *body = LAST(block->statements);
  inliner->budget -= stmt_size(body);
  inliner->depth++;
  walk_stmt(body, &(Walker){.after_stmt = inline_call, .context = inliner});
  inliner->depth--;
  return block;
}

void inline_calls(Stmt *root) {
  share_repeated_calls(root);
  walk_stmt(root, &(Walker){.after_stmt = inline_call, .context = &(Inliner){.budget = INLINING_BUDGET}});
}
