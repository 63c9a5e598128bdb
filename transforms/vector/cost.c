#include "transforms/vector/cost.h"
#include "ir/plan.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"

static const double simple_cycles = 0.4, branch_cycles = 2, mispredicted_cycles = 6, call_cycles = 30,
                    division_cycles = 5;
static const double division_latency = 14;
static const double counted_trips = 100; // where the bounds are computed
static const double other_trips = 12;    // where they are loaded, or the loop is not counted

static bool calls_one_of(const Expr *call, int count, const char *const *prefixes) {
  for (int k = 0; k < count; k++)
    if (string_starts_with(call->function->name, prefixes[k]))
      return true;
  return false;
}

static double call_cycles_of(const Expr *call) {
  static const char *const simple[] = {"creal",         "cimag",         "conj",           "__builtin_popcount",
                                       "__builtin_clz", "__builtin_ctz", "__builtin_bswap"};
  static const char *const cheap[] = {"fabs", "abs", "labs", "floor", "ceil", "copysign", "fma", "sqrt"};
  return calls_one_of(call, COUNT_OF(simple), simple) ? 2 * simple_cycles
         : calls_one_of(call, COUNT_OF(cheap), cheap) ? division_cycles
                                                      : call_cycles;
}

static double binary_cycles(const Expr *expr) {
  double real = expr->op == OP_DIVIDE || expr->op == OP_REMAINDER ? division_cycles : simple_cycles;
  if (expr->type->kind != TYPE_COMPLEX || expr->op == OP_MAKE_COMPLEX)
    return real;
  return real * (expr->op == OP_ADD || expr->op == OP_SUBTRACT || operand(expr, 1)->type != expr->type ? 2 : 7);
}

double operation_cycles(const Expr *expr) {
  switch (expr->kind) {
  case EXPR_BINARY: return binary_cycles(expr);
  case EXPR_CAST: return type_is_floating(expr->type) != type_is_floating(operand(expr, 0)->type) ? 1 : 0;
  case EXPR_SELECT: return branch_cycles;
  case EXPR_INDEX:
  case EXPR_UNARY: return simple_cycles;
  case EXPR_CALL: return call_cycles_of(expr);
  default: return 0;
  }
}

// Arithmetic in a subscript is all but free, once the compiler has reduced it.
double expr_cycles(const Expr *expr) {
  double cycles = operation_cycles(expr);
  FOR_EACH(inner, expr->operands)
    if (expr->kind != EXPR_INDEX || expr_reads_memory(inner))
      cycles += expr_cycles(inner);
  return cycles;
}

bool loop_has_constant_trips(const Stmt *loop) {
  return loop->inner && loop->inner->uniform_trips && loop->inner->uniform_trips->kind == EXPR_INT;
}

double loop_expected_trips(const Stmt *loop) {
  if (loop_has_constant_trips(loop))
    return (double)(int64_t)loop->inner->uniform_trips->bits;
  if (!loop->inner)
    return other_trips;
  bool is_loaded = expr_reads_memory(loop->inner->upper);
  FOR_EACH(stmt, loop->init->statements)
    is_loaded |= stmt->value && expr_reads_memory(stmt->value);
  return is_loaded && !loop->inner->uniform_trips ? other_trips : counted_trips;
}

// Data decide it, and the compiler cannot do without the jump.
static bool is_unpredictable(const Stmt *branch) {
  return expr_reads_memory(branch->value) && !writes_only_variables(branch) && !stmt_has_kind(branch, STMT_CALL);
}

// In a recurrence, each trip is likely to wait for the quotients of the one before.
static double waiting_cycles(const Stmt *loop) {
  if (!loop->inner || loop->inner->is_independent || stmt_has_kind(loop->body, STMT_LOOP))
    return 0;
  FOR_EACH(node, stmt_nodes(loop->body))
    if (node->kind == EXPR_BINARY && node->op == OP_DIVIDE && type_is_floating(node->type))
      return division_latency;
  return 0;
}

double stmt_cycles_given(const Stmt *stmt, const Map *prices) {
  const double *price = map_get(prices, stmt);
  if (price)
    return *price;
  double own = stmt->kind == STMT_CALL ? call_cycles : stmt->kind == STMT_UPDATE ? 1 : 0;
  FOR_EACH(expr, stmt_operands(stmt))
    own += expr_cycles(expr);
  if (stmt->kind == STMT_IF)
    return own + (is_unpredictable(stmt) ? mispredicted_cycles : branch_cycles) +
           (stmt_cycles_given(stmt->body, prices) + stmt_cycles_given(stmt->otherwise, prices)) / 2;
  if (stmt->kind == STMT_LOOP) {
    double iteration = own + stmt_cycles_given(stmt->test, prices) + stmt_cycles_given(stmt->body, prices) +
                       stmt_cycles_given(stmt->step, prices) + waiting_cycles(stmt);
    return stmt_cycles_given(stmt->init, prices) + loop_expected_trips(stmt) * iteration;
  }
  FOR_EACH(child, stmt_children(stmt))
    own += stmt_cycles_given(child, prices);
  return own;
}

double stmt_cycles(const Stmt *stmt) { return stmt_cycles_given(stmt, &(Map){0}); }
