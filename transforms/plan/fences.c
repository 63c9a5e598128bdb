#include "transforms/plan/fences.h"

#include "ir/walk.h"
#include "transforms/plan/probes.h"
#include "transforms/plan/totals.h"

// A later guard reports the overlap, so this one makes no remark.
static void add_fence(Draft *draft, const Expr *is_hit, const char *description) {
  PUSH(draft->plan->steps, (Step){.kind = STEP_GUARD, .test = expr_unary(OP_NOT, is_hit), .description = description});
}

// Whether an inspection may do more with what it loads than work out an address.
static bool acts_on_loads(const Draft *draft, const Group *measured) {
  Terms loaded = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (!access->is_write && !CONTAINS(measured->accesses, access))
      PUSH_UNIQUE(loaded, access->address);
  bool divides = false;
  FOR_EACH_REF(use, draft->facts->observations)
    divides |= use->is_division && use->value->depth > 0;
  return loaded.count > 1 || draft->facts->inner_loops.count || divides;
}

// What an unguarded overlap must keep wholly apart from `group`; NULL if nothing.
static const Group *rival_of(const Overlap *overlap, const Group *group) {
  const Group *other = overlap_partner(overlap, group);
  return other && !overlap->is_guarded && !overlap->is_in_place && other->base != group->base ? other : NULL;
}

static Term *host_term(const Draft *draft, Var *var) { return term_variable(draft->scene.terms, var); }

static Term *lies_within(Term *address, Term *low, Term *high) {
  return term_and(term_compare(OP_GREATER_EQUAL, address, low), term_compare(OP_LESS, address, high));
}

static Term *first_store(const Group *group) {
  const Filter *filter = group->filter;
  Term *skipped = filter ? term_times(filter->count->role->carried->first, filter->stride) : NULL;
  return filter ? term_add(group->base, term_add(skipped, filter->start)) : group->base;
}

void fence_unknown_stores(Draft *draft) {
  FOR_EACH_REF(overlap, draft->overlaps)
    for (int side = 0; side < 2; side++) {
      const Group *group = side ? overlap->other : overlap->written;
      const Group *other = rival_of(overlap, group);
      if (!other || overlap->is_fenced || !group->footprint->writes || range_is_known(group, false) ||
          !other->footprint->reads || !acts_on_loads(draft, group))
        continue;
      Term *leads_there = range_is_known(other, false)
                              ? lies_within(first_store(group), host_term(draft, other->footprint->low),
                                            host_term(draft, other->footprint->high))
                              : term_compare(OP_EQUAL, first_store(group), other->base);
      add_fence(draft, host_test(draft, leads_there), overlap_text(overlap));
      overlap->is_fenced = true;
    }
}

static void fence_early_load(Draft *draft, const Access *load) {
  Accesses stores = LIST_COPY(draft->facts->accesses);
  FOR_EACH(cell, draft->cells)
    PUSH(stores, cell_access(draft, cell));
  Term *is_replaced = draft_constant(draft, 0);
  FOR_EACH(store, stores) {
    if (store->reach.ownership != MEMORY_SHARED || store->reach.base == load->reach.base ||
        !may_meet(draft, store, load))
      continue;
    bool is_fixed = store->size && store->size->depth == 0 && store->address->depth == 0 && load->address->depth == 0;
    is_replaced = term_or(is_replaced,
                          is_fixed ? lies_within(load->address, store->address, term_add(store->address, store->size))
                                   : term_compare(OP_EQUAL, store->reach.base, load->reach.base));
  }
  if (!term_is(is_replaced, 0) && !draft_is_trusted(draft))
    add_fence(draft, host_test(draft, is_replaced), "no store replaces what was loaded before the loop");
}

static bool mentions_cell(const Draft *draft, Term *term, const Cell *cell) {
  return CONTAINS(term_parts(term), host_term(draft, cell->var));
}

