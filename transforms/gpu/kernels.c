// transforms/gpu/kernels.c: builds a plain kernel for each sweep, and faster ones for when the host finds that they
// apply.
#include "transforms/gpu/kernels.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"
#include "transforms/gpu/support.h"
#include "transforms/nests/promote.h"

enum { SMALL_SCAN = 200 }; // in nodes
enum { VECTOR_BYTES = 16, SHORTEST_SHARED_LOOP = 16, LEAST_SHARED_WORK = 1 << 18 };

Stmt *copy_keeping_variables(const Stmt *code) {
  Map same = {0};
  Vars declared = stmt_declared_variables(code);
  FOR_EACH(var, declared)
    map_put(&same, var, var);
  return stmt_clone(code, &same);
}

static bool uses_pointers(const Function *function) {
  Exprs nodes = stmt_nodes(function->body);
  FOR_EACH(node, nodes)
    if (node->type->kind == TYPE_POINTER &&
        (node->kind != EXPR_FUNCTION || (node->function->body && uses_pointers(node->function))))
      return true;
  return false;
}

// What a function's pointers hold depends on the kernel that calls it.
static const Expr *own_callee(const Expr *expr, void *copies) {
  if (expr->kind != EXPR_FUNCTION || !expr->function->body || !uses_pointers(expr->function))
    return NULL;
  if (!map_get(copies, expr->function)) {
    Function *copy = arena_copy(expr->function, sizeof *copy);
    copy->body = copy_keeping_variables(copy->body);
    map_put(copies, expr->function, copy);
    walk_stmt(copy->body, &(Walker){.before_expr = own_callee, .context = copies});
  }
  return expr_function(map_get(copies, expr->function));
}

static Vars results_of(const Sweep *sweep) {
  Vars results = {0};
  FOR_EACH(accumulation, sweep->accumulations)
    FOR_EACH(state, accumulation->state)
      PUSH(results, state);
  Vars hosts = sweep->kind == SWEEP_ONCE ? stmt_free_variables(sweep->body) : (Vars){0};
  FOR_EACH(var, hosts)
    if (!var->initializer && (stmt_writes(sweep->body, var) || CONTAINS(stmt_addressed_variables(sweep->body), var)))
      PUSH(results, var);
  return results;
}

static Layout layout_of(const Sweep *sweep) {
  bool is_ordered = sweep->kind == SWEEP_PREFIX || sweep->seed || sweep->prefixes.count;
  FOR_EACH(accumulation, sweep->accumulations)
    is_ordered |= accumulation->is_ordered;
  return sweep->kind == SWEEP_ONCE ? LAYOUT_SINGLE : is_ordered ? LAYOUT_SHARES : LAYOUT_GRID;
}

static bool aborts(const Stmt *stmt, const void *unused) {
  const Function *callee = stmt_callee(stmt);
  return callee && (library_role(callee) == LIBRARY_ABORT || (callee->body && stmt_any(callee->body, aborts, unused)));
}

// The sweep as it is once the host has found that no array is another.
static const Sweep *with_distinct_arrays(const Sweep *sweep) {
  Sweep *copy = arena_copy(sweep, sizeof *sweep);
  copy->footprints = (Footprints){0};
  FOR_EACH(footprint, sweep->footprints) {
    if (!footprint->base)
      return sweep;
    PUSH(copy->footprints, arena_copy(footprint, sizeof *footprint));
    LAST(copy->footprints)->may_be_in_place = false;
  }
  return copy;
}

static Nest *start_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep, Stmt *body) {
  Kernel *kernel =
      MAKE(Kernel, .layout = layout_of(sweep), .unroll = 1, .may_abort = stmt_any(sweep->body, aborts, NULL),
           .is_pure = sweep->kind != SWEEP_MAIN && sweep->kind != SWEEP_ONCE);
  Nest *nest = MAKE(Nest, .unit = unit, .plan = plan, .sweep = sweep, .kernel = kernel, .body = body);
  walk_stmt(nest->body, &(Walker){.before_expr = own_callee, .context = &(Map){0}});
  zero_scratch(nest->body);
  if (kernel->layout == LAYOUT_GRID && !plan->clauses.block.count)
    promote_local_arrays(nest->body);
  Vars seen = results_of(sweep);
  FOR_EACH(prefix, sweep->prefixes)
    FOR_EACH(state, prefix->gpu->results)
      PUSH(seen, state);
  nest->pointers = pointers_analyse(sweep, nest->body, seen);
  map_scratch(nest);
  if (kernel->layout != LAYOUT_SINGLE)
    nest_survey(nest);
  kernel->body = nest->body;
  return nest;
}

