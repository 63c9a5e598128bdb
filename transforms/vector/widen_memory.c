// transforms/vector/widen_memory.c: loads and stores for all lanes of a part; see widen.h.
// Neighbouring elements move as one vector. Others are gathered or scattered, by AVX-512's instructions or one by one.
#include "ir/fold.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/widen.h"

enum { CACHE_LINE = 64 };
static const double gather_price = 1.2, scatter_price = 2; // for each lane

static bool is_bit_field(const Expr *lvalue) { return lvalue->kind == EXPR_FIELD && lvalue->field->is_bit_field; }

static bool is_addressable(const Expr *lvalue) { return expr_is_lvalue(lvalue) && !is_bit_field(lvalue); }

bool is_contiguous(const Widener *widener, const Expr *lvalue) {
  Shape shape = shape_of_place(widener->shapes, lvalue);
  return is_addressable(lvalue) && shape.kind == SHAPE_LINEAR && expr_is_int(shape.stride, lvalue->type->size);
}

static const Expr *as_elements(const Expr *pointer, const Type *type) {
  const Type *element = type->kind == TYPE_POINTER || type->kind == TYPE_BOOL ? type_integer(type->size, false) : type;
  return expr_cast(type_pointer(element), pointer);
}

static const Expr *first_address(Part part, const Expr *lvalue) {
  return as_elements(first_lane_of_part(part, expr_address(lvalue)), lvalue->type);
}

const Expr *widen_address(Part part, const Expr *lvalue) {
  Widener *widener = part.widener;
  if (shape_of_place(widener->shapes, lvalue).kind != SHAPE_VARYING)
    return widen_value(part, expr_address(lvalue));
  const Expr *whole = operand(lvalue, 0);
  const Expr *start = whole->type->kind == TYPE_POINTER ? widen_value(part, whole) : widen_address(part, whole);
  if (lvalue->kind == EXPR_FIELD)
    return vector_binary(widener, OP_ADD, start, expr_int(type_size(), lvalue->field->offset));
  const Expr *index = expr_cast(type_size(), operand(lvalue, 1));
  const Expr *offset = widen_value(part, expr_binary(OP_MULTIPLY, index, expr_int(type_size(), lvalue->type->size)));
  return vector_binary(widener, OP_ADD, start, offset);
}

static const Expr *mask_for_place(Part part, const Expr *lvalue) {
  return expr_mentions(lvalue, part.widener->lanes->lane) ? NULL : part.mask;
}

// Lane k is `indices`[k] times `scale` bytes from `base`.
typedef struct Indexed {
  const Expr *base, *indices, *scale;
} Indexed;

static bool is_short_stride(const Expr *stride) {
  return stride->kind == EXPR_INT && stride->bits + (1 << 24) < 1 << 25;
}

// Sixteen offsets of eight bytes do not fit a vector, so such lanes move in two halves.
static const Expr *long_stride_of(const Widener *widener, const Expr *lvalue) {
  Shape shape = shape_of_place(widener->shapes, lvalue);
  bool is_split = shape.kind == SHAPE_LINEAR && !is_short_stride(shape.stride) && widener->gang.lanes == 16;
  return is_split && lvalue->type->size == 4 ? shape.stride : NULL;
}

static Indexed indexed(Part part, const Expr *lvalue) {
  Widener *widener = part.widener;
  const Expr *one = expr_int(type_int(), 1);
  Shape shape = shape_of_place(widener->shapes, lvalue);
  if (shape.kind == SHAPE_LINEAR)
    return (Indexed){first_address(part, lvalue),
                     vector_ramp(widener, is_short_stride(shape.stride) ? type_int() : type_long(), shape.stride), one};
  if (lvalue->kind == EXPR_INDEX) {
    const Expr *start = expr_address(expr_index(operand(lvalue, 0), expr_long(0)));
    if (shape_of(widener->shapes, start).kind == SHAPE_UNIFORM)
      return (Indexed){as_elements(start, lvalue->type), widen_value(part, narrowest_subscript(operand(lvalue, 1))),
                       expr_int(type_int(), lvalue->type->size)};
  }
  return (Indexed){as_elements(expr_zero(type_bytes()), lvalue->type), widen_address(part, lvalue), one};
}

static bool has_indexed_form(const Widener *widener, const Expr *lvalue) {
  return has_bit_masks(widener) && is_addressable(lvalue) && lvalue->type->size >= 4 &&
         shape_of_place(widener->shapes, lvalue).kind != SHAPE_UNIFORM;
}

