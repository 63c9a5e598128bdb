#include "transforms/vector/tile.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/sharing.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/contraction.h"
#include "transforms/vector/jam.h"
#include "transforms/vector/triangle.h"
#include "transforms/vector/widen.h"

enum {
  NARROW_TILE_SUMS = 8,         // hide the latency of a multiply-add; more rows would run out of address registers
  FEWEST_STEPS = 4,             // of a sum, to repay the packing
  CACHED_PANEL_BYTES = 1 << 20, // a wider tile is not worth a panel that leaves the second-level cache
  TILES_FOR_PACKING = 64,       // in a share, where threads take many
  TILES_FOR_OWNERS = 1024,      // with so many, a copy of them all for each thread would leave its cache
  MOST_PANEL_BYTES = 16 << 20,
};

typedef struct Tiler {
  const Site *site;
  const Contraction *nest;
  Gang gang;
  int rows;
  CpuVersion *version;
  Var *lane;
  Vars panels;
  const Expr *panel_bytes; // of all, wide
  bool needs_wide_lanes, has_failed;
} Tiler;

static int tile_width(const Tiler *tiler) { return tiler->gang.lanes * tiler->gang.parts; }

static const Dimension *dimension_at(const Tiler *tiler, int position) {
  return &tiler->nest->dimensions.items[position];
}

// ---- Panels

static const Expr *operand_steps(const Operand *shared) {
  const Expr *steps = expr_int(type_wide(), 1);
  FOR_EACH(loop, shared->loops) {
    const Expr *trips = library_call("prange_greatest", type_long(), EXPRS(loop->inner->uniform_trips, expr_long(0)));
    steps = expr_cast(type_wide(), library_call("prange_clamp", type_long(),
                                                EXPRS(expr_binary(OP_MULTIPLY, steps, expr_cast(type_wide(), trips)))));
  }
  return steps;
}

static void reserve_panels(Tiler *tiler) {
  tiler->panel_bytes = expr_zero(type_wide());
  FOR_EACH_REF(shared, tiler->nest->operands) {
    const Type *element = shared->place->type;
    const Expr *steps = operand_steps(shared);
    const Expr *bytes = expr_binary(OP_MULTIPLY, steps, expr_int(type_wide(), element->size * tile_width(tiler)));
    const Expr *memory = version_add_buffer(tiler->site->sweep, tiler->version, bytes);
    PUSH(tiler->panels, block_define(tiler->version->share, "panel", expr_cast(type_pointer(element), memory)));
    tiler->panel_bytes = expr_binary(OP_ADD, tiler->panel_bytes, bytes);
    const Expr *fewest = expr_int(type_wide(), site_minds_costs(tiler->site) ? FEWEST_STEPS : 1);
    if (shared == tiler->nest->operands.items)
      version_require(tiler->version, expr_binary(OP_GREATER_EQUAL, steps, fewest));
  }
}

static Stmt *next_in_panel(const Tiler *tiler, Var *cursor) {
  return stmt_set(cursor, expr_address(expr_index(expr_var(cursor), expr_long(tile_width(tiler)))));
}

static Stmt *packing(const Tiler *tiler) {
  const Stmt *point = tiler->nest->point;
  Stmt *all = stmt_block();
  for (int k = 0; k < tiler->panels.count; k++) {
    const Operand *shared = &tiler->nest->operands.items[k];
    Var *cursor = block_define(all, "packed", expr_var(tiler->panels.items[k]));
    Stmt *inside = BLOCK(stmt_assign(expr_index(expr_var(cursor), expr_var(tiler->lane)), shared->place),
                         next_in_panel(tiler, cursor));
    for (int depth = shared->loops.count - 1; depth >= 0; depth--) {
      const Stmt *original = shared->loops.items[depth];
      Stmt *loop = arena_copy(original, sizeof *original);
      loop->init = BLOCK(stmt_declare(original->inner->counter, expand_definitions(point, loop_first_value(original))));
      loop->value = expand_definitions(point, original->value);
      loop->body = inside;
      inside = BLOCK(loop);
    }
    block_add_all(all, stmt_clone(inside, NULL));
  }
  return all;
}

typedef struct Unpacking {
  const Stmt *point;
  const Expr *place, *value;
} Unpacking;

static const Expr *replace_operand(const Expr *expr, void *context) {
  const Unpacking *unpacking = context;
  if (expr->kind == EXPR_ADDRESS)
    return expr;
  bool matches =
      expr->kind == unpacking->place->kind && expr_equal(expand_definitions(unpacking->point, expr), unpacking->place);
  return matches ? unpacking->value : NULL;
}

