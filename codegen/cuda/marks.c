// codegen/cuda/marks.c: the calls that a GPU build puts into the user's functions, apart from those of the loops.
// They must fit any dialect of C, and stand before declarations, statements and unbraced bodies alike.
#include "codegen/cuda.h"
#include "ir/gpu.h"
#include "ir/walk.h"
#include <string.h>

// As in <prange/gpu.h>, whose other names the user's file is spared.
static const char *const declarations[] = {
    "int prange_gpu_host_reads(unsigned long, long)",
    "int prange_gpu_host_writes(unsigned long, long)",
    "int prange_gpu_host_writes_stack(void)",
    "int prange_gpu_host_frees(unsigned long)",
    "int prange_gpu_host_loops(void)",
    "int prange_gpu_host_needs(unsigned long, const char *, const char *, int)",
    "void prange_gpu_leave(int *)",
    "void *prange_gpu_data_begin(unsigned long, long, int)",
    "void prange_gpu_data_end(void **)",
    "int prange_gpu_update(unsigned long, long, int)",
};

typedef struct Splicer {
  Rewriter *rewriter;
  Text inserted; // all of it, to see which declarations it needs
  int variable_count;
} Splicer;

static void insert(Splicer *splicer, const Anchor *anchor, const char *text) {
  rewrite_insert(splicer->rewriter, anchor, text);
  text_add(&splicer->inserted, "%s", text);
}

static void insert_variable(Splicer *splicer, const Anchor *anchor, const char *type, const char *cleanup,
                            const char *value) {
  const char *attributes = cleanup ? format("__unused__, __cleanup__(%s)", cleanup) : "__unused__";
  insert(splicer, anchor,
         format("%sprange_mark_%d __attribute__((%s)) = %s; ", type, ++splicer->variable_count, attributes, value));
}

// A `switch` would catch the user's `break`, and an `else` can draw a warning.
static void insert_call(Splicer *splicer, const Anchor *anchor, bool may_break, const char *call) {
  if (anchor_is_declaration(anchor))
    insert_variable(splicer, anchor, "int ", NULL, call);
  else if (anchor_is_in_block(anchor))
    insert(splicer, anchor, format("%s; ", call));
  else
    insert(splicer, anchor, format(may_break ? "if (%s) {} else " : "switch (%s) case 0: ", call));
}

// ---- Where the host touches memory

static const char *number_text(const Expr *expr);

static const char *place_text(const Expr *place) {
  if (place->kind == EXPR_VAR)
    return format("(unsigned long)&%s", place->var->name);
  const Expr *whole = operand(place, 0);
  const char *start = whole->type->kind == TYPE_POINTER ? number_text(whole) : place_text(whole);
  if (place->kind == EXPR_FIELD)
    return format("%s + %ld", start, place->field->offset);
  return expr_is_int(operand(place, 1), 0)
             ? start
             : format("%s + %s * %ld", start, number_text(operand(place, 1)), place->type->size);
}

// In `unsigned long`, since the user's file cannot name the types that the IR has.
static const char *number_text(const Expr *expr) {
  if (expr->kind == EXPR_VAR)
    return format("(unsigned long)%s", expr->var->name);
  if (expr->kind == EXPR_INT)
    return format("%luUL", expr->bits);
  if (expr->kind == EXPR_ADDRESS)
    return format("(%s)", place_text(operand(expr, 0)));
  if (expr->kind == EXPR_CAST)
    return number_text(operand(expr, 0));
  const char *op = expr->op == OP_ADD ? "+" : expr->op == OP_SUBTRACT ? "-" : "*";
  return format("(%s %s %s)", number_text(operand(expr, 0)), op, number_text(operand(expr, 1)));
}

static const char *mark_call(const Mark *mark) {
  const char *range = mark->address ? format("%s, %ld", number_text(mark->address), mark->size) : "0, -1";
  switch (mark->kind) {
  case MARK_READS: return format("prange_gpu_host_reads(%s)", range);
  case MARK_WRITES: return format("prange_gpu_host_writes(%s)", range);
  case MARK_WRITES_STACK: return "prange_gpu_host_writes_stack()";
  case MARK_FREES: break;
  }
  return format("prange_gpu_host_frees(%s)", number_text(mark->address));
}

static void splice_residency(Splicer *splicer, const Unit *unit, const Function *function) {
  const Residency *residency = NULL;
  Plans plans = unit_plans(unit);
  FOR_EACH(plan, plans)
    if (plan->gpu && plan->loop->function == function)
      residency = plan->gpu->residency;
  if (!residency)
    return;
  insert_variable(splicer, function->entry, "int ", "prange_gpu_leave", "0");
  FOR_EACH_REF(mark, residency->marks) {
    bool may_break = mark->before->kind != STMT_LOOP && mark->before->kind != STMT_CALL;
    insert_call(splicer, mark->before->anchor, may_break || mark->before->target, mark_call(mark));
  }
}