static const Expr *load_each(Part part, const Expr *lvalue, const Type *type) {
  Var *lane = var_new("lane", type_int());
  const Expr *place = expr_cast(type->element, place_in_lane(part, lvalue, expr_var(lane)));
  Exprs elements = {0};
  for (int k = 0; k < type->count; k++)
    PUSH(elements, expr_substitute(place, lane, expr_int(type_int(), k)));
  charge(part.widener, gather_price * (double)type->count);
  return expr_aggregate(type, elements);
}

// AVX2 has no masked moves of small elements.
static bool can_move_whole(Part part, const Expr *lvalue) {
  return !mask_for_place(part, lvalue) || lvalue->type->size >= 4 || has_bit_masks(part.widener);
}

const Expr *contiguous_load(Part part, const Expr *lvalue, const Expr *address) {
  Widener *widener = part.widener;
  const Type *type = vector_type(widener, lvalue->type);
  const char *name = lvalue->type->size < 4 ? "load_small" : "load";
  if (!mask_for_place(part, lvalue))
    return common_operation(widener, name, type, EXPRS(lane_count(widener), address));
  return isa_operation(widener, name, type, EXPRS(lane_count(widener), address, mask_for(widener, part.mask, type)));
}

static int spacing_of(Part part, const Expr *lvalue) {
  return part.mask || !is_addressable(lvalue) ? 0 : short_spacing(part.widener, lvalue);
}

static const Expr *load_by_shape(Part part, const Expr *lvalue) {
  Widener *widener = part.widener;
  const Type *type = vector_type(widener, lvalue->type);
  const Expr *lanes = lane_count(widener);
  if (is_contiguous(widener, lvalue) && can_move_whole(part, lvalue)) {
    bool starts_line = lvalue->type->size * part.number * widener->gang.lanes % CACHE_LINE == 0;
    if (starts_line && lvalue->type->size >= 4 && CONTAINS(widener->prefetched, lvalue))
      block_add(widener->out, library_statement("prange_prefetch", EXPRS(first_address(part, lvalue))));
    return contiguous_load(part, lvalue, first_address(part, lvalue));
  }
  if (spacing_of(part, lvalue))
    return load_spaced(part, lvalue, first_address(part, lvalue));
  if (!has_indexed_form(widener, lvalue))
    return part.mask ? widen_lane_by_lane(part, lvalue) : load_each(part, lvalue, type);
  charge(widener, gather_price * widener->gang.lanes);
  const Expr *stride = long_stride_of(widener, lvalue);
  if (stride)
    return hold(
        widener, "gathered",
        isa_operation(widener, "gather_halves", type, EXPRS(first_address(part, lvalue), stride, mask_of_part(part))));
  Indexed at = indexed(part, lvalue);
  return hold(widener, "gathered",
              isa_operation(widener, "gather", type, EXPRS(lanes, at.base, at.indices, at.scale, mask_of_part(part))));
}

const Expr *contiguous_store(Part part, const Stmt *assignment, const Expr *address, const Expr *value) {
  Widener *widener = part.widener;
  part.mask = mask_for_place(part, assignment->target);
  Exprs arguments = EXPRS(lane_count(widener), address, value);
  if (assignment->target->type->size < 4) {
    if (has_bit_masks(widener))
      PUSH(arguments, mask_of_part(part));
    return isa_operation(widener, "store_small", type_void(), arguments);
  }
  const Expr *streams = map_get(&widener->streams, assignment);
  if (part.mask || streams)
    PUSH(arguments, part.mask ? mask_for(widener, part.mask, value->type) : streams);
  return part.mask ? isa_operation(widener, "store", type_void(), arguments)
                   : common_operation(widener, streams ? "stream" : "store", type_void(), arguments);
}

static const Expr *scatter(Part part, const Expr *target, const Expr *value) {
  Widener *widener = part.widener;
  charge(widener, scatter_price * widener->gang.lanes);
  const Expr *stride = long_stride_of(widener, target);
  if (stride)
    return isa_operation(widener, "scatter_halves", type_void(),
                         EXPRS(first_address(part, target), stride, value, mask_of_part(part)));
  Indexed at = indexed(part, target);
  return isa_operation(widener, "scatter", type_void(),
                       EXPRS(at.base, at.indices, at.scale, value, mask_of_part(part)));
}

