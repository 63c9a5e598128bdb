// transforms/plan/obstacles.c: what keeps a loop serial whatever its subscripts are, and what to do about it.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

static Remark describe_call(const Stmt *call) {
  const Function *callee = stmt_callee(call);
  if (!callee)
    return (Remark){.text = "the loop calls a function through a pointer, which may lead to anything",
                    .advice = "add 'independent' to the pragma if no call touches what another writes"};
  const char *name = callee->name;
  switch (library_role(callee)) {
  case LIBRARY_OUTPUT:
    return (Remark){.text = format("the loop calls '%s', and output must stay in order", name),
                    .advice = "store the results, and print them after the loop"};
  case LIBRARY_HIDDEN_STATE:
    return (Remark){.text = format("the loop calls '%s', which keeps a state that all iterations share", name),
                    .advice = string_starts_with(name, "lgamma")
                                  ? "call 'lgamma_r' instead"
                                  : "for random numbers, use 'prange_uniform(seed, i)' from <prange.h>"};
  case LIBRARY_FREE:
  case LIBRARY_REALLOCATE:
    return (Remark){.text = format("the loop calls '%s' on memory that the iteration did not allocate", name),
                    .advice = "add 'independent' to the pragma if no other iteration uses that memory"};
  default:
    return (Remark){.text = format("the loop calls '%s', whose body prange cannot see", name),
                    .advice = format("name its file in --with; or add '#pragma prange pure(%s)' if it writes nothing, "
                                     "or 'independent' if no call touches what another writes",
                                     name)};
  }
}

static Remark describe(const Stmt *obstacle) {
  Remark remark = {.text =
                       format("the loop contains %s", obstacle->what ? obstacle->what : "a 'data' or 'update' pragma"),
                   .advice = "move that out of the loop"};
  const Var *state = stmt_written_variable(obstacle);
  if (state && state->storage == STORAGE_STATIC_LOCAL)
    remark = (Remark){
        .text = format("a helper keeps '%s' from one call to the next, and all iterations share it", state->name),
        .advice = "pass it as an argument"};
  else if (obstacle->kind == STMT_CALL)
    remark = describe_call(obstacle);
  remark.loc = obstacle->loc;
  return remark;
}

// In statements and expression nodes, in levels of loops, and in loads and stores.
enum { LARGEST_LOOP = 30000, DEEPEST_NEST = 12, MOST_ACCESSES = 1200 };

static int nest_depth(const Stmt *stmt) {
  int deepest = 0;
  FOR_EACH(child, stmt_children(stmt)) {
    int depth = nest_depth(child);
    deepest = depth > deepest ? depth : deepest;
  }
  return deepest + (stmt->kind == STMT_LOOP);
}

bool refuse_as_too_large(Draft *draft) {
  return draft_refuse(draft, (Remark){.text = "the loop is too large or too deeply nested to analyse",
                                      .advice = "mark a loop inside it, or split it"});
}

bool is_small_enough(const Stmt *loop) { return stmt_size(loop) <= LARGEST_LOOP && nest_depth(loop) <= DEEPEST_NEST; }

bool is_within_limits(Draft *draft) {
  return (!(draft->facts && (draft->facts->is_too_large || draft->facts->accesses.count > MOST_ACCESSES)) &&
          !affine_is_exhausted(&draft->scene)) ||
         refuse_as_too_large(draft);
}

bool refuse_obstacles(Draft *draft) {
  FOR_EACH(obstacle, draft->facts->obstacles)
    if (!draft_is_trusted(draft) || (obstacle->kind != STMT_CALL && stmt_contains(draft->loop, obstacle)))
      return draft_refuse(draft, describe(obstacle));
  return true;
}
