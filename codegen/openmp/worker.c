// codegen/openmp/worker.c: the function that a worker runs, in each version. All versions have the same parameters.
#include "codegen/openmp/job.h"
#include "codegen/openmp/vector.h"
#include "ir/walk.h"

const char *job_function(const Job *job, const CpuVersion *version) {
  return version->name ? format("%s_%s", job->name, version->name) : job->name;
}

static bool is_workers_own(const Job *job, const Var *var) {
  const CpuSweep *cpu = job->cpu;
  if (var == cpu->begin || var == cpu->end || var == cpu->buffers || var == cpu->log || var == cpu->team)
    return true;
  FOR_EACH_REF(copy, cpu->copies)
    if (var == copy->shift || var == copy->window || var == copy->low || var == copy->bytes || var == copy->first ||
        var == copy->end)
      return true;
  FOR_EACH(prefix, job->prefixes)
    if (CONTAINS(prefix->states, var))
      return true;
  return CONTAINS(job->states, var);
}

Vars job_inputs(const Job *job) {
  Stmt *code = stmt_block();
  FOR_EACH(version, job->cpu->versions)
    block_add(code, version->share);
  if (job->cpu->atomic)
    block_add(code, job->cpu->atomic->share);
  FOR_EACH(accumulation, job->sweep->accumulations)
    block_add(code, accumulation->start);

  Vars inputs = {0}, mentioned = stmt_free_variables(code);
  FOR_EACH(var, mentioned)
    if (!var->initializer && !is_workers_own(job, var))
      PUSH(inputs, var);
  return inputs;
}

// The names in one worker function.
typedef struct Worker {
  Printer *printer;
  const Job *job;
  const char *team, *worker, *share, *states;
  Strings prefix_states, copies;
} Worker;

static const char *input_parameter(Printer *printer, const Var *var) {
  const Type *type = var->type->kind == TYPE_ARRAY ? type_pointer(var->type->element) : var->type;
  return print_declarator(printer, type, print_name(printer, var));
}

static Strings name_parameters(Worker *names) {
  Printer *printer = names->printer;
  const Job *job = names->job;
  Strings inputs = {0}, parameters = {0};
  FOR_EACH(input, job->inputs)
    PUSH(inputs, input_parameter(printer, input));

  names->team = print_name(printer, job->cpu->team);
  names->worker = print_fresh_name(printer, "worker");
  PUSH(parameters, format("prange_team *%s, long %s", names->team, names->worker));
  if (job->states.count) {
    names->states = print_fresh_name(printer, "states");
    PUSH(parameters, format("struct %s_state *%s", job->name, names->states));
  }
  FOR_EACH(prefix, job->prefixes) {
    PUSH(names->prefix_states, print_fresh_name(printer, "prefixes"));
    PUSH(parameters, format("const struct %s_state *%s", prefix->name, LAST(names->prefix_states)));
  }
  for (int k = 0; k < job->cpu->copies.count; k++) {
    PUSH(names->copies, print_fresh_name(printer, "copies"));
    PUSH(parameters, format("const %s *%s", copies_type(job), LAST(names->copies)));
  }
  FOR_EACH(input, inputs)
    PUSH(parameters, input);
  return parameters;
}

static void print_start(const Worker *names) {
  FOR_EACH(state, names->job->states)
    text_line(names->printer->out, "%s;", print_variable(names->printer, state));
  FOR_EACH(accumulation, names->job->sweep->accumulations)
    print_statements(names->printer, accumulation->start);
}

static void print_prefix_states(const Worker *names) {
  for (int k = 0; k < names->job->prefixes.count; k++) {
    const Job *prefix = names->job->prefixes.items[k];
    FOR_EACH(state, prefix->states)
      text_line(names->printer->out, "%s;", print_variable(names->printer, state));
    job_print_load(names->printer, prefix->states,
                   format("%s[%s.number]", names->prefix_states.items[k], names->share));
  }
}

