#include "transforms/plan/check.h"

#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

static const char private_call[] = "prange_check_private";

static const Expr *as_address(const Expr *pointer) { return expr_cast(type_long(), pointer); }
static const Expr *number(int value) { return expr_int(type_int(), value); }

void check_as_private(Draft *draft, const Expr *pointer, const Expr *bytes, const char *name) {
  if (draft->checker)
    block_insert(
        draft->loop->body, 0,
        library_statement(private_call, EXPRS(expr_var(draft->checker), as_address(pointer),
                                              expr_binary(OP_ADD, as_address(pointer), bytes), expr_string(name))));
}

static bool is_declared_private(const Draft *draft, const Access *access) {
  FOR_EACH_REF(argument, draft->facts->observations) {
    const Function *callee = stmt_callee(argument->stmt);
    if (callee && string_equal(callee->name, private_call) && access->reach.base && access->reach.base->var &&
        CONTAINS(term_parts(argument->value), access->reach.base))
      return true;
  }
  return false;
}

static Stmt *report_access(const Draft *draft, const Expr *pointer, const Expr *bytes, const Access *access) {
  return library_statement("prange_check_access",
                           EXPRS(expr_var(draft->checker), as_address(pointer), bytes, number(access->is_write),
                                 expr_string(loc_text(access->loc)), number(access->loc.line)));
}

static Stmt *checks_of(const Draft *draft, const Access *access) {
  const Group *group = group_of(draft, access);
  const Extent *extent = group ? extent_of(draft, group) : NULL;
  Stmt *checks = stmt_block();
  if (!access->expr || !access->size || access->is_doubtful)
    return checks;
  if (extent)
    block_add(checks,
              library_statement("prange_check_extent",
                                EXPRS(expr_var(draft->checker), as_address(access_pointer(access)),
                                      access_bytes(access), extent_address(extent, false), extent_address(extent, true),
                                      expr_string(loc_text(access->loc)), number(access->loc.line))));
  if (group ? group->treatment == GROUP_PLAIN : is_declared_private(draft, access))
    block_add(checks, report_access(draft, access_pointer(access), access_bytes(access), access));
  return stmt_if(access_condition(access), checks, NULL);
}

static Stmt *precede_with_checks(Stmt *stmt, void *context) {
  const Draft *draft = context;
  Stmt *block = stmt_block();
  FOR_EACH(access, draft->facts->accesses)
    if (access->stmt == stmt)
      block_add(stmt->kind == STMT_LOOP ? stmt->test : block, checks_of(draft, access));
  if (block_is_empty(block) || stmt->kind == STMT_BLOCK)
    return stmt;
  block_add(block, stmt);
  return block;
}

static Stmt *iteration_start(Draft *draft) {
  const Carried *counter = draft_counter(draft);
  bool is_named = counter && type_is_integer(counter->var->type);
  const Expr *name = expr_string(is_named ? draft_name(draft, counter->var) : "number");
  Exprs place = EXPRS(expr_string(draft->source->loc.file->name), number(draft->source->loc.line), name);
  Function *begin = library_call("prange_check_begin", draft->checker->type, place)->function;
  block_add(host_code(draft), stmt_call(expr_var(draft->checker), begin, place));
  Stmt *start = BLOCK(library_statement(
      "prange_check_iteration",
      EXPRS(expr_var(draft->checker), expr_cast(type_long(), expr_var(is_named ? counter->var : draft->index)))));
  FOR_EACH(group, draft->groups)
    FOR_EACH(cell, group->accesses)
      if (group->treatment == GROUP_CELLS && !cell->is_write && cell->size->kind == TERM_CONSTANT)
        block_add(start,
                  report_access(draft, host_value(draft, type_bytes(), cell->address), access_bytes(cell), cell));
  return start;
}

void add_checks(Draft *draft) {
  if (!draft->checker)
    return;
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = precede_with_checks, .context = draft});
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    stmt->inner = NULL;
  block_insert(draft->loop->body, 0, iteration_start(draft));
  block_add(draft->finish, library_statement("prange_check_end", EXPRS(expr_var(draft->checker))));
  draft->plan->clauses = (Clauses){.threads = expr_long(1), .schedule = SCHEDULE_STATIC};
}
