// codegen/cuda/signature.c: see signature.h.
#include "codegen/cuda/signature.h"
#include "ir/walk.h"

enum { TILINGS = 3, CONVOLUTION_TILINGS = 5, SLIDING_TILING = 5 }; // the variants of prange::Tiling
static const int team_sizes[] = {0, 1, 4, 8, 32, 128};             // 0 stands for any

Sweeps sweeps_with_kernels(const Plan *plan) {
  Sweeps sweeps = {0};
  if (!plan->gpu)
    return sweeps;
  FOR_EACH_REF(step, plan->gpu->steps)
    if (step->kind == STEP_SWEEP)
      PUSH(sweeps, step->sweep);
  if (plan->gpu->in_order)
    PUSH(sweeps, plan->gpu->in_order);
  return sweeps;
}

const char *device_entry_name(const Plan *plan) { return format("%s_gpu", plan->symbol); }

const char *sweep_name(const Plan *plan, const Sweep *sweep) {
  static const char *const kinds[] = {[SWEEP_SEARCH] = "search",
                                      [SWEEP_INSPECT] = "inspect",
                                      [SWEEP_PREFIX] = "prefix",
                                      [SWEEP_MAIN] = "main",
                                      [SWEEP_ONCE] = "in_order"};
  Sweeps sweeps = sweeps_with_kernels(plan);
  int namesakes = 0;
  for (int i = 0; sweeps.items[i] != sweep; i++)
    namesakes += sweeps.items[i]->kind == sweep->kind;
  return format("%s_%s%s", plan->symbol, kinds[sweep->kind], namesakes ? format("%d", namesakes + 1) : "");
}

const char *kernel_name(const Plan *plan, const Sweep *sweep, const Kernel *kernel) {
  return kernel->name ? format("%s_%s", sweep_name(plan, sweep), kernel->name) : sweep_name(plan, sweep);
}

const char *kernel_table(const Plan *plan, const Sweep *sweep, const Kernel *kernel) {
  return format("%s_kernels", kernel_name(plan, sweep, kernel));
}

int kernel_table_size(const Kernel *kernel) {
  if (kernel->contraction && !kernel->contraction->has_columns)
    return 1;
  if (kernel->contraction)
    return kernel->contraction->is_convolution ? CONVOLUTION_TILINGS : TILINGS;
  return kernel->has_fixed_teams ? COUNT_OF(team_sizes) : 1;
}

bool kernel_is_template(const Kernel *kernel) { return kernel->contraction || kernel->has_fixed_teams; }

int kernel_variant(const Kernel *kernel, int position) {
  if (!kernel->contraction)
    return team_sizes[position];
  return kernel->contraction->has_columns ? position : SLIDING_TILING;
}

static void add_merges(Stmt *code, const Sweep *sweep) {
  FOR_EACH(accumulation, sweep->accumulations) {
    FOR_EACH(var, accumulation->state)
      block_add(code, stmt_declare(var, NULL));
    FOR_EACH(var, accumulation->incoming)
      block_add(code, stmt_declare(var, NULL));
    block_add(code, BLOCK(accumulation->start, accumulation->merge));
  }
}

// The free variables of a block that stands for the whole kernel.
Vars kernel_values(const Sweep *sweep, const Kernel *kernel) {
  Stmt *code = stmt_block();
  add_merges(code, sweep);
  FOR_EACH(prefix, sweep->prefixes)
    add_merges(code, prefix);
  FOR_EACH(pad, kernel->pads)
    block_add(code, stmt_declare(pad->memory, NULL));
  if (kernel->layout == LAYOUT_SCAN)
    block_add(code, stmt_declare(sweep->index, sweep->trips));
  const Contraction *tiles = kernel->contraction;
  if (tiles)
    block_add(code,
              BLOCK(stmt_declare(tiles->row, kernel->extents.items[1]),
                    stmt_declare(tiles->column, kernel->extents.items[0]), stmt_declare(tiles->step, tiles->depth),
                    stmt_declare(tiles->batch, NULL), stmt_declare(tiles->left_value, NULL),
                    stmt_declare(tiles->right_value, NULL), stmt_declare(tiles->sum, tiles->term)));
  block_add(code, BLOCK(kernel->body, sweep->gpu->handover));

  Vars values = {0}, mentioned = stmt_free_variables(code);
  FOR_EACH(var, mentioned)
    if (!var->initializer)
      PUSH(values, var);
  return values;
}

bool has_seed(const Sweep *sweep) { return sweep->accumulations.count > 0; }

// Where every update stores the same value, plain stores will do.
ArrayAccumulations binned_arrays(const Sweep *sweep) {
  ArrayAccumulations binned = {0};
  FOR_EACH(array, sweep->arrays)
    if (array->fold.op != COMBINE_LAST)
      PUSH(binned, array);
  return binned;
}

const char *result_member(const Sweep *sweep, const Var *result) {
  return format("value%d", list_find((const void *)sweep->gpu->results.items, sweep->gpu->results.count, result));
}

void print_result_members(Printer *printer, const Sweep *sweep) {
  FOR_EACH(result, sweep->gpu->results)
    text_line(printer->out, "%s;", print_declarator(printer, result->type, result_member(sweep, result)));
}
