// codegen/tune/kernels.c: see kernels.h.
#include "codegen/tune/kernels.h"
#include "codegen/cuda.h"
#include "codegen/cuda/signature.h"

// In a relay, the host neither knows a kernel's values nor waits for its end.
bool kernel_is_tuned(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  return unit->settings.tune && sweep == plan->main && !plan->gpu->relay && !plan->gpu->may_follow;
}

// A pointer's value is its alignment, with which the compiler can widen loads and stores.
static Tunable *tunable_of(const Plan *plan, const Sweep *sweep, const Kernel *kernel) {
  return tunable_new(kernel_name(plan, sweep, kernel), kernel_values(sweep, kernel), kernel->rebased);
}

// A convolution's image is the factor that more loops move.
static const char *image_fields(Printer *printer, const Contraction *tiles) {
  if (!tiles || !tiles->is_convolution)
    return "";
  bool is_left = tiles->rows.count >= tiles->columns.count;
  Exprs pixels = is_left ? tiles->rows : tiles->columns;
  return format(", .image_axis = %d, .image_height = %s", is_left,
                print_expr(printer, pixels.items[pixels.count > 1 ? pixels.count - 2 : 0]));
}

const char *tune_kernel_fields(Printer *printer, const Plan *plan, const Sweep *sweep, const Kernel *kernel) {
  const Tunable *tunable = tunable_of(plan, sweep, kernel);
  Text kinds = {0};
  FOR_EACH(value, kernel_values(sweep, kernel))
    text_add(&kinds, "%c", !CONTAINS(tunable->values, value) ? '-' : value->type->kind == TYPE_POINTER ? 'p' : 'i');
  return format(".tunable = &%s, .value_kinds = \"%s\"%s", tunable->name, text_string(&kinds),
                image_fields(printer, kernel->contraction));
}

static Reach print_source(Text *out, const Unit *unit, const Plan *plan, const Kernel *kernel, const Tunable *tunable) {
  Text text = {0};
  Printer *printer = cuda_print_specialised(&text, unit, plan, kernel, tunable);
  text_line(out, "#include <prange/cuda.h>");
  text_line(out, "#include <prange/cuda/tuned.h>");
  text_line(out, "namespace prange_tuned {");
  print_prerequisites(printer, out);
  text_add(out, "%s", text_string(&text));
  text_line(out, "} // namespace prange_tuned");
  const char *name = format("prange_tuned::%s", kernel_name(plan, plan->main, kernel));
  text_line(out, "#define PRANGE_CHOSEN %s%s", name, kernel_is_template(kernel) ? "<PRANGE_VARIANT>" : "");
  if (kernel->contraction)
    text_line(out, "PRANGE_OFFER(prange::Tiling<%s, PRANGE_VARIANT>::described)",
              print_type(printer, kernel->contraction->sum->type));
  else
    text_line(out, "PRANGE_OFFER({})");
  return tunable_reach(printer, plan->main->body);
}

// The grid decides the order of every floating accumulation.
static Strings freedoms_of(const Unit *unit, const Plan *plan, const Kernel *kernel, Reach reach) {
  const Sweep *sweep = plan->main;
  bool may_round_otherwise = unit->settings.fp == FP_FAST || !reach.has_floats;
  bool accumulates = sweep->accumulations.count || sweep->arrays.count || kernel->team_trips;
  Strings freedoms = {0};
  if (may_round_otherwise) {
    PUSH(freedoms, "CODE");
    PUSH(freedoms, "VERSION");
  }
  if ((may_round_otherwise || !accumulates) && !plan->clauses.block.count)
    PUSH(freedoms, "THREADS");
  return freedoms;
}

void tune_kernels(Text *out, const Unit *unit, const Plan *plan) {
  if (!CONTAINS(sweeps_with_kernels(plan), plan->main) || !kernel_is_tuned(unit, plan, plan->main))
    return;
  FOR_EACH(first, plan->main->gpu->kernels)
    for (const Kernel *kernel = first; kernel; kernel = kernel->next) {
      const Tunable *tunable = tunable_of(plan, plan->main, kernel);
      Text source = {0};
      Reach reach = print_source(&source, unit, plan, kernel, tunable);
      tunable_print(out, tunable, unit, plan, freedoms_of(unit, plan, kernel, reach), &source);
    }
}
