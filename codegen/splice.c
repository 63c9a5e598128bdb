// codegen/splice.c: the user's side of a call; entry.c prints the other.
// Results come back in temporaries, so the user's variables stay in registers for the loop as written. A fused plan
// leaves those of its later loops in temporaries of the whole function, with a flag for each loop that it has done.
#include "codegen/splice.h"
#include "codegen/capture.h"
#include "codegen/entry.h"
#include "ir/cpu.h"
#include "ir/gpu.h"
#include "ir/library.h"
#include "ir/text.h"
#include <inttypes.h>
#include <string.h>

// What is tried before a loop, if that takes several statements.
typedef struct Macro {
  const Anchor *anchor;
  const char *name, *definition;
} Macro;

typedef struct Splicer {
  Rewriter *rewriter;
  Plans plans;
  Strings declarations; // for the top of the file
  LIST(Macro) macros;
  bool may_read_unset;
} Splicer;

static void declare(Splicer *splicer, const char *line) {
  if (!strings_contain(splicer->declarations, line))
    PUSH(splicer->declarations, line);
}

// ---- Naming the user's objects

// By way of an integer, which drops qualifiers and takes function pointers without a warning.
static const char *as_void_pointer(Splicer *splicer, const char *pointer) {
  declare(splicer, "#define PRANGE_POINTER(p) ((void *)(unsigned long)(p))");
  return format("PRANGE_POINTER(%s)", pointer);
}

static const char *spelling(const Var *var) { return var->spelling ? var->spelling : var->name; }

// Declares a name of our own for a symbol of another file.
static const char *symbol_alias(Splicer *splicer, const char *symbol, const char *type, const char *suffix) {
  const char *label = format("%s __asm__(%s);", suffix, quote_c_string(symbol, strlen(symbol)));
  const char *name = format("prange_symbol_%d", splicer->declarations.count);
  declare(splicer, format("__extension__ extern %s %s%s", type, name, label));
  return name;
}

static const char *address_of_variable(Splicer *splicer, const SourceLoop *site, const Var *var) {
  if (var->storage == STORAGE_LOCAL)
    return as_void_pointer(splicer, format("&%s", spelling(var)));
  if (var->is_foreign)
    return symbol_alias(splicer, var->link_name, var->is_thread_local ? "__thread char" : "char", "[]");
  return rewrite_address_of_variable(splicer->rewriter, site, var);
}

static const char *address_of_function(Splicer *splicer, const SourceLoop *site, const Function *function) {
  return as_void_pointer(splicer, function->is_foreign
                                      ? symbol_alias(splicer, function->link_name, "void", "(void)")
                                      : rewrite_address_of_function(splicer->rewriter, site, function));
}

// ---- Temporaries

static bool is_delivered_later(const Plan *plan, const Capture *capture) {
  return capture->kind == CAPTURE_RESULT && capture->delivered_at && capture->delivered_at != plan->loop;
}

// Globals and arrays are in memory anyway, so the entry function copies them itself.
static bool has_temporary(const Plan *plan, const Capture *capture) {
  bool is_in_memory = !capture_is_local(capture) || capture->var->type->kind == TYPE_ARRAY;
  return capture_passing(capture) == PASS_BYTES && (!is_in_memory || is_delivered_later(plan, capture));
}

static const char *temporary_name(const Plan *plan, const Capture *capture) {
  if (!capture->outer)
    return "prange_result";
  int namesakes = 0;
  for (const Capture *other = plan->captures.items; other < capture; other++)
    namesakes += other->outer && string_equal(other->outer->name, capture->outer->name);
  const char *kind = is_delivered_later(plan, capture) ? format("fused%d", plan->loop->id) : "new";
  return format("prange_%s%s_%s", kind, namesakes ? format("v%d", namesakes) : "", capture->outer->name);
}

static const char *temporary_declaration(const Plan *plan, const Capture *capture) {
  const Type *type = capture->var->type;
  const char *name = temporary_name(plan, capture);
  if (type->kind == TYPE_POINTER)
    return format("void *%s", name);
  if (type_is_scalar(type))
    return format("%s %s", builtin_type_name(type), name);
  if (!capture->outer)
    return format("%s %s", plan->loop->function->result_spelling, name);
  return format("unsigned char %s[%" PRId64 "]", name, type->size);
}

static bool is_assignable(const Capture *capture) {
  return capture_is_local(capture) && type_is_scalar(capture->var->type);
}

