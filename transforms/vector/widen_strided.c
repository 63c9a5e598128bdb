// transforms/vector/widen_strided.c: elements that lie a few apart, as in an array of small structs, or in reverse; see
// widen.h. They move as whole vectors that are then shuffled, which is several times faster than gathering them.
#include "transforms/vector/widen.h"

enum { MOST_SPACING = 8 };

int short_spacing(const Widener *widener, const Expr *lvalue) {
  Shape shape = shape_of_place(widener->shapes, lvalue);
  if (shape.kind != SHAPE_LINEAR || shape.stride->kind != EXPR_INT)
    return 0;
  int64_t stride = (int64_t)shape.stride->bits, spacing = stride / lvalue->type->size;
  bool is_short = spacing == -1 || (spacing > 1 && spacing <= MOST_SPACING && 2 * spacing <= widener->gang.lanes);
  return is_short && stride % lvalue->type->size == 0 ? (int)spacing : 0;
}

// The vectors that cover the elements. None reaches beyond the first or the last of them.
typedef struct Span {
  int lanes, spacing, pieces;
  int lowest; // counted in elements from the first lane's, as all positions are
} Span;

static Span span_of(const Widener *widener, int spacing) {
  int lanes = widener->gang.lanes;
  return spacing < 0 ? (Span){lanes, spacing, 1, 1 - lanes} : (Span){lanes, spacing, spacing, 0};
}

static int piece_start(Span span, int piece) {
  return span.lowest + piece * span.lanes - (piece > 0 && piece == span.pieces - 1 ? span.spacing - 1 : 0);
}

static const Expr *piece_address(Span span, int piece, const Expr *first) {
  return expr_address(expr_index(first, expr_long(piece_start(span, piece))));
}

// Where the lane's element is in the piece; -1 if it belongs to another.
static int place_in_piece(Span span, int piece, int lane) {
  int position = lane * span.spacing;
  return (position - span.lowest) / span.lanes == piece ? position - piece_start(span, piece) : -1;
}

static const Expr *shuffled(Widener *widener, const Expr *a, const Expr *b, const int *sources) {
  Exprs arguments = EXPRS(a, b);
  for (int lane = 0; lane < widener->gang.lanes; lane++)
    PUSH(arguments, expr_int(type_int(), sources[lane]));
  charge(widener, has_bit_masks(widener) ? 0.25 : 1);
  return common_operation(widener, "shuffle", a->type, arguments);
}

const Expr *load_spaced(Part part, const Expr *lvalue, const Expr *first) {
  Widener *widener = part.widener;
  Span span = span_of(widener, short_spacing(widener, lvalue));
  const Expr *result = NULL;
  int sources[MOST_LANES] = {0};
  for (int piece = 0; piece < span.pieces; piece++) {
    const Expr *loaded = hold(widener, "piece", contiguous_load(part, lvalue, piece_address(span, piece, first)));
    for (int lane = 0; lane < span.lanes; lane++) {
      int place = place_in_piece(span, piece, lane);
      if (place >= 0)
        sources[lane] = piece ? span.lanes + place : place;
    }
    result = piece ? result : loaded;
    if (piece == 0 && span.pieces > 1)
      continue;
    result = hold(widener, "picked", shuffled(widener, result, loaded, sources));
    for (int lane = 0; lane < span.lanes; lane++)
      sources[lane] = lane;
  }
  return result;
}

void store_spaced(Part part, const Stmt *assignment, const Expr *first, const Expr *value) {
  Widener *widener = part.widener;
  Span span = span_of(widener, short_spacing(widener, assignment->target));
  value = hold(widener, "stored", value);
  for (int piece = 0; piece < span.pieces; piece++) {
    int sources[MOST_LANES] = {0}, taken = 0;
    for (int lane = 0; lane < span.lanes; lane++) {
      int place = place_in_piece(span, piece, lane);
      if (place >= 0) {
        sources[place] = lane;
        taken |= 1 << place;
      }
    }
    part.mask = span.pieces > 1 ? expr_int(type_int(), taken) : NULL;
    const Expr *spread = shuffled(widener, value, value, sources);
    add_operation(widener, contiguous_store(part, assignment, piece_address(span, piece, first), spread));
  }
}