static void map_iterations(Nest *nest, bool may_assume) {
  Kernel *kernel = nest->kernel;
  if (kernel->layout == LAYOUT_SINGLE)
    return;
  if (kernel->layout == LAYOUT_SHARES || nest->sweep->kind == SWEEP_SEARCH) {
    kernel->extents = EXPRS(nest->sweep->trips);
    spread_level(nest, nest->top, kernel->layout == LAYOUT_SHARES ? AXIS_SHARE : AXIS_SEARCH);
    return;
  }
  GridPlan grid = choose_grid(nest);
  if (may_assume && pass_is_enabled(nest->unit, "tiling") && map_strips(nest, grid))
    return;
  map_teams(nest, grid);
  if (!kernel->team_trips && pass_is_enabled(nest->unit, "collapse"))
    merge_irregular_loops(nest, grid.innermost);
  if (!kernel->team_trips && grid.innermost == nest->top && may_assume && pass_is_enabled(nest->unit, "tiling"))
    stage_rows(nest);
  if (may_assume)
    join_pads(nest);
  map_grid(nest, grid);
}

// Where the cut into stages depends on what is resident, so does the order of a sum.
static void allow_stages(const Unit *unit, const Plan *plan, Kernel *kernel) {
  bool is_wanted = pass_is_enabled(unit, "overlap") && unit->settings.fp != FP_REPRODUCIBLE;
  if (!is_wanted || !plan->bands || !plan->bands->all.count || kernel->layout != LAYOUT_GRID || kernel->next ||
      kernel->strip_rows || kernel->translates || kernel->may_abort)
    return;
  FOR_EACH_REF(step, plan->steps)
    if (step->sweep && step->sweep != plan->main)
      return;
  const Spread *top = map_get(&kernel->spreads, kernel->body->statements.items[0]);
  kernel->staged = top && top->count == plan->main->trips ? top : NULL;
}

// ---- What a kernel may assume of its pointers

static const Expr *address_of(Var *base) { return expr_cast(type_long(), expr_var(base)); }

// The guards have shown that arrays are apart, except those that may be the same.
static void restrict_pointers(const Nest *nest, bool assumes_distinct) {
  Footprints footprints = nest->sweep->footprints;
  Vars doubtful = {0};
  for (int i = 0; i < footprints.count; i++)
    for (int k = 0; k < i; k++) {
      const Footprint *a = footprints.items[i], *b = footprints.items[k];
      if (!a->base || !b->base)
        return;
      if (a->base == b->base || !(a->writes || b->writes) || !(a->may_be_in_place || b->may_be_in_place))
        continue;
      if (assumes_distinct) {
        kernel_assume(nest->kernel, expr_binary(OP_NOT_EQUAL, address_of(a->base), address_of(b->base)));
      } else {
        PUSH(doubtful, a->base);
        PUSH(doubtful, b->base);
      }
    }
  FOR_EACH(footprint, footprints)
    if (footprint->base && !CONTAINS(doubtful, footprint->base))
      PUSH_UNIQUE(nest->kernel->restricted, footprint->base);
}

static void align_records(const Nest *nest) {
  FOR_EACH(footprint, nest->sweep->footprints) {
    const Type *element = footprint->base ? footprint->base->type->element : NULL;
    if (!element || (element->kind != TYPE_RECORD && element->kind != TYPE_COMPLEX) || element->align >= VECTOR_BYTES ||
        element->size % VECTOR_BYTES != 0 || element->size > 4L * VECTOR_BYTES ||
        CONTAINS(nest->kernel->aligned, footprint->base))
      continue;
    PUSH(nest->kernel->aligned, footprint->base);
    const Expr *remainder = expr_binary(OP_AND, address_of(footprint->base), expr_long(VECTOR_BYTES - 1));
    kernel_assume(nest->kernel, expr_binary(OP_EQUAL, remainder, expr_long(0)));
  }
}

