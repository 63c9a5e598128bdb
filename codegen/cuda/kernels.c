// codegen/cuda/kernels.c: out.cu. Whatever is the same for every kernel is in <prange/cuda.h>.
#include "codegen/cuda.h"
#include "codegen/cuda/dialect.h"
#include "codegen/cuda/signature.h"
#include <string.h>

typedef struct Emitter {
  Printer *printer;
  Text *out;
  KernelScope *scope;
  const Plan *plan;
  const Sweep *sweep;
  const Kernel *kernel;
  const Tunable *tunable; // if it is printed for run time to compile
  const char *seed;       // the names of the parameters
  Strings prefixes, bins, pads;
} Emitter;

static const char *state_type(const Plan *plan, const Sweep *sweep) {
  return format("%s_state", sweep_name(plan, sweep));
}

// ---- The head

static const char *value_parameter(Emitter *emitter, const Var *var, Strings *unpacking) {
  Printer *printer = emitter->printer;
  const char *name = print_name(printer, var);
  if (CONTAINS(emitter->kernel->aligned, var))
    PUSH(*unpacking, format("%s = prange::aligned(%s);", name, name));
  if (var->type->kind != TYPE_ARRAY)
    return print_declarator(printer, var->type,
                            CONTAINS(emitter->kernel->restricted, var) ? format("__restrict__ %s", name) : name);
  const char *box = print_fresh_name(printer, format("%s_box", var->name));
  PUSH(*unpacking, format("auto &%s = %s.value;", name, box));
  return format("prange::Box<%s> %s", print_type(printer, var->type), box);
}

static const char *own_parameter(Emitter *emitter, Strings *parameters, const char *type, const char *wish) {
  const char *name = print_fresh_name(emitter->printer, wish);
  PUSH(*parameters, format("const %s %s", type, name));
  return name;
}

static const char *launch_bounds(const Emitter *emitter) {
  const Contraction *tiles = emitter->kernel->contraction;
  if (emitter->plan->clauses.block.count)
    return "1024";
  if (!tiles) // half the threads leave the registers to overlap unrolled steps
    return kernel_is_arithmetic(emitter->kernel) ? "PRANGE_BLOCK, 4" : "PRANGE_BLOCK";
  const char *tiling = format("prange::Tiling<%s, prange_variant>", print_type(emitter->printer, tiles->sum->type));
  return format("(%s::threads), (%s::resident_blocks)", tiling, tiling);
}

static void open_kernel(Emitter *emitter) {
  const Sweep *sweep = emitter->sweep;
  Strings values = {0}, parameters = {0}, unpacking = {0};
  Vars vars = kernel_values(sweep, emitter->kernel);
  FOR_EACH(var, vars)
    PUSH(values, value_parameter(emitter, var, &unpacking));
  emitter->scope->launch = own_parameter(emitter, &parameters, "prange_launch", "launch");
  FOR_EACH(value, values)
    PUSH(parameters, value);
  if (has_seed(sweep))
    emitter->seed = own_parameter(emitter, &parameters, state_type(emitter->plan, sweep), "seed");
  for (int i = 0; i < sweep->prefixes.count; i++)
    PUSH(emitter->prefixes, own_parameter(emitter, &parameters, "prange_prefix", "prefix"));
  ArrayAccumulations binned = binned_arrays(sweep);
  FOR_EACH(array, binned)
    PUSH(emitter->bins, own_parameter(emitter, &parameters, "prange_bins", format("%s_placement", array->name)));
  FOR_EACH(pad, emitter->kernel->pads)
    PUSH(emitter->pads, own_parameter(emitter, &parameters, "prange_pad", format("%s_pad", pad->name)));

  if (kernel_is_template(emitter->kernel))
    text_line(emitter->out, "template <int prange_variant>");
  text_line(emitter->out, "__global__ void __launch_bounds__(%s)", launch_bounds(emitter));
  text_locate(emitter->out, emitter->plan->loop->loc);
  text_open(emitter->out, "%s(%s)", kernel_name(emitter->plan, sweep, emitter->kernel), string_join(parameters, ", "));
  FOR_EACH(line, unpacking)
    text_line(emitter->out, "%s", line);
  for (int i = 0; i < sweep->gpu->relayed.count; i++)
    if (CONTAINS(vars, sweep->gpu->relayed.items[i]))
      text_line(emitter->out, "prange::receive(%s, %d, %s);", emitter->scope->launch, i,
                print_name(emitter->printer, sweep->gpu->relayed.items[i]));
  if (emitter->tunable)
    tunable_print_constants(emitter->printer, emitter->tunable);
}

// ---- Memory