// The point, with its shared operands read from the panels.
static Stmt *point_from_panels(const Tiler *tiler) {
  Map copies = {0};
  Stmt *point = stmt_clone(tiler->nest->point, &copies);
  for (int k = 0; k < tiler->panels.count; k++) {
    const Operand *shared = &tiler->nest->operands.items[k];
    Stmt *step = ((Stmt *)map_get(&copies, LAST(shared->loops)))->body;
    Var *cursor = var_new("packed", tiler->panels.items[k]->type), *value = var_new("shared", shared->place->type);
    Unpacking unpacking = {point, expr_clone(shared->place, &copies), expr_var(value)};
    walk_stmt(step, &(Walker){.before_expr = replace_operand, .context = &unpacking});
    block_insert(step, 0, stmt_declare(value, expr_index(expr_var(cursor), expr_var(tiler->lane))));
    block_add(step, next_in_panel(tiler, cursor));
    block_insert(point, 0, stmt_declare(cursor, expr_var(tiler->panels.items[k])));
  }
  return point;
}

// ---- Tiles

// For the lanes from `first` on, as far as their dimension goes.
static Stmt *in_lanes(Tiler *tiler, Stmt *body, const Expr *first) {
  const Dimension *dimension = dimension_at(tiler, tiler->nest->lanes);
  LaneBody lanes = {body,
                    dimension->position,
                    1,
                    .lane = tiler->lane,
                    .lossless = tiler->nest->lossless,
                    .signed_wraps = tiler->site->unit->signed_overflow_wraps};
  Widener widener = {.gang = tiler->gang, .lanes = &lanes, .shapes = shapes_of(&lanes), .out = stmt_block()};
  if (!widener.shapes) {
    tiler->has_failed = true;
    return widener.out;
  }
  block_add(widener.out, stmt_declare(first_lane_of(&widener, dimension->position), first));
  block_add(widener.out, stmt_declare(first_lane_of(&widener, tiler->lane), expr_long(0)));
  Parts *mask = NEW(Parts);
  for (int k = 0; k < tiler->gang.parts; k++) {
    const Expr *start = expr_binary(OP_ADD, first, expr_long((int64_t)k * tiler->gang.lanes));
    const Expr *count =
        library_call("prange_lanes_left", type_long(), EXPRS(lane_count(&widener), start, dimension->trips));
    mask->of[k] = block_define(widener.out, "on", mask_first_lanes(&widener, count));
  }
  widen_body(&widener, mask);
  tiler->needs_wide_lanes |= widener.needs_wide_lanes;
  tiler->has_failed |= widener.failure != NULL;
  return widener.out;
}

static bool changes_panels(const Tiler *tiler, int dimension) {
  FOR_EACH_REF(shared, tiler->nest->operands)
    if (expr_mentions(shared->place, dimension_at(tiler, dimension)->position))
      return true;
  return false;
}

// Takes the next digit off a tile's number, as the tile's first position in one dimension.
static Var *take_digit(Tiler *tiler, Stmt *block, Var *rest, int position, int size) {
  const Dimension *dimension = dimension_at(tiler, position);
  const Expr *count = library_call("prange_pieces", type_long(), EXPRS(dimension->trips, expr_long(size)));
  Var *first = size > 1 ? var_new(format("first_%s", dimension->name), type_long()) : dimension->position;
  block_add(block, stmt_declare(first, expr_binary(OP_MULTIPLY, expr_binary(OP_REMAINDER, expr_var(rest), count),
                                                   expr_long(size))));
  block_add(block, stmt_set(rest, expr_binary(OP_DIVIDE, expr_var(rest), count)));
  tiler->version->trips = expr_binary(OP_MULTIPLY, tiler->version->trips, count);
  return first;
}

static void take_other_digits(Tiler *tiler, Stmt *block, Var *rest, bool of_panels) {
  const Contraction *nest = tiler->nest;
  for (int k = nest->dimensions.count - 1; k >= 0; k--)
    if (k != nest->lanes && k != nest->rows && changes_panels(tiler, k) == of_panels)
      take_digit(tiler, block, rest, k, 1);
}