// A compiler may move restricted accesses across the barriers of a team. `independent` drops the guards.
static Kernel *finish_kernel(Nest *nest) {
  Kernel *kernel = nest->kernel;
  settle_pads(nest);
  pointers_apply(nest->pointers, kernel);
  Vars candidates = kernel->restricted;
  kernel->restricted = (Vars){0};
  if (kernel->translates || kernel->layout == LAYOUT_SINGLE || nest->plan->clauses.independent)
    return kernel;
  FOR_EACH(base, candidates) {
    bool is_written = false;
    FOR_EACH(footprint, nest->sweep->footprints)
      is_written |= footprint->base == base && footprint->writes;
    if (!is_written || !(kernel->team_trips || nest->sweep->arrays.count))
      PUSH(kernel->restricted, base);
  }
  return kernel;
}

// ---- The variants

static Kernel *tiled_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Nest *nest = start_kernel(unit, plan, sweep, stmt_clone(sweep->body, NULL));
  nest->kernel->name = "tiled";
  restrict_pointers(nest, true);
  return map_contraction(nest) ? finish_kernel(nest) : NULL;
}

static Nest *start_assuming(const Unit *unit, const Plan *plan, const Sweep *sweep, Stmt *body) {
  Nest *nest =
      start_kernel(unit, plan, sweep, body ? body : promoted_body(&(Site){unit, plan, with_distinct_arrays(sweep)}));
  restrict_pointers(nest, true);
  align_records(nest);
  return nest;
}

static bool may_tile(const Unit *unit, const Plan *plan) {
  return pass_is_enabled(unit, "tiling") && !plan->clauses.block.count;
}

static Nest *with_jammed_loops(Nest *nest) {
  const Sweep *sweep = may_tile(nest->unit, nest->plan) ? jammed_sweep(nest) : NULL;
  if (!sweep && !(may_tile(nest->unit, nest->plan) && jam_inner_loops(nest)))
    return nest;
  Nest *jammed = start_assuming(nest->unit, nest->plan, sweep ? sweep : nest->sweep, sweep ? sweep->body : nest->body);
  jammed->kernel->condition = nest->kernel->condition;
  jammed->kernel->is_jammed = true;
  return jammed;
}

// Its kernel may turn out to translate addresses, and is then of no use.
static Nest *assuming_nest(const Unit *unit, const Plan *plan, const Sweep *sweep, bool shares_outer_loops) {
  Nest *nest = with_jammed_loops(start_assuming(unit, plan, sweep, NULL));
  nest->kernel->name = shares_outer_loops ? "outer" : "apart";
  nest->shares_outer_loops = shares_outer_loops;
  map_iterations(nest, !plan->clauses.block.count);
  finish_kernel(nest);
  return nest;
}

static Kernel *usable_kernel(const Nest *nest) { return nest->kernel->translates ? NULL : nest->kernel; }

// For when the inner loop that `usual` shares is too short to keep enough threads busy.
static Kernel *outer_kernel(const Nest *usual) {
  const Expr *trips = usual->inner_trips;
  Kernel *kernel = trips ? usable_kernel(assuming_nest(usual->unit, usual->plan, usual->sweep, true)) : NULL;
  if (!kernel || !kernel->team_trips)
    return NULL;
  const Expr *few = expr_binary(OP_DIVIDE, expr_long(LEAST_SHARED_WORK), expr_binary(OP_OR, trips, expr_long(1)));
  kernel_assume(kernel, expr_binary(OP_OR_ELSE, expr_binary(OP_LESS, trips, expr_long(SHORTEST_SHARED_LOOP)),
                                    expr_binary(OP_LESS, usual->sweep->trips, few)));
  return kernel;
}

