// transforms/plan/even_rows.c: the rows behind a `double **` mostly lie evenly spaced, whether cut from one block or
// allocated one by one. Under a guard for that, `rows[i]` is `first + i * stride`, and the loop is one over a flat
// array.
#include "analysis/coverage.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

typedef struct RowTable {
  Var *table;
  Accesses loads;
  Var *low, *high; // the positions [low, high) that the loop uses
  Var *first, *stride;
  Steps measuring; // sets those positions, if analysis cannot
} RowTable;

static bool loads_row(const Access *access, const Var *table) {
  const Expr *expr = access->expr;
  return expr && !access->is_write && !access->is_argument && expr->kind == EXPR_INDEX &&
         expr_is_var(operand(expr, 0), table) && expr->type->kind == TYPE_POINTER && expr->type->element->size > 0 &&
         expr->type->element->kind != TYPE_POINTER;
}

// Empty unless that is all that the loop does with the base.
static Accesses loads_of_rows(const Draft *draft, const Term *base) {
  Accesses loads = {0};
  FOR_EACH(access, draft->facts->accesses) {
    if (access->reach.base != base)
      continue;
    if (!loads_row(access, base->var))
      return (Accesses){0};
    PUSH(loads, access);
  }
  return loads;
}

bool is_row_of_scratch(const Draft *draft, const Access *load) {
  Accesses loads = draft->takes_rows_for_even ? loads_of_rows(draft, load->reach.base) : (Accesses){0};
  bool is_written = false;
  FOR_EACH(other, loads) {
    if (CONTAINS(term_parts(other->address), draft->facts->loop->counter) || !term_is_predictable(other->address))
      return false;
    FOR_EACH(access, draft->facts->accesses)
      is_written |=
          access->is_write && other->address->depth > 0 && CONTAINS(pointer_origins(access->address), other->value);
  }
  return is_written;
}

static const Expr *position_of(const Access *load) { return expr_cast(type_long(), operand(load->expr, 1)); }

// ---- The positions in use

static bool bound_positions(Draft *draft, RowTable *rows) {
  Term *least = NULL, *end = NULL, *size = draft_constant(draft, rows->table->type->element->size);
  Term *is_valid = draft_constant(draft, 1);
  FOR_EACH(load, rows->loads) {
    if (!access_is_affine(draft->facts, load) || !hull_is_tight(draft->facts, load, rows->loads))
      return false;
    is_valid = term_and(is_valid, access_offset(draft->facts, load)->is_valid);
  }
  if (term_is(is_valid, 0) || !span_of(draft, rows->loads, &least, &end))
    return false;
  draft_require(draft, is_valid, format("the subscripts of '%s' do not wrap", draft_name(draft, rows->table)));
  Stmt *code = host_code(draft);
  block_add(code, stmt_set(rows->low, term_expr_clamped(&draft->writer, term_binary(TERM_DIVIDE, least, size))));
  block_add(code, stmt_set(rows->high, term_expr_clamped(&draft->writer, term_binary(TERM_DIVIDE, end, size))));
  return true;
}

// The sweep is made from the loop as it is now, but runs only once the loop has proved large enough.
static bool measure_positions(Draft *draft, RowTable *rows) {
  draft->facts->awaits_inspection = !draft_is_trusted(draft); // guards on the flat arrays take its place
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Fold min = {.op = COMBINE_MIN}, max = {.op = COMBINE_MAX};
  Var *low = add_plain_accumulation(sweep, "least_row", min, type_long());
  Var *high = add_plain_accumulation(sweep, "end_of_rows", max, type_long());
  FOR_EACH(load, rows->loads) {
    Excerpt *excerpt = excerpt_locating(draft, load);
    if (excerpt->slice->failure)
      return false;
    const Expr *position = position_of(load), *next = expr_binary(OP_ADD, position, expr_long(1));
    Stmt *notes = BLOCK(stmt_set(low, fold_apply(min, expr_var(low), position)),
                        stmt_set(high, fold_apply(max, expr_var(high), next)));
    map_put(&excerpt->additions, load->stmt, stmt_if(access_condition(load), notes, NULL));
    sweep_add_excerpt(draft, sweep, excerpt, true);
    FOR_EACH(input, excerpt->slice->accesses)
      if (input->reach.ownership == MEMORY_SHARED)
        PUSH_UNIQUE(draft->scene.reloaded, input->reach.base);
  }
  finish_sweep(draft, sweep);
  PUSH(rows->measuring, draft->plan->steps.items[--draft->plan->steps.count]);
  PUSH(rows->measuring,
       (Step){.kind = STEP_HOST,
              .code = BLOCK(stmt_set(rows->low, expr_var(low)), stmt_set(rows->high, expr_var(high)))});
  return true;
}

