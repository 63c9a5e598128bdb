#include "transforms/cpu/version.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/update.h"

// So that neighbouring shares of short iterations seldom write to one cache line.
enum { SCALAR_GRANULE = 16 };

bool site_minds_costs(const Site *site) { return pass_is_enabled(site->unit, "costs"); }

CpuVersion *version_new(const Sweep *sweep, const char *name, Isa isa) {
  return MAKE(CpuVersion, .name = name, .isa = isa, .trips = sweep->trips, .share = stmt_block(),
              .granule = stmt_has_kind(sweep->body, STMT_LOOP) ? 1 : SCALAR_GRANULE);
}

void version_require(CpuVersion *version, const Expr *condition) {
  for (const Expr *known = version->condition; known; known = known->op == OP_AND_THEN ? operand(known, 0) : NULL)
    if (expr_equal(known->op == OP_AND_THEN ? operand(known, 1) : known, condition))
      return;
  version->condition = version->condition ? expr_binary(OP_AND_THEN, version->condition, condition) : condition;
}

bool require_apart(const Site *site, CpuVersion *version, const Var *a, const Var *b) {
  if (origins_are_apart(site, a, b))
    return true;
  if (!origins_are_apart_unless_equal(site, a, b))
    return false;
  version_require(version, expr_binary(OP_NOT_EQUAL, expr_cast(type_long(), expr_var((Var *)a)),
                                       expr_cast(type_long(), expr_var((Var *)b))));
  return true;
}

Stmt *version_share_loop(const Sweep *sweep, Stmt *body) {
  const CpuSweep *cpu = sweep->cpu;
  Stmt *loop = stmt_counting_loop(sweep->index, expr_var(cpu->begin), expr_var(cpu->end), body);
  if (cpu->first)
    loop->value =
        expr_binary(OP_AND_THEN, loop->value, expr_binary(OP_LESS, expr_var(sweep->index), expr_var(cpu->first)));
  return loop;
}

static const Expr *next_buffer(const Sweep *sweep, CpuVersion *version, const Expr *reserved) {
  const Expr *position = expr_int(type_int(), version->buffers.count);
  PUSH(version->buffers, reserved);
  return library_call("prange_buffer", type_pointer(type_void()), EXPRS(expr_var(sweep->cpu->buffers), position));
}

const Expr *version_add_buffer(const Sweep *sweep, CpuVersion *version, const Expr *bytes) {
  const Expr *never_empty = expr_binary(OP_OR, library_call("prange_clamp", type_long(), EXPRS(bytes)), expr_long(1));
  const Expr *buffer = next_buffer(sweep, version, never_empty);
  return library_call("prange_buffer_memory", buffer->type, EXPRS(buffer));
}

typedef struct Lowering {
  const Sweep *sweep;
  CpuVersion *version;
} Lowering;

static Stmt *lower_allocation(const Lowering *lowering, const Stmt *allocation) {
  const Scratch *scratch = allocation->scratch;
  CpuSweep *cpu = lowering->sweep->cpu;
  if (scratch->align > cpu->buffer_align)
    cpu->buffer_align = scratch->align;

  const Expr *reserved = scratch->bound && !scratch->may_fail ? scratch->bound : expr_long(0);
  const Expr *buffer = next_buffer(lowering->sweep, lowering->version, reserved);
  Exprs request = EXPRS(buffer, expr_cast(type_size(), allocation->value), expr_long(scratch->align));
  const char *getter = scratch->is_zeroed ? "prange_scratch_get_zeroed" : "prange_scratch_get";
  Var *memory = var_new("memory", buffer->type);
  Stmt *get = stmt_call(expr_var(memory), library_call(getter, buffer->type, request)->function, request);

  Stmt *block = BLOCK(stmt_declare(memory, NULL), stmt_at(get, allocation->loc));
  if (!scratch->may_fail) {
    const Expr *array = expr_string(scratch->name);
    block_add(block, library_statement("prange_require_stack", EXPRS(expr_var(cpu->team), expr_var(memory), array)));
  }
  block_add(block, stmt_declare(allocation->var, expr_cast(allocation->var->type, expr_var(memory))));
  return block;
}

static Stmt *add_log_argument(const CpuSweep *cpu, const Stmt *touch) {
  Exprs arguments = EXPRS(expr_var(cpu->log));
  FOR_EACH(argument, touch->arguments)
    PUSH(arguments, argument);
  return stmt_at(library_statement("prange_touch", arguments), touch->loc);
}

static Stmt *lower_statement(Stmt *stmt, void *context) {
  const Lowering *lowering = context;
  const CpuSweep *cpu = lowering->sweep->cpu;
  if (stmt->kind == STMT_UPDATE && lowering->version == cpu->atomic)
    return update_atomically(stmt);
  if (stmt->kind == STMT_UPDATE && cpu->has_windows)
    return update_in_window(cpu, stmt);
  if (stmt->kind == STMT_UPDATE)
    return update_privately(cpu, stmt);
  if (stmt->kind == STMT_ALLOCATE && stmt->scratch)
    return lower_allocation(lowering, stmt);
  if (stmt->kind == STMT_LOOP && !stmt_has_kind(stmt->body, STMT_LOOP)) {
    Stmt *after = settle_wrapping_sums(stmt->body);
    return block_is_empty(after) ? stmt : BLOCK(stmt, after);
  }
  return stmt_is_touch(stmt) ? add_log_argument(cpu, stmt) : stmt;
}

void version_lower(const Sweep *sweep, CpuVersion *version) {
  walk_stmt(version->share, &(Walker){.after_stmt = lower_statement, .context = &(Lowering){sweep, version}});
}

bool stmt_is_touch(const Stmt *stmt) {
  const Function *callee = stmt_callee(stmt);
  return callee && string_equal(callee->name, "prange_touch");
}

const Remark *site_remark(const Site *site, Remark remark) {
  const Plan *plan = site->plan;
  SourceLoop *loop = plan->loop;
  bool has_search = false;
  FOR_EACH_REF(step, plan->steps)
    has_search |= step->sweep && step->sweep->kind == SWEEP_SEARCH;
  if (site->sweep->kind != (has_search ? SWEEP_SEARCH : SWEEP_MAIN) || site->sweep->cpu->stand_in || plan->gpu ||
      loop->fused_into || (loop->first_plan && loop->first_plan != plan))
    return NULL;
  if (!remark.loc.file)
    remark.loc = loop->loc;
  return remark_add(&loop->remarks, remark);
}