static Kernel *sliced_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Var *slices = var_new("slices", type_long());
  Nest *first = start_assuming(unit, plan, sweep, NULL);
  if (!map_slices(first, slices) || finish_kernel(first)->translates)
    return NULL;
  Nest *second = start_assuming(unit, plan, sweep, merging_slices(start_assuming(unit, plan, sweep, NULL), slices));
  map_iterations(second, false);
  first->kernel->name = "slices";
  second->kernel->name = "merge";
  first->kernel->next = finish_kernel(second);
  return second->kernel->translates ? NULL : first->kernel;
}

// A kernel for each inner nest, if one of them can be tiled.
static Kernel *tiled_parts(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Stmts parts = split_into_parts(sweep);
  Kernel *first = NULL;
  bool has_tiles = false;
  for (int i = parts.count; parts.count > 1 && i-- > 0;) {
    Sweep *part = arena_copy(sweep, sizeof *sweep);
    part->body = parts.items[i];
    Kernel *kernel = tiled_kernel(unit, plan, part);
    has_tiles |= kernel != NULL;
    if (!kernel && !(kernel = usable_kernel(assuming_nest(unit, plan, part, false))))
      return NULL;
    kernel->name = format("part%d", i + 1);
    kernel->next = first;
    if (first && first->condition)
      kernel_assume(kernel, first->condition);
    first = kernel;
  }
  return has_tiles ? first : NULL;
}

static Kernel *plain_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Stmt *body = sweep->kind == SWEEP_MAIN ? promoted_body(&(Site){unit, plan, sweep}) : stmt_clone(sweep->body, NULL);
  Nest *nest = start_kernel(unit, plan, sweep, body);
  restrict_pointers(nest, false);
  map_iterations(nest, false);
  return finish_kernel(nest);
}

// The tile of a block should stay in its cache until the second pass.
GpuSweep *make_one_pass_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Nest *nest = start_kernel(unit, plan, sweep, stmt_clone(sweep->body, NULL));
  Kernel *kernel = nest->kernel;
  bool is_small = !stmt_has_kind(nest->body, STMT_LOOP) && stmt_size(nest->body) <= SMALL_SCAN;
  kernel->layout = LAYOUT_SCAN;
  kernel->extents = EXPRS(sweep->trips);
  kernel->unroll = !is_small ? 2 : widest_element(nest) > 4 ? 8 : 16;
  restrict_pointers(nest, false);
  GpuSweep *gpu = MAKE(GpuSweep, .results = results_of(sweep));
  PUSH(gpu->kernels, finish_kernel(nest));
  return kernel->translates || kernel->pads.count || kernel->body->statements.count != 2 ? NULL : gpu;
}

GpuSweep *make_kernels(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  GpuSweep *gpu = MAKE(GpuSweep, .results = results_of(sweep));
  bool is_main_grid = sweep->kind == SWEEP_MAIN && layout_of(sweep) == LAYOUT_GRID;
  Kernel *tiled = is_main_grid && may_tile(unit, plan) ? tiled_kernel(unit, plan, sweep) : NULL;
  if (is_main_grid && may_tile(unit, plan) && !tiled)
    tiled = tiled_parts(unit, plan, sweep);
  bool is_usually_tiled = tiled && (tiled->next || tiled->contraction->has_columns);
  const Nest *assuming = is_main_grid && !is_usually_tiled ? assuming_nest(unit, plan, sweep, false) : NULL;
  Kernel *apart =
      assuming && (assuming->kernel->condition || assuming->kernel->is_jammed) ? usable_kernel(assuming) : NULL;
  bool may_divide = assuming && !plan->clauses.block.count && pass_is_enabled(unit, "collapse");
  Kernel *plain = plain_kernel(unit, plan, sweep), *usual = apart ? apart : plain;
  usual->has_fixed_teams = usual->team_trips && !is_usually_tiled;
  Kernel *all[] = {tiled, may_divide ? sliced_kernel(unit, plan, sweep) : NULL,
                   may_divide ? outer_kernel(assuming) : NULL, apart, apart && !apart->condition ? NULL : plain};
  for (int i = 0; i < COUNT_OF(all); i++)
    if (all[i]) {
      if (sweep == plan->main)
        allow_stages(unit, plan, all[i]);
      PUSH(gpu->kernels, all[i]);
    }
  return gpu;
}