static void fence_cell(Draft *draft, Cell *cell) {
  if (!cell->is_fenced && !cell->is_written)
    fence_early_load(draft, cell_access(draft, cell));
  cell->is_fenced = true;
}

void fence_cells_behind(Draft *draft, const Cell *later) {
  FOR_EACH(cell, draft->cells)
    if (mentions_cell(draft, later->address, cell) ||
        (cell->follows_store && mentions_cell(draft, later->is_readable, cell)))
      fence_cell(draft, cell);
}

// An element that is read before any store is right also if the loop works in place.
void fence_host_slice(Draft *draft, const Slice *slice) {
  FOR_EACH(load, slice->accesses)
    if (load->reach.ownership == MEMORY_SHARED &&
        (load->is_after_any_store || load->address->depth == 0 || !term_is_predictable(load->address)))
      fence_early_load(draft, load);
  FOR_EACH(cell, draft->cells)
    FOR_EACH(expr, slice->computed)
      if (expr_mentions(expr, cell->var))
        fence_cell(draft, cell);
}

bool rests_on_doubtful_cell(const Draft *draft, const Access *access) {
  FOR_EACH(cell, draft->cells) {
    bool is_used = cell->is_doubtful && mentions_cell(draft, access->address, cell);
    for (const Context *context = access->context; context && cell->is_doubtful && cell->follows_store;
         context = context->parent)
      is_used |= context->condition && mentions_cell(draft, context->condition, cell);
    if (is_used)
      return true;
  }
  return false;
}

// Counted from the load's base, which may stand for a copy on a GPU.
static const Expr *loads_from(Draft *draft, const Access *load, const Group *group, const Footprint *written) {
  const Expr *at = bytes_from(access_pointer(load), group->footprint->base);
  const Expr *low = host_number(draft, "fence_low", term_subtract(host_term(draft, written->low), group->base));
  const Expr *high = host_number(draft, "fence_high", term_subtract(host_term(draft, written->high), group->base));
  const Expr *meets = expr_binary(OP_AND_THEN, expr_binary(OP_LESS, at, high),
                                  expr_binary(OP_GREATER, expr_binary(OP_ADD, at, access_bytes(load)), low));
  return expr_binary(OP_AND_THEN, access_condition(load), meets);
}

static Stmt *fence_for(Draft *draft, Fences *fences, const Excerpt *excerpt, const Access *load) {
  const Group *group = group_of(draft, load);
  Stmt *tests = stmt_block();
  FOR_EACH_REF(overlap, draft->overlaps) {
    const Group *other = rival_of(overlap, group);
    if (!other || !other->footprint->writes || !range_is_known(other, false))
      continue;
    if (!fences->is_hit)
      fences->is_hit = add_plain_accumulation(fences->sweep, "is_hit", (Fold){.op = COMBINE_OR}, type_int());
    fences->description = overlap_text(overlap);
    block_add(tests,
              stmt_if(loads_from(draft, load, group, other->footprint),
                      BLOCK(folding(COMBINE_OR, fences->is_hit, expr_int(type_int(), 1)), stmt_exit(excerpt->whole)),
                      NULL));
  }
  return tests;
}

// From the last to the first, so that a load's subscript is fenced before the load is.
void fence_loads(Draft *draft, Fences *fences, Excerpt *excerpt) {
  for (int i = draft->facts->accesses.count - 1; i >= 0; i--) {
    const Access *load = draft->facts->accesses.items[i];
    if (load->is_write || !load->expr || !load->size || !CONTAINS(excerpt->slice->accesses, load))
      continue;
    Stmt *code = fence_for(draft, fences, excerpt, load), *later = map_get(&excerpt->additions, load->stmt);
    if (!block_is_empty(code))
      map_put(&excerpt->additions, load->stmt, later ? BLOCK(code, later) : code);
  }
}

void guard_fences(Draft *draft, const Fences *fences) {
  if (fences->is_hit)
    add_fence(draft, expr_var(fences->is_hit), fences->description);
}
