// transforms/gpu/staging.c: a thread that rewrites its own row of an array again and again works on a copy in a pad.
// The rows of a warp lie far apart, so each access to them costs as much as 32 to interleaved pads.
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/mappings.h"

enum { SHORTEST_ROW = 32, LONGEST_ROW = 1024 }; // in bytes

typedef struct Stage {
  const Nest *nest;
  const PointerGroup *group;
  Var *row, *copy;
  const Expr *pitch;
} Stage;

static bool is_staged(const Stage *stage, const Expr *pointer) {
  return pointer && pointers_group(stage->nest->pointers, pointer) == stage->group;
}

static bool reaches_only_elements(const Stage *stage, const Footprint *array) {
  const Type *element = array->base->type->element;
  FOR_EACH(other, stage->nest->sweep->footprints)
    if (other != array && other->base == array->base)
      return false;
  FOR_EACH(node, stmt_nodes(stage->nest->body))
    if (is_staged(stage, accessed_pointer(node)) && node->type != element)
      return false;
  return (element->kind == TYPE_INT || element->kind == TYPE_FLOAT) && stage->group->bases.count == 1 &&
         group_is_shared(stage->group) && !group_keeps_host_addresses(stage->group);
}

static const Expr *in_copy(Target target, const Expr *pointer, void *context) {
  const Stage *stage = context;
  if (!is_staged(stage, pointer))
    return NULL;
  const Type *narrow = type_integer(4, false); // its wrapping does no harm, and saves instructions
  const Expr *distance = expr_binary(OP_SUBTRACT, expr_cast(narrow, expr_cast(type_long(), target.address)),
                                     expr_cast(narrow, expr_cast(type_long(), expr_var(stage->row))));
  return expr_offset(expr_var(stage->copy), expr_binary(OP_MULTIPLY, expr_cast(type_int(), distance), stage->pitch));
}

static bool use_copy(Stmt *stmt, void *stage) {
  stmt->value = redirect_loads(stmt->value, in_copy, stage);
  stmt->target = redirect_loads(stmt->target, in_copy, stage);
  return true;
}

static Stmt *copy_row(const Stage *stage, const Expr *bytes, bool is_inward) {
  Var *position = var_new("position", type_int());
  const Expr *count = expr_binary(OP_DIVIDE, bytes, expr_long(stage->row->type->element->size));
  const Expr *original = expr_index(expr_var(stage->row), expr_var(position));
  const Expr *copy = expr_index(expr_var(stage->copy), expr_binary(OP_MULTIPLY, expr_var(position), stage->pitch));
  return stmt_counting_loop(position, expr_int(type_int(), 0), expr_cast(type_int(), count),
                            is_inward ? stmt_assign(copy, original) : stmt_assign(original, copy));
}

// Rows must be whole elements, keep apart, and lie inside the range that the device has.
static void require_proper_rows(const Nest *nest, const Footprint *array) {
  const Rows *rows = array->rows;
  const Expr *first = expr_binary(OP_ADD, expr_cast(type_long(), expr_var(array->base)), rows->start);
  const Expr *others = expr_binary(OP_SUBTRACT, nest->sweep->trips, expr_long(1));
  const Expr *last = expr_binary(OP_ADD, first, expr_binary(OP_MULTIPLY, others, rows->stride));
  const Expr *ascending[][2] = {{expr_long(SHORTEST_ROW), rows->bytes},
                                {rows->bytes, expr_long(LONGEST_ROW)},
                                {rows->bytes, rows->stride},
                                {expr_var(array->low), first},
                                {expr_binary(OP_ADD, last, rows->bytes), expr_var(array->high)}};
  for (int i = 0; i < COUNT_OF(ascending); i++)
    kernel_assume(nest->kernel, expr_binary(OP_LESS_EQUAL, ascending[i][0], ascending[i][1]));
}

static void stage_array(Nest *nest, const Footprint *array) {
  const Type *type = array->base->type;
  Stage stage = {nest, pointers_group(nest->pointers, expr_var(array->base)),
                 var_new(format("%s_row", array->base->name), type),
                 var_new(format("%s_copy", array->base->name), type), NULL};
  if (!reaches_only_elements(&stage, array))
    return;
  const Rows *rows = array->rows;
  Pad *pad = pad_new(nest->kernel, array->name, rows->bytes);
  pad->align = pad->lane_bytes = type->element->size;
  stage.pitch = expr_var(pad->pitch);
  require_proper_rows(nest, array);
  walk_stmt(nest->body, &(Walker){.before_stmt = use_copy, .context = &stage});
  const Expr *distance = expr_binary(OP_MULTIPLY, expr_var(nest->sweep->index), rows->stride);
  nest->body =
      BLOCK(stmt_declare(stage.row, expr_offset(expr_var(array->base), expr_binary(OP_ADD, rows->start, distance))),
            stmt_declare(stage.copy, expr_cast(type, expr_var(pad->memory))), copy_row(&stage, rows->bytes, true),
            nest->body, copy_row(&stage, rows->bytes, false));
}

void stage_rows(Nest *nest) {
  if (stmt_has_kind(nest->body, STMT_CALL) || nest->plan->clauses.independent)
    return;
  FOR_EACH(array, nest->sweep->footprints)
    if (!array->base)
      return;
  FOR_EACH(array, nest->sweep->footprints)
    if (array->rows)
      stage_array(nest, array);
}
