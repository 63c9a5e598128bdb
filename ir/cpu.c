#include "ir/cpu.h"
#include "ir/library.h"
#include "ir/walk.h"

const char *isa_name(Isa isa) {
  static const char *const names[] = {
      [ISA_PORTABLE] = "portable", [ISA_EXACT_AVX2] = "exact_avx2", [ISA_AVX2] = "avx2", [ISA_AVX512] = "avx512"};
  return names[isa];
}

static Types vectors;

static void forget_vectors(void *list) { *(Types *)list = (Types){0}; }

const Type *type_vector(const Type *element, int lanes) {
  FOR_EACH(type, vectors)
    if (type->element == element && type->count == lanes)
      return type;
  if (!vectors.count)
    arena_on_release(forget_vectors, &vectors);
  char letter = element->kind == TYPE_FLOAT ? 'f' : element->is_signed ? 'i' : 'u';
  int64_t size = element->size * lanes;
  PUSH(vectors, MAKE(Type, .kind = TYPE_OPAQUE, .size = size, .align = size, .element = element, .count = lanes,
                     .name = format("%c%ldx%d", letter, 8 * element->size, lanes)));
  return LAST(vectors);
}

const Type *type_bit_mask(void) {
  static const Type mask = {.kind = TYPE_OPAQUE, .size = 2, .align = 2, .name = "mask"};
  return &mask;
}

Sweeps plan_cpu_sweeps(const Plan *plan) {
  Sweeps sweeps = {0};
  FOR_EACH_REF(step, plan->steps) {
    if (step->sweep && step->sweep->cpu->stand_in)
      PUSH_UNIQUE(sweeps, step->sweep->cpu->stand_in);
    if (step->sweep)
      PUSH(sweeps, step->sweep);
  }
  return sweeps;
}

const VectorFunction vector_functions[] = {
    {"acos", 1}, {"acosh", 1}, {"asin", 1},  {"asinh", 1}, {"atan", 1},  {"atanh", 1}, {"cbrt", 1},
    {"cos", 1},  {"cosh", 1},  {"erf", 1},   {"erfc", 1},  {"exp10", 1}, {"exp2", 1},  {"expm1", 1},
    {"log", 1},  {"log10", 1}, {"log1p", 1}, {"log2", 1},  {"sin", 1},   {"sinh", 1},  {"tan", 1},
    {"tanh", 1}, {"atan2", 2}, {"hypot", 2}, {"pow", 2},   {NULL, 0},
};

static bool converts_to_unsigned(const Expr *value, const Var *var) {
  FOR_EACH(node, expr_nodes(value))
    if (node->kind == EXPR_CAST && node->type->kind == TYPE_INT && !node->type->is_signed && expr_mentions(node, var))
      return true;
  return false;
}

Stmt *settle_wrapping_sums(const Stmt *body) {
  Vars sums = {0};
  FOR_EACH(stmt, stmt_descendants(body)) {
    Var *var = stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL;
    if (var && var->type->kind == TYPE_INT && var->type->size <= 8 && converts_to_unsigned(stmt->value, var) &&
        !CONTAINS(stmt_declared_variables(body), var))
      PUSH_UNIQUE(sums, var);
  }
  Stmt *block = stmt_block();
  FOR_EACH(sum, sums.count > 1 ? sums : (Vars){0})
    block_add(block, library_statement("prange_settle", EXPRS(expr_var(sum))));
  return block;
}