static void print_load(Splicer *splicer, Text *out, const Plan *plan, const Capture *capture) {
  const char *name = temporary_name(plan, capture);
  const Var *var = capture->outer;
  // Clang warns of an unset variable where no pragma of ours reaches, unless its address is taken.
  const char *value = format("%s%s", var->starts_unset && !var->is_register ? "*&" : "", spelling(var));
  if (is_assignable(capture))
    text_line(out, "%s = %s;", name,
              capture->var->type->kind == TYPE_POINTER ? as_void_pointer(splicer, value) : value);
  else
    text_line(out, "__builtin_memcpy(&%s, %s, sizeof %s);", name,
              address_of_variable(splicer, plan->loop, capture->outer), name);
}

static void print_loads(Splicer *splicer, Text *out, const Plan *plan) {
  FOR_EACH_REF(capture, plan->captures) {
    if (has_temporary(plan, capture) && capture->outer && capture_is_input(capture)) {
      print_load(splicer, out, plan, capture);
      splicer->may_read_unset |= capture->outer->starts_unset;
    }
  }
}

// Gives the user's variables the results that are due at `site`.
static void print_stores(Splicer *splicer, Text *out, const Plan *plan, const SourceLoop *site) {
  FOR_EACH_REF(capture, plan->captures) {
    const SourceLoop *due = is_delivered_later(plan, capture) ? capture->delivered_at : plan->loop;
    if (capture->kind != CAPTURE_RESULT || !capture->outer || !has_temporary(plan, capture) || due != site)
      continue;
    const char *name = temporary_name(plan, capture);
    if (is_assignable(capture))
      text_line(out, "%s = %s;", spelling(capture->outer), name);
    else
      text_line(out, "__builtin_memcpy(%s, &%s, sizeof %s);", address_of_variable(splicer, site, capture->outer), name,
                name);
  }
}

// ---- One plan

static const char *argument(Splicer *splicer, const Plan *plan, const Capture *capture) {
  if (capture->kind == CAPTURE_FUNCTION)
    return address_of_function(splicer, plan->loop, capture->function);
  if (has_temporary(plan, capture))
    return format("&%s", temporary_name(plan, capture));
  Passing passing = capture_passing(capture);
  if (capture->kind == CAPTURE_ADDRESS || passing == PASS_BYTES)
    return address_of_variable(splicer, plan->loop, capture->outer);
  return passing == PASS_POINTER ? as_void_pointer(splicer, spelling(capture->outer)) : spelling(capture->outer);
}

static const char *call_entry(Splicer *splicer, const Plan *plan) {
  Strings types = {0};
  Strings arguments = {0};
  FOR_EACH_REF(capture, plan->captures) {
    PUSH(types, capture_parameter_type(capture));
    PUSH(arguments, argument(splicer, plan, capture));
  }
  declare(splicer, format("__extension__ __attribute__((__visibility__(\"hidden\"))) int %s(%s);", plan->symbol,
                          types.count ? string_join(types, ", ") : "void"));
  return format("%s(%s)", plan->symbol, string_join(arguments, ", "));
}

static const char *done_flag(const Plan *plan, const SourceLoop *later) {
  return format("prange_fused%d_%d", plan->loop->id, later->id);
}

static void print_departures(Text *out, const Plan *plan) {
  const char *return_statement = "return";
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_RESULT && !capture->outer)
      return_statement = format("return %s", temporary_name(plan, capture));
  for (int i = 0; i < plan->departures.count; i++) {
    const char *label = plan->departures.items[i].label;
    text_open(out, "if (prange_ran == %d)", 2 + i);
    text_line(out, "%s;", label ? format("goto %s", label) : return_statement);
    text_close(out);
  }
}

static bool is_plain_call(const Plan *plan) {
  FOR_EACH_REF(capture, plan->captures)
    if (has_temporary(plan, capture))
      return false;
  return !plan->fused.count && !plan->departures.count;
}

static void print_attempt(Splicer *splicer, Text *out, const Plan *plan) {
  FOR_EACH_REF(capture, plan->captures)
    if (has_temporary(plan, capture) && !is_delivered_later(plan, capture))
      text_line(out, "%s;", temporary_declaration(plan, capture));
  print_loads(splicer, out, plan);
  text_line(out, "prange_ran = %s;", call_entry(splicer, plan));

  Text on_success = {.depth = out->depth + 1};
  print_stores(splicer, &on_success, plan, plan->loop);
  FOR_EACH(later, plan->fused) {
    int earlier = plans_before(plan, later);
    text_line(&on_success, "%s = %s;", done_flag(plan, later), earlier ? format("prange_ran > %d", earlier) : "1");
  }
  if (on_success.length) {
    text_open(out, "if (prange_ran)");
    text_append(out, on_success.bytes, on_success.length);
    text_close(out);
  }
  print_departures(out, plan);
}