static void store_each(Part part, const Expr *target, const Expr *value) {
  Var *lane = var_new("lane", type_int());
  const Expr *element = from_lane(hold(part.widener, "stored", value), expr_var(lane), target->type);
  add_for_each_lane(part, lane, stmt_assign(place_in_lane(part, target, expr_var(lane)), element), 0.5);
}

// ---- Subscripts that wrap or are clamped, as at a border or in unsigned arithmetic: run time looks at the lanes.

static const double border_frequency = 0.05;

static bool is_mostly_contiguous(const Widener *widener, const Expr *lvalue) {
  return lvalue->kind == EXPR_INDEX &&
         shape_of(widener->shapes, expr_address(expr_index(operand(lvalue, 0), expr_long(0)))).kind == SHAPE_UNIFORM &&
         is_mostly_consecutive(widener->shapes, operand(lvalue, 1));
}

static const Expr *without_widening(const Expr *index) {
  bool widens = index->kind == EXPR_CAST && type_holds(index->type, operand(index, 0)->type);
  return widens ? without_widening(operand(index, 0)) : index;
}

// Gives an `if` that holds where the lanes are not neighbours, and the first lane's address for where they are.
static Stmt *test_lanes(Part part, const Expr *lvalue, const Expr **address) {
  Widener *widener = part.widener;
  const Expr *indices = hold(widener, "indices", widen_value(part, without_widening(operand(lvalue, 1))));
  const Type *type = indices->type->element;
  const Expr *first = hold(widener, "first", from_lane(indices, expr_long(0), type));
  const Expr *ramp =
      vector_binary(widener, OP_ADD, vector_ramp(widener, type, expr_long(1)), vector_splat(widener, first));
  const Expr *differ = mask_bits(widener, mask_compare(part, OP_NOT_EQUAL, indices, ramp));
  const Expr *wraps =
      expr_binary(OP_GREATER, first, expr_int(type, (int64_t)(type_greatest(type) - widener->gang.lanes)));
  *address = as_elements(expr_address(expr_index(operand(lvalue, 0), expr_cast(type_long(), first))), lvalue->type);
  charge(widener, 1);
  return rare_branch(expr_binary(OP_OR_ELSE, differ, wraps));
}

// Being rare, that arm takes the lanes in turn, and so is small.
static Stmt *enter_border(Widener *widener, Stmt *choice) {
  Stmt *outer = widener->out;
  block_add(outer, choice);
  widener->out = choice->body;
  widener->frequency *= border_frequency;
  return outer;
}

static void leave_border(Widener *widener, Stmt *outer) {
  widener->out = outer;
  widener->frequency /= border_frequency;
}

const Expr *widen_load(Part part, const Expr *lvalue) {
  Widener *widener = part.widener;
  if (!is_mostly_contiguous(widener, lvalue) || !can_move_whole(part, lvalue))
    return load_by_shape(part, lvalue);
  const Expr *address = NULL;
  Stmt *choice = test_lanes(part, lvalue, &address);
  Var *loaded = var_new("loaded", vector_type(widener, lvalue->type));
  block_add(widener->out, stmt_declare(loaded, NULL));
  block_add(choice->otherwise, stmt_set(loaded, contiguous_load(part, lvalue, address)));
  Stmt *outer = enter_border(widener, choice);
  const Expr *each = widen_lane_by_lane(part, lvalue);
  block_add(widener->out, stmt_set(loaded, each));
  leave_border(widener, outer);
  return expr_var(loaded);
}

void widen_store(Part part, const Stmt *assignment) {
  Widener *widener = part.widener;
  const Expr *target = assignment->target, *value = widen_value(part, assignment->value), *address = NULL;
  if (is_contiguous(widener, target) && can_move_whole(part, target)) {
    add_operation(widener, contiguous_store(part, assignment, first_address(part, target), value));
  } else if (is_mostly_contiguous(widener, target) && can_move_whole(part, target)) {
    value = hold(widener, "stored", value);
    Stmt *choice = test_lanes(part, target, &address), *outer = enter_border(widener, choice);
    store_each(part, target, value);
    leave_border(widener, choice->otherwise);
    add_operation(widener, contiguous_store(part, assignment, address, value));
    widener->out = outer;
  } else if (spacing_of(part, target) < 0 || (spacing_of(part, target) && has_bit_masks(widener))) {
    store_spaced(part, assignment, first_address(part, target), value);
  } else if (has_indexed_form(widener, target)) {
    add_operation(widener, scatter(part, target, value));
  } else {
    store_each(part, target, value);
  }
}