static void print_pads(Emitter *emitter) {
  for (int i = 0; i < emitter->pads.count; i++) {
    const Pad *pad = emitter->kernel->pads.items[i];
    text_line(emitter->out, "%s = prange::%s(%s, %ld);", print_variable(emitter->printer, pad->memory),
              pad->needs_shared ? "shared_scratch" : "scratch", emitter->pads.items[i], pad->lane_bytes);
  }
}

static void start_bins(Emitter *emitter) {
  Printer *printer = emitter->printer;
  ArrayAccumulations binned = binned_arrays(emitter->sweep);
  for (int i = 0; i < binned.count; i++) {
    const ArrayAccumulation *array = binned.items[i];
    const char *name = print_fresh_name(printer, format("%s_bins", array->name));
    bool is_sum = array->fold.op == COMBINE_ADD && array->element->kind != TYPE_BOOL;
    map_put(&emitter->scope->bins, array, name);
    text_line(emitter->out, "const auto %s = prange::bins<%s, %s>(%s, %s, %s, %s, %s);", name,
              is_sum ? "true" : "false", print_type(printer, array->element), emitter->scope->launch,
              emitter->bins.items[i], emitter->kernel->updates_collide ? "prange::Team(1)" : emitter->scope->team,
              print_expr(printer, fold_identity(array->fold, array->element)),
              cuda_fold_lambda(printer, array->fold, array->element));
  }
}

static void finish_bins(Emitter *emitter) {
  ArrayAccumulations binned = binned_arrays(emitter->sweep);
  FOR_EACH(array, binned)
    text_line(emitter->out, "%s.finish();", (const char *)map_get(&emitter->scope->bins, array));
}

// ---- States

// Gives the members of a state the names of its variables, or of their incoming twins.
static void name_members(Emitter *emitter, const Sweep *sweep, const char *state, bool is_incoming) {
  FOR_EACH(accumulation, sweep->accumulations)
    for (int i = 0; i < accumulation->state.count; i++) {
      const Var *var = (is_incoming ? accumulation->incoming : accumulation->state).items[i];
      text_line(emitter->out, "auto &%s = %s.%s;", print_name(emitter->printer, var), state,
                result_member(sweep, accumulation->state.items[i]));
    }
}

static const char *print_reduction(Emitter *emitter, const Sweep *sweep) {
  Printer *printer = emitter->printer;
  const char *name = print_fresh_name(printer, "reduction"), *type = state_type(emitter->plan, sweep);
  text_open(emitter->out, "const auto %s = prange::reduction<%s>(%s, [&](%s &prange_state)", name, type,
            emitter->scope->launch, type);
  name_members(emitter, sweep, "prange_state", false);
  FOR_EACH(accumulation, sweep->accumulations)
    print_statements(printer, accumulation->start);
  text_reopen(emitter->out, ", [&](%s &prange_state, %s prange_later)", type, type);
  name_members(emitter, sweep, "prange_state", false);
  name_members(emitter, sweep, "prange_later", true);
  FOR_EACH(accumulation, sweep->accumulations)
    print_statements(printer, accumulation->merge);
  text_close_with(emitter->out, ");");
  return name;
}

static const char *declare_state(Emitter *emitter, const Sweep *sweep, const char *value) {
  const char *name = print_fresh_name(emitter->printer, "state");
  text_line(emitter->out, "%s %s = %s;", state_type(emitter->plan, sweep), name, value);
  name_members(emitter, sweep, name, false);
  return name;
}

// `call` lacks its last arguments: the seed, and what to do with the result.
static void print_conclusion(Emitter *emitter, const char *call) {
  const Sweep *sweep = emitter->sweep;
  if (!sweep->gpu->handover) {
    text_line(emitter->out, "%s, %s);", call, emitter->seed);
    return;
  }
  text_open(emitter->out, "%s, %s, [&](%s prange_state)", call, emitter->seed, state_type(emitter->plan, sweep));
  name_members(emitter, sweep, "prange_state", false);
  print_statements(emitter->printer, sweep->gpu->handover);
  text_close_with(emitter->out, ");");
}

// ---- The layouts

static void print_grid(Emitter *emitter) {
  const Sweep *sweep = emitter->sweep;
  const char *reduction = has_seed(sweep) ? print_reduction(emitter, sweep) : NULL;
  const char *state = reduction ? declare_state(emitter, sweep, format("%s.identity", reduction)) : NULL;
  FOR_EACH(accumulation, sweep->accumulations)
    if (accumulation->fold.op == COMBINE_FIRST)
      emitter->scope->first_found = accumulation->state.items[0];
  print_statements(emitter->printer, emitter->kernel->body);
  if (reduction)
    print_conclusion(emitter, format("%s.finish(%s, %s", reduction, emitter->scope->team, state));
}

