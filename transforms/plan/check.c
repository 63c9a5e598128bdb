#include "transforms/plan/check.h"

#include <string.h>

#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

static const char private_call[] = "prange_check_private";

static const Expr *as_address(const Expr *pointer) { return expr_cast(type_long(), pointer); }
static const Expr *number(int value) { return expr_int(type_int(), value); }

static bool has_clause_on_memory(const Draft *draft) {
  const Clauses *clauses = &draft->source->clauses;
  return clauses->independent || clauses->privates.count || clauses->extents.count;
}

// Analysis follows a function that it can see through, whatever the user says of it.
static bool is_pure_on_trust(const Stmt *stmt, const void *unused) {
  (void)unused;
  Function *callee = stmt_callee(stmt);
  return callee && callee->is_pure && stmt->target && library_role(callee) == LIBRARY_UNKNOWN &&
         !(callee->body && function_effects(callee)->is_printable);
}

void start_checker(Draft *draft) {
  if (draft->unit->settings.check &&
      (has_clause_on_memory(draft) || draft->reducers.count || stmt_any(draft->loop->body, is_pure_on_trust, NULL)))
    draft->checker = draft_variable(draft, "checker", type_pointer(type_void()));
}

// ---- Values

static void describe_bytes(const Type *type, char *letters) {
  if (type->kind == TYPE_FLOAT)
    letters[0] = (char)(type->size == 4 ? 'f' : type->size == 8 ? 'd' : 'l');
  if (type_is_integer(type))
    memset(letters, 'b', (size_t)type->size);
  if ((type->kind == TYPE_ARRAY || type->kind == TYPE_COMPLEX) && type->element->size)
    for (int64_t at = 0; at < type->size; at += type->element->size)
      describe_bytes(type->element, letters + at);
  FOR_EACH(field, type->fields)
    if (!type->is_union && !field->is_bit_field)
      describe_bytes(field->type, letters + field->offset);
}

static Stmt *compare_values(const Draft *draft, const char *check, Exprs values, const Function *function) {
  const Type *type = values.items[0]->type;
  char *layout = memset(arena_alloc((size_t)type->size + 1), '.', (size_t)type->size);
  describe_bytes(type, layout);
  Var *array = var_new("values", type_array(type, values.count));
  Stmt *block = BLOCK(stmt_declare(array, NULL));
  for (int i = 0; i < values.count; i++)
    block_add(block, stmt_assign(expr_index(expr_var(array), expr_long(i)), values.items[i]));
  const Expr *first = expr_cast(type_pointer(type_void()), expr_address(expr_index(expr_var(array), expr_long(0))));
  block_add(block, library_statement(check, EXPRS(expr_var(draft->checker), first, expr_string(layout),
                                                  expr_string(function->name))));
  return block;
}

Stmt *check_associative(const Draft *draft, Exprs values, const Function *function) {
  return compare_values(draft, "prange_check_associative", values, function);
}

static Stmt *call_twice(Stmt *call, void *draft) {
  if (!is_pure_on_trust(call, NULL))
    return call;
  Var *other = var_new("other_result", call->target->type);
  Stmt *again = stmt_clone(call, NULL);
  again->target = expr_var(other);
  return BLOCK(stmt_declare(other, NULL), again, call,
               compare_values(draft, "prange_check_pure", EXPRS(call->target, again->target), stmt_callee(call)));
}

// ---- Memory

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

// Alike accumulations may share memory; a variable or a mark may not.
static Stmt *report_update(const Draft *draft, const Group *group, const Expr *pointer, const Access *access) {
  int kind = 0;
  while (draft->groups.items[kind] != group && !accumulate_alike(draft->groups.items[kind], group))
    kind++;
  const char *name = group->array ? loc_text(access->loc) : group->footprint->name;
  return library_statement("prange_check_update",
                           EXPRS(expr_var(draft->checker), as_address(pointer), access_bytes(access), number(kind + 1),
                                 expr_string(name), number(access->loc.line)));
}

// Such memory has the same address in the next iteration.
static bool may_be_own(const Access *access) {
  FOR_EACH(origin, pointer_origins(access->address))
    if (origin->kind == TERM_OBJECT)
      return true;
  return false;
}

static Stmt *checks_of(const Draft *draft, const Access *access) {
  const Group *group = group_of(draft, access);
  const Extent *extent = group ? extent_of(draft, group) : NULL;
  Stmt *checks = stmt_block();
  if (!access->expr || !access->size || access->is_doubtful || (group && may_be_own(access)))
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
  FOR_EACH(group, draft->groups)
    FOR_EACH(access, group->accesses)
      FOR_EACH_REF(update, group->updates)
        if (update->stmt == stmt && access->is_write && stmt_contains(stmt, access->stmt))
          block_add(block, report_update(draft, group, access_pointer(access), access));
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
      if (group->treatment == GROUP_CELLS && cell->size->kind == TERM_CONSTANT && has_clause_on_memory(draft)) {
        const Expr *pointer = host_value(draft, type_bytes(), cell->address);
        block_add(start, cell->is_write ? report_update(draft, group, pointer, cell)
                                        : report_access(draft, pointer, access_bytes(cell), cell));
      }
  return start;
}

void add_checks(Draft *draft) {
  if (!draft->checker)
    return;
  if (has_clause_on_memory(draft))
    walk_stmt(draft->loop->body, &(Walker){.after_stmt = precede_with_checks, .context = draft});
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = call_twice, .context = draft});
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    stmt->inner = NULL;
  block_insert(draft->loop->body, 0, iteration_start(draft));
  block_add(draft->finish, library_statement("prange_check_end", EXPRS(expr_var(draft->checker))));
  draft->plan->clauses = (Clauses){.threads = expr_long(1), .schedule = SCHEDULE_STATIC};
}