// ---- Fused plans

static void declare_deliveries(Splicer *splicer, const Plan *plan) {
  Text out = {0};
  FOR_EACH(later, plan->fused)
    text_add(&out, " int %s = 0;", done_flag(plan, later));
  FOR_EACH_REF(capture, plan->captures)
    if (is_delivered_later(plan, capture))
      text_add(&out, " __extension__ %s = {0};", temporary_declaration(plan, capture));
  rewrite_insert(splicer->rewriter, plan->loop->function->entry, text_string(&out));
}

static void print_delivery(Splicer *splicer, Text *out, const Plan *plan, const SourceLoop *later) {
  text_open(out, "if (%s)", done_flag(plan, later));
  text_line(out, "%s = 0;", done_flag(plan, later));
  print_stores(splicer, out, plan, later);
  text_line(out, "prange_ran = 1;");
  text_close(out);
}

// The user's call becomes one of a macro, which only notes its arguments. Returns the call that makes up for it.
static const char *postpone(Splicer *splicer, const Plan *plan, const Postponed *block) {
  const char *prefix = format("prange_later%d_%d_", plan->loop->id, (int)(block - plan->postponed.items));
  const char *function = stmt_callee(block->allocation)->name;
  Strings parameters = {0}, notes = {0}, sizes = {0};
  for (int i = 0; i < block->allocation->arguments.count; i++) {
    PUSH(parameters, format("size%d", i));
    PUSH(sizes, format("%s%d", prefix, i));
    PUSH(notes, format("%s = (%s)", LAST(sizes), LAST(parameters)));
  }
  rewrite_insert(splicer->rewriter, plan->loop->function->entry,
                 format(" __SIZE_TYPE__ %s = 0;", string_join(sizes, " = 0, ")));
  declare(splicer, format("#define %s%s(%s) (%s, (void *)0)", prefix, function, string_join(parameters, ", "),
                          string_join(notes, ", ")));
  rewrite_insert(splicer->rewriter, block->allocation->callee_anchor, prefix);
  return format("%s(%s)", library_builtin_name(stmt_callee(block->allocation)), string_join(sizes, ", "));
}

static void print_postponed_allocations(Splicer *splicer, Text *out, const Plan *plan) {
  FOR_EACH_REF(block, plan->postponed) {
    text_open(out, "if (!prange_ran && !%s)", spelling(block->pointer));
    text_line(out, "%s = %s;", spelling(block->pointer), postpone(splicer, plan, block));
    text_close(out);
  }
}

// ---- One loop

static void print_attempt_unless_done(Splicer *splicer, Text *out, const Plan *plan) {
  if (!plan)
    return;
  text_open(out, "if (!prange_ran)");
  print_attempt(splicer, out, plan);
  text_close(out);
}

// An expression that is not 0 if the loop's work has been done; NULL if no plan could do it.
static const char *try_plans(Splicer *splicer, const SourceLoop *loop) {
  Plans earlier = {0};
  FOR_EACH(plan, splicer->plans)
    if (CONTAINS(plan->fused, loop))
      PUSH(earlier, plan);
  bool is_alone = !earlier.count && !loop->first_plan;
  const Plan *own = plan_as_called(loop->plan);
  if (is_alone && !own)
    return NULL;
  if (is_alone && is_plain_call(own))
    return call_entry(splicer, own);

  Text out = {.depth = 1};
  text_line(&out, "int prange_ran = 0;");
  if (is_alone) {
    print_attempt(splicer, &out, own);
  } else {
    FOR_EACH(plan, earlier)
      print_delivery(splicer, &out, plan, loop);
    print_attempt_unless_done(splicer, &out, plan_as_called(loop->first_plan));
    if (loop->first_plan)
      print_postponed_allocations(splicer, &out, loop->first_plan);
    print_attempt_unless_done(splicer, &out, own);
  }
  text_line(&out, "prange_ran;");
  PUSH(splicer->macros, (Macro){loop->anchor, format("PRANGE_TRY_LOOP_%d", loop->id),
                                format("__extension__({\n%s})", text_string(&out))});
  return LAST(splicer->macros).name;
}