// ---- `data` and `update`

static const char *section_range(const Section *section) {
  const char *base = section->base_text;
  if (!section->count_text)
    return format("(unsigned long)&(%s), (long)sizeof(%s)", base, base);
  return format("(unsigned long)((%s) + (%s)), (long)(%s) * (long)sizeof *(%s)", base,
                section->first_text ? section->first_text : "0", section->count_text, base);
}

static void splice_update(Splicer *splicer, const Transfer *update) {
  Strings calls = {0};
  FOR_EACH(section, update->out)
    PUSH(calls, format("prange_gpu_update(%s, 1)", section_range(section)));
  FOR_EACH(section, update->in)
    PUSH(calls, format("prange_gpu_update(%s, 0)", section_range(section)));
  if (calls.count)
    insert_call(splicer, update->anchor, true, format("(%s)", string_join(calls, ", ")));
}

// Where a declaration lasts for the whole block. NULL if the block does nothing.
static const Anchor *block_start(const Stmt *block) {
  Stmts statements = stmt_descendants(block);
  FOR_EACH(stmt, statements) {
    bool is_the_block = stmt->kind == STMT_BLOCK && (stmt == block || block->statements.count == 1);
    if (stmt->anchor && !is_the_block)
      return anchor_is_in_block(stmt->anchor) ? stmt->anchor : NULL;
  }
  return NULL;
}

static void splice_sections(Splicer *splicer, const Anchor *start, Sections sections, bool is_out) {
  FOR_EACH(section, sections)
    insert_variable(splicer, start, "void *", "prange_gpu_data_end",
                    format("prange_gpu_data_begin(%s, %d)", section_range(section), is_out));
}

// Without its `data` block a program only copies more.
static void splice_transfers(Splicer *splicer, const Function *function) {
  Stmts statements = stmt_descendants(function->body);
  FOR_EACH(stmt, statements) {
    const Transfer *transfer = stmt->transfer;
    if (transfer && transfer->is_update)
      splice_update(splicer, transfer);
    const Anchor *start =
        transfer && !transfer->is_update && !function->has_unstructured_jumps ? block_start(stmt->body) : NULL;
    if (!start)
      continue;
    splice_sections(splicer, start, transfer->in, false);
    splice_sections(splicer, start, transfer->inout, false);
    splice_sections(splicer, start, transfer->out, true);
  }
}

// ---- Marked loops that stay serial

static bool has_plan(const Stmt *stmt, const void *unused) {
  (void)unused;
  return stmt->source && stmt->source->plan;
}

static void splice_serial_loop(Splicer *splicer, const SourceLoop *loop) {
  const char *file = quote_c_string(loop->loc.file->name, strlen(loop->loc.file->name));
  Strings calls = {0};
  Vars vars = stmt_any(loop->stmt, has_plan, NULL) ? (Vars){0} : stmt_free_variables(loop->stmt);
  FOR_EACH(var, vars)
    if (CONTAINS(loop->function->parameters, var) && var->type->kind == TYPE_POINTER && !var->spelling)
      PUSH(calls, format("prange_gpu_host_needs((unsigned long)%s, \"%s\", %s, %d)", var->name, var->name, file,
                         loop->loc.line));
  PUSH(calls, "prange_gpu_host_loops()");
  insert_call(splicer, loop->anchor, false, format("(%s)", string_join(calls, ", ")));
}

static void declare_calls(Splicer *splicer) {
  Text out = {0};
  for (int i = 0; i < COUNT_OF(declarations); i++) {
    const char *name = strstr(declarations[i], "prange_");
    if (strstr(text_string(&splicer->inserted), string_slice(name, strcspn(name, "("))))
      text_line(&out, "__attribute__((__visibility__(\"hidden\"))) %s;", declarations[i]);
  }
  if (out.length)
    rewrite_prepend(splicer->rewriter, text_string(&out));
}

void cuda_splice(Rewriter *rewriter, const Unit *unit) {
  Splicer splicer = {.rewriter = rewriter};
  FOR_EACH(function, unit->functions) {
    splice_transfers(&splicer, function);
    splice_residency(&splicer, unit, function);
  }
  FOR_EACH(loop, unit->loops)
    if (loop->marking == LOOP_MARKED && loop->status == LOOP_SERIAL && loop->anchor)
      splice_serial_loop(&splicer, loop);
  declare_calls(&splicer);
}