// Tiles are numbered so that those of one panel are neighbours.
static void add_tile_loop(Tiler *tiler, Stmt *block, Var *begin, Var *end) {
  const Contraction *nest = tiler->nest;
  Stmt *each = stmt_block();
  Var *tile = var_new("tile", type_long()), *packed = block_define(block, "packed_panel", expr_long(-1));
  Var *rest = block_define(each, "rest", expr_var(tile));
  tiler->version->trips = expr_long(1);
  const Expr *first_row = expr_var(take_digit(tiler, each, rest, nest->rows, tiler->rows));
  take_other_digits(tiler, each, rest, false);
  const Expr *panel = expr_var(block_define(each, "wanted_panel", expr_var(rest)));
  const Expr *first_lane = expr_var(take_digit(tiler, each, rest, nest->lanes, tile_width(tiler)));
  take_other_digits(tiler, each, rest, true);

  if (nest->triangle) {
    const Expr *meets = triangle_meets(nest, first_row, expr_binary(OP_ADD, first_row, expr_long(tiler->rows)),
                                       first_lane, expr_binary(OP_ADD, first_lane, expr_long(tile_width(tiler))));
    block_add(each, stmt_if(expr_unary(OP_NOT, meets), stmt_exit(each), NULL));
  }
  Stmt *pack = in_lanes(tiler, packing(tiler), first_lane);
  block_add(pack, stmt_set(packed, panel));
  block_add(each, stmt_if(expr_binary(OP_NOT_EQUAL, panel, expr_var(packed)), pack, NULL));
  const Dimension *rows = dimension_at(tiler, nest->rows);
  Stmt *kernel = unroll_and_jam(point_from_panels(tiler), rows->position, tiler->rows, first_row, rows->trips);
  block_add(each, in_lanes(tiler, kernel, first_lane));
  block_add(block, stmt_counting_loop(tile, expr_var(begin), expr_var(end), each));
}

// Each share takes as large a part of the sweep's iterations as it has of the tiles.
static void add_stores_aside(Tiler *tiler) {
  const Sweep *sweep = tiler->site->sweep;
  CpuVersion *version = tiler->version;
  const Expr *tiles = expr_var(block_define(version->share, "tiles", version->trips));
  const Expr *first =
      library_call("prange_scaled", type_long(), EXPRS(expr_var(sweep->cpu->begin), sweep->trips, tiles));
  const Expr *end = library_call("prange_scaled", type_long(), EXPRS(expr_var(sweep->cpu->end), sweep->trips, tiles));
  block_add(version->share, stmt_counting_loop(sweep->index, first, end, stmt_clone(tiler->nest->aside, NULL)));
  version_require(version, expr_binary(OP_GREATER, version->trips, expr_long(0)));
}

// A share is some of the terms of all sums, for the worker's copy of them; or, where sums are many, some whole sums.
static void add_block_loop(Tiler *tiler) {
  const Sweep *sweep = tiler->site->sweep;
  const SummedBlock *terms = tiler->nest->block;
  CpuVersion *version = tiler->version;
  Var *first_tile = var_new("first_tile", type_long()), *tile_end = var_new("tile_end", type_long());
  const Expr *last_term = expr_var(var_new("terms_end", type_long()));
  const Expr *next = expr_binary(OP_ADD, expr_var(terms->begin), expr_long(SUMMED_BLOCK_STEPS));
  Stmt *each = BLOCK(stmt_declare(terms->end, library_call("prange_least", type_long(), EXPRS(next, last_term))));
  add_tile_loop(tiler, each, first_tile, tile_end);

  const Expr *tiles = version->trips, *begin = expr_var(sweep->cpu->begin), *end = expr_var(sweep->cpu->end);
  const Expr *enough = library_call("prange_least", type_long(), EXPRS(sweep->trips, expr_long(TILES_FOR_OWNERS)));
  version->owns_elements = expr_binary(OP_GREATER_EQUAL, tiles, enough);
  version->trips = expr_select(version->owns_elements, tiles, sweep->trips);
  const Expr *owns = expr_var(block_define(version->share, "owns_tiles", version->owns_elements));
  block_add(version->share, stmt_declare(first_tile, expr_select(owns, begin, expr_long(0))));
  block_add(version->share, stmt_declare(tile_end, expr_select(owns, end, tiles)));
  block_add(version->share, stmt_declare(last_term->var, expr_select(owns, sweep->trips, end)));
  Stmt *loop = stmt_counting_loop(terms->begin, expr_select(owns, expr_long(0), begin), last_term, each);
  loop->step = BLOCK(stmt_set(terms->begin, next));
  block_add(version->share, loop);
  if (site_minds_costs(tiler->site))
    version_require(version, expr_binary(OP_GREATER_EQUAL, sweep->trips, expr_long(FEWEST_STEPS)));
}

