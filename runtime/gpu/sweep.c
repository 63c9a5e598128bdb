// runtime/gpu/sweep.c: runs one kernel, with everything that it needs before and after.
#include "runtime/gpu/run.h"
#include <stdio.h>
#include <string.h>

// ---- Runs that lead. Each has a place of its own for its result, and for what it passes on.

static int leader_count(const prange_gpu *gpu) { return gpu->leader ? 1 + leader_count(gpu->leader) : 0; }

static void *leaders_mailbox(const prange_gpu *gpu) {
  return (char *)gpu->context->mailbox + MAILBOX_BYTES + leader_count(gpu) * LARGEST_STATE_BYTES;
}

static prange_cell *cells_of(const prange_gpu *gpu) {
  return gpu->context->cells + (long)leader_count(gpu) * PRANGE_RELAY_CELLS;
}

// A profile times each loop by itself.
int prange_gpu_may_lead(void) { return !prange_get_settings()->profile; }

void prange_gpu_collect(prange_gpu *gpu) {
  prange_context_check(gpu->context, prange_dev_wait_for_milestone(leader_count(gpu)));
  memcpy(gpu->awaited.to, leaders_mailbox(gpu), (size_t)gpu->awaited.size);
  prange_context_trace_copy(gpu->site, "host", gpu->awaited.name, gpu->awaited.size);
}

static void await_result(prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  prange_context_check(gpu->context, prange_dev_set_milestone(leader_count(gpu)));
  gpu->awaited.to = sweep->result;
  gpu->awaited.size = sweep->result_size;
  gpu->awaited.name = sweep->result_name;
}

// ---- One kernel

static const char *allocate_states(prange_gpu *gpu, const prange_gpu_sweep *sweep, Shape *shape) {
  prange_launch *launch = &shape->launch;
  launch->result = sweep->flags & PRANGE_GPU_LEADS ? leaders_mailbox(gpu) : gpu->context->mailbox;
  launch->passed = sweep->flags & PRANGE_GPU_LEADS ? cells_of(gpu) : NULL;
  launch->received = gpu->leader ? cells_of(gpu->leader) : NULL;
  launch->first = sweep->first;
  launch->end = sweep->first + sweep->trips;
  launch->workspace = gpu->workspace;
  launch->signals = gpu->context->signals;
  if (!sweep->result || sweep->layout == PRANGE_GPU_SINGLE)
    return NULL;
  long bytes = shape->partial_count * sweep->result_size;
  launch->partials = gpu->context->partials;
  if (bytes <= PARTIALS_BYTES && !sweep->prefix)
    return NULL;
  const char *error = prange_run_allocate(gpu, &launch->partials, bytes);
  if (error || !sweep->prefix)
    return error;
  error = prange_run_allocate(gpu, &launch->shares, shape->share_count * sweep->result_size);
  *sweep->prefix = (prange_prefix){launch->partials, launch->shares};
  return error;
}

static const char *clear_workspace(prange_gpu *gpu, const prange_gpu_sweep *sweep, prange_launch *launch) {
  if (!sweep->cleared_bytes)
    return NULL;
  const char *error = prange_run_allocate(gpu, (void **)&launch->workspace, sweep->cleared_bytes);
  return error ? error : prange_dev_clear(launch->workspace, (size_t)sweep->cleared_bytes);
}

static const char *launch(const prange_gpu_sweep *sweep, Shape *shape) {
  void *arguments[sweep->argument_count + 1];
  arguments[0] = &shape->launch;
  for (int i = 0; i < sweep->argument_count; i++)
    arguments[i + 1] = sweep->arguments[i].value;
  return prange_dev_launch(shape->kernel, &shape->grid, arguments);
}

const char *prange_start_kernel(prange_gpu *gpu, prange_gpu_sweep *sweep, Rows *rows, Shape *shape) {
  const char *error;
  if ((error = prange_choose_shape(gpu, sweep, shape)) || (error = allocate_states(gpu, sweep, shape)) ||
      (error = clear_workspace(gpu, sweep, &shape->launch)) ||
      ((sweep->flags & PRANGE_GPU_TRANSLATES) && (error = prange_rows_send(gpu, rows, &shape->launch))))
    return error;
  return launch(sweep, shape);
}