static void print_shares(Emitter *emitter) {
  const Sweep *sweep = emitter->sweep;
  const char *reduction = has_seed(sweep) ? print_reduction(emitter, sweep) : NULL;
  Strings earlier = {0};
  FOR_EACH(prefix, sweep->prefixes)
    PUSH(earlier, print_reduction(emitter, prefix));
  const char *share = emitter->scope->share = print_fresh_name(emitter->printer, "share");
  text_line(emitter->out, "prange::Share %s(%s, %s);", share, emitter->scope->launch,
            print_expr(emitter->printer, sweep->trips));
  text_open(emitter->out, "for (; %s.exists(); %s.advance())", share, share);
  const char *state = reduction ? declare_state(emitter, sweep, format("%s.identity", reduction)) : NULL;
  for (int i = 0; i < earlier.count; i++)
    declare_state(emitter, sweep->prefixes.items[i],
                  format("%s.before(%s, %s)", earlier.items[i], emitter->prefixes.items[i], share));
  print_statements(emitter->printer, emitter->kernel->body);
  if (reduction)
    text_line(emitter->out, "%s.record(%s.round, %s);", reduction, share, state);
  text_close(emitter->out);
  if (reduction)
    print_conclusion(emitter, format("%s.conclude(%s.rounds()", reduction, share));
}

static const char *loops_of(Printer *printer, Exprs trips) {
  Strings texts = {0};
  FOR_EACH(count, trips)
    PUSH(texts, print_expr(printer, count));
  return format("prange::loops(%s)", string_join(texts, ", "));
}

static const char *order_of(const Sweep *sweep) {
  const Accumulation *first = sweep->accumulations.items[0];
  if (sweep->gpu->results.count > 1 || first->is_ordered || first->fold.op >= COMBINE_LAST)
    return "IN_ORDER";
  const Type *type = first->state.items[0]->type;
  return first->fold.op == COMBINE_ADD && type->kind == TYPE_INT && type->size <= 8 ? "AS_INTEGER_SUM" : "IN_ANY_ORDER";
}

static void print_scan(Emitter *emitter) {
  const Sweep *sweep = emitter->sweep;
  const char *reduction = print_reduction(emitter, sweep);
  const char *parameters = format("[&](%s &prange_state, %s)", state_type(emitter->plan, sweep),
                                  print_variable(emitter->printer, sweep->index));
  text_open(emitter->out, "prange::scan<%d, prange::%s>(%s, %s, %s, %s", emitter->kernel->unroll, order_of(sweep),
            reduction, print_expr(emitter->printer, sweep->trips), emitter->seed, parameters);
  Stmts passes = emitter->kernel->body->statements;
  FOR_EACH(pass, passes) {
    if (pass != passes.items[0])
      text_reopen(emitter->out, ", %s", parameters);
    name_members(emitter, sweep, "prange_state", false);
    print_statements(emitter->printer, pass);
  }
  text_close_with(emitter->out, ");");
}

static void print_tiles(Emitter *emitter) {
  Printer *printer = emitter->printer;
  const Contraction *tiles = emitter->kernel->contraction;
  const char *row = print_variable(printer, tiles->row), *column = print_variable(printer, tiles->column),
             *step = print_variable(printer, tiles->step);
  text_line(emitter->out, "const %s = blockIdx.y;", print_variable(printer, tiles->batch));
  text_line(emitter->out, "prange::contract<%s, prange_variant, %s, %s>(%s, %s, %s,",
            print_type(printer, tiles->sum->type), tiles->left_along_depth ? "true" : "false",
            tiles->right_along_depth ? "true" : "false", loops_of(printer, tiles->rows),
            loops_of(printer, tiles->columns), loops_of(printer, tiles->steps));
  text_open(emitter->out, "[&](%s, %s)", row, step);
  print_statements(printer, tiles->left);
  text_reopen(emitter->out, ", [&](%s, %s)", column, step);
  print_statements(printer, tiles->right);
  text_reopen(emitter->out, ", [&](%s, %s)", print_variable(printer, tiles->left_value),
              print_variable(printer, tiles->right_value));
  text_line(emitter->out, "return %s;", print_expr(printer, tiles->term));
  text_reopen(emitter->out, ", [&](%s, %s, %s)", row, column, print_variable(printer, tiles->sum));
  print_statements(printer, tiles->finish);
  text_close_with(emitter->out, ");");
}

static void print_single(Emitter *emitter) {
  const Sweep *sweep = emitter->sweep;
  print_stmt(emitter->printer, emitter->kernel->body);
  FOR_EACH(result, sweep->gpu->results) {
    const char *name = print_name(emitter->printer, result);
    text_line(emitter->out, "::memcpy(&((%s *)%s.result)->%s, &%s, sizeof %s);", state_type(emitter->plan, sweep),
              emitter->scope->launch, result_member(sweep, result), name, name);
  }
}