// ---- Versions

// An operand that two rows read is written by neither, which makes packing it safe.
static void require_sizes(const Tiler *tiler, bool has_narrower) {
  CpuVersion *version = tiler->version;
  const Expr *columns = dimension_at(tiler, tiler->nest->lanes)->trips;
  int fewest_columns = has_narrower ? tile_width(tiler) * 3 / 4 : tiler->gang.parts > 1 ? tiler->gang.lanes : 2;
  int fewest_rows = tiler->rows;
  if (!site_minds_costs(tiler->site)) {
    fewest_rows = 2;
    fewest_columns = tiler->gang.parts > 1 ? fewest_columns : 0;
  }
  version_require(version,
                  expr_binary(OP_GREATER_EQUAL, dimension_at(tiler, tiler->nest->rows)->trips, expr_long(fewest_rows)));
  version_require(version, expr_binary(OP_GREATER, columns, expr_long(fewest_columns)));
  if (has_narrower)
    version_require(version,
                    library_call("prange_fills_tiles", type_int(), EXPRS(columns, expr_long(tile_width(tiler)))));
  const Expr *most_bytes = expr_int(type_wide(), has_narrower ? CACHED_PANEL_BYTES : MOST_PANEL_BYTES);
  version_require(version, expr_binary(OP_LESS_EQUAL, tiler->panel_bytes, most_bytes));
}

static int sums_in_point(const Contraction *nest) {
  LaneBody lanes = {nest->point, nest->dimensions.items[nest->lanes].position, 1, .lossless = nest->lossless};
  int sums = count_live_vectors(shapes_of(&lanes));
  return sums ? sums : 1;
}

static Tiler tile(const Site *site, const Contraction *nest, Isa isa, int parts) {
  int rows = (parts > 1 ? isa_registers(isa) * 3 / 4 : NARROW_TILE_SUMS) / (parts * sums_in_point(nest));
  for (int lanes = isa_vector_bytes(isa) / 4; rows >= 2; lanes /= 2) {
    const char *name = format("%s_%dx%d", isa_name(isa), rows, lanes * parts);
    Tiler tiler = {site,
                   nest,
                   {isa, site->unit->settings.fp, lanes, parts},
                   rows,
                   version_new(site->sweep, name, isa),
                   .lane = var_new("lane", type_long())};
    tiler.version->granule = nest->triangle ? TILES_FOR_PACKING : 1;
    reserve_panels(&tiler);
    if (nest->block)
      add_block_loop(&tiler);
    else
      add_tile_loop(&tiler, tiler.version->share, site->sweep->cpu->begin, site->sweep->cpu->end);
    if (nest->aside)
      add_stores_aside(&tiler);
    if (tiler.has_failed || !tiler.needs_wide_lanes)
      return tiler;
  }
  return (Tiler){.has_failed = true};
}

static void explain(const Site *site, const Contraction *nest, Strings shapes) {
  const char *rows = nest->dimensions.items[nest->rows].name, *lanes = nest->dimensions.items[nest->lanes].name;
  withdraw_sharing_remark(site);
  if (nest->is_interchanged)
    site_remark(site,
                (Remark){REMARK_NEST, .text = "loops interchanged, so that those which accumulate are innermost"});
  site_remark(site,
              (Remark){REMARK_NEST,
                       .text = format(
                           "tiled into registers along '%s' and '%s', with the operands that change along '%s' packed",
                           rows, lanes, lanes)});
  site_remark(site, (Remark){REMARK_CHOICE, .text = format("register tiles of %s; vector lanes run the loop over '%s'",
                                                           string_join(shapes, " or "), lanes)});
}

bool add_tiled_versions(const Site *site, Isa isa, bool explains, CpuVersions *versions) {
  bool is_wanted = pass_is_enabled(site->unit, "tiling") && !site->plan->clauses.tile.count;
  const Contraction *nest = is_wanted ? find_contraction(site) : NULL;
  Strings shapes = {0};
  for (int parts = isa == ISA_AVX512 ? 4 : 2; nest && parts >= 1; parts /= 2) {
    Tiler tiler = tile(site, nest, isa, parts);
    if (tiler.has_failed)
      continue;
    require_sizes(&tiler, parts > 2);
    PUSH(*versions, tiler.version);
    PUSH(shapes, format("%d by %d", tiler.rows, tile_width(&tiler)));
  }
  if (shapes.count && explains)
    explain(site, nest, shapes);
  return shapes.count > 0;
}