static void profile(const prange_gpu *gpu, const Shape *shape, const char *launched) {
  KernelFacts facts = prange_dev_facts(shape->kernel);
  long threads = shape->grid.threads[0] * shape->grid.threads[1] * shape->grid.threads[2];
  int blocks = 0;
  prange_dev_occupancy(shape->kernel, threads, shape->grid.shared_bytes, &blocks);
  char memory[64] = "";
  if (facts.registers)
    snprintf(memory, sizeof memory, " registers=%d local=%ld", facts.registers, facts.local_bytes);
  prange_profile_detail(gpu->site, "%s%s shared=%ld occupancy=%ld%%", launched, memory,
                        facts.shared_bytes + shape->grid.shared_bytes,
                        100 * blocks * threads / gpu->context->limits.threads_per_multiprocessor);
}

static void trace(const prange_gpu *gpu, const Shape *shape) {
  const prange_settings *settings = prange_get_settings();
  if (!settings->trace && !settings->profile)
    return;
  const long *blocks = shape->grid.blocks, *threads = shape->grid.threads;
  char team[32] = "", stages[32] = "", text[192];
  if (shape->launch.team > 1)
    snprintf(team, sizeof team, " team=%d", shape->launch.team);
  if (shape->stages)
    snprintf(stages, sizeof stages, " stages=%d", shape->stages);
  snprintf(text, sizeof text, "on=%s grid=%ld,%ld,%ld block=%ld,%ld,%ld%s%s%s", prange_dev_name, blocks[0], blocks[1],
           blocks[2], threads[0], threads[1], threads[2], team, stages,
           gpu->is_in_order && !gpu->is_empty ? " why=guard" : "");
  prange_trace("run", gpu->site, "%s", text);
  if (settings->profile)
    profile(gpu, shape, text);
}

static void collect_result(prange_gpu *gpu, prange_gpu_sweep *sweep) {
  Context *context = gpu->context;
  if (sweep->result || (sweep->flags & PRANGE_GPU_MAY_ABORT))
    prange_context_wait(context);
  if (!sweep->result)
    return;
  memcpy(sweep->result, context->mailbox, (size_t)sweep->result_size);
  prange_context_trace_copy(gpu->site, "host", sweep->result_name, sweep->result_size);
  prange_memo_store(&context->memos, gpu, sweep);
}

static const char *run(prange_gpu *gpu, prange_gpu_sweep *sweep, Rows *rows, Starter *start) {
  bool translates = sweep->flags & PRANGE_GPU_TRANSLATES;
  const char *error = translates ? prange_rows_reserve(gpu, sweep, rows) : NULL;
  if (error || (error = prange_arrays_reserve(gpu, sweep)))
    return error;
  int stages = prange_pipeline_stages(gpu, sweep);
  if (stages == 1 && (error = prange_arrays_fill(gpu, sweep)))
    return error;
  if (prange_memo_recall(&gpu->context->memos, sweep))
    return NULL;

  Shape shape = {0};
  if ((error = stages > 1 ? prange_pipeline_run(gpu, sweep, stages, &shape) : start(gpu, sweep, rows, &shape)))
    return error;
  gpu->context->pending = gpu->site;
  if (sweep->flags & PRANGE_GPU_IS_TRACED)
    trace(gpu, &shape);
  if (!(sweep->flags & PRANGE_GPU_IS_PURE)) {
    gpu->has_effects = 1;
    prange_run_drop_views(gpu);
    prange_arrays_note_writes(gpu, sweep);
    prange_rows_receive(gpu, rows);
  }
  if (stages > 1)
    prange_pipeline_note_downloads(gpu, sweep);
  if (sweep->flags & PRANGE_GPU_LEADS)
    await_result(gpu, sweep);
  else
    collect_result(gpu, sweep);
  return NULL;
}

int prange_run_sweep(prange_gpu *gpu, prange_gpu_sweep *sweep, Starter *start) {
  static _Thread_local const prange_site *last_warned; // a time loop would repeat the message
  if (gpu->is_elsewhere)
    return 0;
  Rows rows = {0};
  const char *error = run(gpu, sweep, &rows, start);
  prange_rows_release(&rows);
  if (!error)
    return 1;
  prange_context_wait(gpu->context); // the fault may be an earlier kernel's
  if (gpu->leader && !gpu->has_effects)
    return 0;
  if (gpu->device_array || gpu->has_effects)
    prange_warn(gpu->site, "%s", error);
  else if (error != prange_unbounded && last_warned != gpu->site)
    prange_warn(gpu->site, "the loop runs on the CPU: %s", error);
  last_warned = gpu->site;
  return 0;
}

int prange_gpu_run(prange_gpu *gpu, prange_gpu_sweep *sweep) {
  return prange_run_sweep(gpu, sweep, prange_start_kernel);
}