static void print_kernel(Emitter *emitter) {
  const Kernel *kernel = emitter->kernel;
  KernelScope *scope = emitter->scope;
  *scope = (KernelScope){.unit = scope->unit, .kernel = kernel};
  print_reset_names(emitter->printer);
  text_blank(emitter->out);
  open_kernel(emitter);
  if (kernel->layout == LAYOUT_GRID || emitter->bins.count) {
    scope->team = print_fresh_name(emitter->printer, "team");
    text_line(emitter->out, "const prange::Team %s(%s%s);", scope->team,
              kernel->has_fixed_teams ? "prange_variant ? prange_variant : " : "",
              kernel->team_trips ? format("%s.team", scope->launch) : "1");
  }
  if (kernel->translates)
    text_line(emitter->out, "prange::share_mappings(%s);", scope->launch);
  print_pads(emitter);
  start_bins(emitter);
  switch (kernel->layout) {
  case LAYOUT_GRID: print_grid(emitter); break;
  case LAYOUT_SHARES: print_shares(emitter); break;
  case LAYOUT_TILES: print_tiles(emitter); break;
  case LAYOUT_SCAN: print_scan(emitter); break;
  case LAYOUT_SINGLE: print_single(emitter); break;
  }
  finish_bins(emitter);
  text_close(emitter->out);
  scope->kernel = NULL;
}

static void print_table(Emitter *emitter, Text *out) {
  const Kernel *kernel = emitter->kernel;
  const char *name = kernel_name(emitter->plan, emitter->sweep, kernel);
  text_open(out, "PRANGE_EXPORT %s[] =", kernel_table(emitter->plan, emitter->sweep, kernel));
  for (int i = 0; i < kernel_table_size(kernel); i++) {
    int variant = kernel_variant(kernel, i);
    if (kernel->contraction)
      text_line(out, "{PRANGE_KERNEL(%s<%d>), prange::Tiling<%s, %d>::described},", name, variant,
                print_type(emitter->printer, kernel->contraction->sum->type), variant);
    else if (kernel->has_fixed_teams)
      text_line(out, "{PRANGE_KERNEL(%s<%d>), {}, %d},", name, variant, variant);
    else
      text_line(out, "{PRANGE_KERNEL(%s)},", name);
  }
  text_close_with(out, ";");
}

static void print_state_type(Printer *printer, const Plan *plan, const Sweep *sweep) {
  if (!sweep->gpu->results.count)
    return;
  text_blank(printer->out);
  text_open(printer->out, "struct %s", state_type(plan, sweep));
  print_result_members(printer, sweep);
  text_close_with(printer->out, ";");
}

Printer *cuda_print_specialised(Text *out, const Unit *unit, const Plan *plan, const Kernel *kernel,
                                const Tunable *tunable) {
  Printer *printer = printer_new(out, &cuda_dialect, MAKE(KernelScope, .unit = unit));
  FOR_EACH(prefix, plan->main->prefixes)
    print_state_type(printer, plan, prefix);
  print_state_type(printer, plan, plan->main);
  print_kernel(&(Emitter){printer, out, printer->context, plan, plan->main, kernel, .tunable = tunable});
  return printer;
}

static void print_sweep(Printer *printer, const Plan *plan, const Sweep *sweep, Text *tables) {
  print_state_type(printer, plan, sweep);
  FOR_EACH(first, sweep->gpu->kernels)
    for (const Kernel *kernel = first; kernel; kernel = kernel->next) {
      Emitter emitter = {.printer = printer,
                         .out = printer->out,
                         .scope = printer->context,
                         .plan = plan,
                         .sweep = sweep,
                         .kernel = kernel};
      print_kernel(&emitter);
      print_table(&emitter, tables);
    }
}

const char *cuda_print_kernels(const Unit *unit) {
  Text kernels = {0}, tables = {0}, out = {0};
  Printer *printer = printer_new(&kernels, &cuda_dialect, MAKE(KernelScope, .unit = unit));
  Plans plans = unit_plans(unit);
  FOR_EACH(plan, plans) {
    Sweeps sweeps = sweeps_with_kernels(plan);
    FOR_EACH(sweep, sweeps)
      print_sweep(printer, plan, sweep, &tables);
  }

  text_line(&out, "// The kernels of %s, generated by prange.",
            quote_c_string(unit->file->name, strlen(unit->file->name)));
  if (!tables.length)
    return text_string(&out);
  text_line(&out, "#include <prange/cuda.h>");
  text_blank(&out);
  text_line(&out, "namespace {");
  print_prerequisites(printer, &out);
  text_add(&out, "%s\n} // namespace\n\n%s", text_string(&kernels), text_string(&tables));
  return text_string(&out);
}