static void splice_loop(Splicer *splicer, const SourceLoop *loop) {
  FOR_EACH(plan, splicer->plans)
    if (plan->loop == loop && plan->fused.count)
      declare_deliveries(splicer, plan);
  const char *has_run = try_plans(splicer, loop);
  if (!has_run)
    return;
  if (loop->plan && loop->plan->time_loop)
    has_run = format("%s || prange_run_queue()", has_run);
  // As the unbraced body of the user's `if`, an `else` of ours would draw a warning.
  bool may_use_else = anchor_is_in_block(loop->anchor);
  rewrite_insert(splicer->rewriter, loop->anchor,
                 may_use_else ? format("if (%s) {} else ", has_run) : format("switch (%s) case 0: ", has_run));
}

// The user's loop becomes the body of one that runs once, and leaves no sweep waiting.
static void splice_time_loops(Splicer *splicer) {
  Stmts done = {0};
  FOR_EACH(plan, splicer->plans) {
    if (!plan->time_loop || CONTAINS(done, plan->time_loop))
      continue;
    PUSH(done, (Stmt *)plan->time_loop);
    declare(splicer, "__attribute__((__visibility__(\"hidden\"))) int prange_open_queue(void), "
                     "prange_queue_is_open(void), prange_run_queue(void), prange_close_queue(void);");
    rewrite_insert(splicer->rewriter, plan->time_loop->anchor,
                   "for (prange_open_queue(); prange_queue_is_open(); prange_close_queue()) ");
  }
}

// A serial loop becomes the body of one that runs once.
static void splice_team_scopes(Splicer *splicer, const Function *function) {
  if (!function->team_scopes.count)
    return;
  declare(splicer, "__attribute__((__visibility__(\"hidden\"))) int prange_hold_team(void);");
  declare(splicer, "__attribute__((__visibility__(\"hidden\"))) void prange_release_team(void *);");
  if (function->team_scopes.items[0] == function->body) {
    rewrite_insert(
        splicer->rewriter, function->entry,
        " __attribute__((__cleanup__(prange_release_team), __unused__)) int prange_held = prange_hold_team();");
    return;
  }
  rewrite_insert(splicer->rewriter, function->entry, " int prange_held;");
  FOR_EACH(loop, function->team_scopes)
    rewrite_insert(splicer->rewriter, loop->anchor,
                   "for (prange_hold_team(), prange_held = 1; prange_held; "
                   "prange_release_team((void *)0), prange_held = 0) ");
}

static void splice_forgetting(Splicer *splicer, const Plan *plan) {
  FOR_EACH_REF(step, plan->steps) {
    if (!step->sweep || !step->sweep->cpu->holds_during)
      continue;
    const char *forget = entry_forgetter(plan, step->sweep);
    declare(splicer, format("__attribute__((__visibility__(\"hidden\"))) int %s(void);", forget));
    rewrite_insert(splicer->rewriter, step->sweep->cpu->holds_during->anchor,
                   format("switch (%s()) default: ", forget));
  }
}

// A loop may read a variable only where it is set, but it is handed over in any case.
static void define_macros(const Splicer *splicer) {
  if (splicer->may_read_unset)
    rewrite_prepend(splicer->rewriter, "\n#pragma GCC diagnostic push\n"
                                       "#pragma GCC diagnostic ignored \"-Wpragmas\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wunknown-warning-option\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wuninitialized\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wmaybe-uninitialized\"");
  FOR_EACH_REF(macro, splicer->macros)
    rewrite_define(splicer->rewriter, macro->anchor, macro->name, macro->definition);
  if (splicer->may_read_unset)
    rewrite_prepend(splicer->rewriter, "\n#pragma GCC diagnostic pop");
}

void splice_calls(Rewriter *rewriter, const Unit *unit) {
  Splicer splicer = {.rewriter = rewriter};
  FOR_EACH(plan, unit_plans(unit))
    PUSH(splicer.plans, (Plan *)plan_as_called(plan));
  FOR_EACH(plan, splicer.plans)
    splice_forgetting(&splicer, plan);
  FOR_EACH(function, unit->functions)
    splice_team_scopes(&splicer, function);
  splice_time_loops(&splicer);
  FOR_EACH(loop, unit->loops)
    splice_loop(&splicer, loop);
  if (splicer.declarations.count)
    rewrite_prepend(rewriter, format("%s\n", string_join(splicer.declarations, "\n")));
  define_macros(&splicer);
}