// ---- The stages

// The loop no longer reads the table, and must not change it.
static void add_cell(Draft *draft, const RowTable *rows) {
  TermTable *terms = draft->scene.terms;
  Term *low = term_variable(terms, rows->low), *high = term_variable(terms, rows->high);
  int64_t size = rows->table->type->element->size;
  PUSH(draft->cells,
       MAKE(Cell, .var = rows->first, .name = draft_name(draft, rows->table), .loc = rows->loads.items[0]->loc,
            .address = term_add(term_variable(terms, rows->table), term_times(low, size)),
            .size = term_times(term_subtract(high, low), size), .is_used = term_compare(OP_LESS, low, high)));
}

static RowTable *row_table_new(Draft *draft, Var *table, Accesses loads) {
  RowTable *rows = MAKE(RowTable, table, loads, draft_variable(draft, "low_row", type_long()),
                        draft_variable(draft, "high_row", type_long()),
                        draft_variable(draft, format("%s_0", table->name), table->type->element),
                        draft_variable(draft, format("%s_stride", table->name), type_long()), {0});
  map_put(&draft->names, rows->first, draft_name(draft, table));
  return bound_positions(draft, rows) || measure_positions(draft, rows) ? rows : NULL;
}

static const Expr *row_in_flat_array(const Expr *expr, void *context) {
  const Draft *draft = context;
  FOR_EACH(rows, draft->row_tables)
    if (expr->kind == EXPR_INDEX && expr_is_var(operand(expr, 0), rows->table)) {
      const Expr *position = expr_cast(type_long(), operand(expr, 1));
      return expr_address(
          expr_index(expr_var(rows->first), expr_binary(OP_MULTIPLY, position, expr_var(rows->stride))));
    }
  return expr;
}

static bool has_address_taken(const Stmt *loop, const Var *table) {
  FOR_EACH(node, stmt_nodes(loop))
    if (node->kind == EXPR_ADDRESS && operand(node, 0)->kind == EXPR_INDEX &&
        expr_is_var(operand(operand(node, 0), 0), table))
      return true;
  return false;
}

bool flatten_even_rows(Draft *draft) {
  if (!draft->takes_rows_for_even)
    return true;
  Terms bases = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.ownership == MEMORY_SHARED)
      PUSH_UNIQUE(bases, access->reach.base);
  FOR_EACH(base, bases) {
    Accesses loads =
        draft->found || has_address_taken(draft->loop, base->var) ? (Accesses){0} : loads_of_rows(draft, base);
    RowTable *rows = loads.count ? row_table_new(draft, base->var, loads) : NULL;
    if (rows)
      PUSH(draft->row_tables, rows);
  }
  FOR_EACH(rows, draft->row_tables)
    add_cell(draft, rows);
  walk_stmt(draft->loop, &(Walker){.after_expr = row_in_flat_array, .context = draft});
  draft_simplify(draft);
  bool is_flat = draft->row_tables.count > 0;
  FOR_EACH(access, draft->facts->accesses)
    is_flat &= access->reach.ownership != MEMORY_ANYWHERE;
  return is_flat || draft_refuse(draft, (Remark){.text = "the loop follows pointers that are not rows of a table"});
}

bool guard_even_rows(Draft *draft) {
  FOR_EACH(rows, draft->row_tables) {
    FOR_EACH_REF(step, rows->measuring)
      PUSH(draft->plan->steps, *step);
    Exprs used = EXPRS(expr_var(rows->table), expr_var(rows->low), expr_var(rows->high),
                       expr_long(rows->first->type->element->size));
    host_guard(draft, library_call("prange_rows_are_even", type_int(), used),
               format("the rows of '%s' are evenly spaced", draft_name(draft, rows->table)));
    block_add(host_code(draft), stmt_set(rows->stride, library_call("prange_row_stride", type_long(), used)));
    used.count--;
    block_add(host_code(draft),
              stmt_set(rows->first, library_call("prange_row_zero", type_pointer(type_void()), used)));
    if (rows->measuring.count) // from what may have been read through any of them
      FOR_EACH(other, draft->row_tables)
        PUSH_UNIQUE(draft->scene.reloaded, term_variable(draft->scene.terms, other->first));
  }
  return true;
}