static void print_share(const Worker *names, const CpuVersion *version) {
  Printer *printer = names->printer;
  const Job *job = names->job;
  const CpuSweep *cpu = job->cpu;
  text_line(printer->out, "long %s = %s.begin, %s = %s.end;", print_name(printer, cpu->begin), names->share,
            print_name(printer, cpu->end), names->share);
  if (job->sweep->records_touches)
    text_line(printer->out, "void *%s = prange_touches_log(&%s->touches, %s.number);", print_name(printer, cpu->log),
              names->team, names->share);
  print_prefix_states(names);
  if (!cpu->first)
    print_start(names);
  print_statements(printer, version->share);
  if (cpu->first)
    text_line(printer->out, "prange_report_first(%s, &%s, %s);", names->team, names->share,
              print_name(printer, cpu->first));
  else
    job_print_store(printer, job, format("%s[%s.number]", names->states, names->share));
}

// A search has too many shares to keep a state for each, so it keeps one for each worker.
static void print_version(Printer *printer, const Job *job, const CpuVersion *version) {
  Text *out = printer->out;
  const CpuSweep *cpu = job->cpu;
  Worker names = {.printer = printer, .job = job};
  print_reset_names(printer);
  text_open(out, "%sstatic void %s(%s)", vector_attributes(version->isa), job_function(job, version),
            string_join(name_parameters(&names), ", "));
  if (version->isa >= ISA_AVX2)
    text_line(out, "PRANGE_MAY_FUSE");
  if (version->buffers.count)
    text_line(out, "void *%s = prange_worker_buffers(%s, %s);", print_name(printer, cpu->buffers), names.team,
              names.worker);
  if (version != cpu->atomic)
    copies_print_clearing(printer, job, names.copies, names.worker);
  if (cpu->first)
    print_start(&names);
  names.share = print_fresh_name(printer, "share");
  text_open(out, "for (prange_share %s = prange_before_shares(%s, %s); prange_take_share(%s, &%s);)", names.share,
            names.team, names.worker, names.team, names.share);
  print_share(&names, version);
  text_close(out);
  if (cpu->first)
    job_print_store(printer, job, format("%s[%s]", names.states, names.worker));
  text_close(out);
  text_blank(out);
}

void job_print_functions(Printer *printer, const Job *job) {
  job_print_state_type(printer, job);
  copies_print_functions(printer, job);
  const CpuSweep *cpu = job->cpu;
  print_version(printer, job, LAST(cpu->versions));
  if (cpu->atomic)
    print_version(printer, job, cpu->atomic);
  if (cpu->versions.count == 1)
    return;
  const Dialect *plain = printer->dialect;
  printer->dialect = &vector_dialect;
  text_line(printer->out, "#ifdef PRANGE_HAS_VECTORS");
  for (int k = 0; k < cpu->versions.count - 1; k++)
    print_version(printer, job, cpu->versions.items[k]);
  text_line(printer->out, "#endif");
  printer->dialect = plain;
}

static Strings argument_names(const Worker *names) {
  Strings all = {0};
  if (names->states)
    PUSH(all, names->states);
  FOR_EACH(name, names->prefix_states)
    PUSH(all, name);
  FOR_EACH(name, names->copies)
    PUSH(all, name);
  FOR_EACH(input, names->job->inputs)
    PUSH(all, print_name(names->printer, input));
  return all;
}

void job_print_task(Printer *printer, const Job *job) {
  Text *out = printer->out;
  Worker names = {.printer = printer, .job = job};
  print_reset_names(printer);
  Strings parameters = name_parameters(&names), arguments = {0};
  const char *version = print_fresh_name(printer, "version");
  text_open(out, "struct %s_call", job->name);
  text_line(out, "__typeof__(%s) *%s;", job->name, version);
  for (int k = 1; k < parameters.count; k++)
    text_line(out, "%s;", parameters.items[k]);
  text_close_with(out, ";");
  text_blank(out);
  PUSH(arguments, "team, worker");
  FOR_EACH(name, argument_names(&names))
    PUSH(arguments, format("call->%s", name));
  text_open(out, "static void %s_task(prange_team *team, long worker, const void *saved)", job->name);
  text_line(out, "const struct %s_call *call = saved;", job->name);
  text_line(out, "call->%s(%s);", version, string_join(arguments, ", "));
  text_close(out);
  text_blank(out);
}
