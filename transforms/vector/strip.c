#include "transforms/vector/strip.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/prefetch.h"
#include "transforms/cpu/update.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/carry.h"
#include "transforms/vector/complex.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/interleave.h"
#include "transforms/vector/rows.h"
#include "transforms/vector/stream.h"

// In the IR's nodes, for all parts together.
enum { MOST_GANG_SIZE = 900, MOST_BODY_SIZE = 4000 };
enum { VECTORS_TO_ALIGN = 32 }; // fewer do not repay one more masked vector
static const double setup_cycles = 6;

typedef struct Stripper {
  const Site *site;
  CpuVersion *version;
  const Stmt *iteration; // the sweep's body, with `lanes.body` in it
  LaneBody lanes;
  Carries carries;
  const Expr *first, *trips; // long; evaluated once
  double expected_trips;
  Var *found;     // of a search, the state that tells of a hit
  Stmt *in_order; // the same loop without lanes

  const Shapes *shapes;
  Interleaving interleaving;
} Stripper;

// The variables of the generated loops.
typedef struct Progress {
  Var *at, *left;
  Var *head; // lanes to run before the stores are aligned; NULL if nothing streams
} Progress;

// ---- The gang

// Several vectors at once hide the latency of what iterations hand on, as long as they fit the registers.
static int choose_parts(const Stripper *stripper, int lanes) {
  const Stmt *body = stripper->lanes.body;
  int live = count_live_vectors(stripper->shapes);
  int parts = live && !stripper->interleaving.arrays.count ? 4 : 2;
  while (parts > 1 && (parts * live > isa_registers(stripper->version->isa) * 3 / 4 ||
                       parts * stmt_size(body) > MOST_GANG_SIZE || parts * lanes > stripper->expected_trips))
    parts /= 2;
  return parts;
}

// ---- Streaming

// Where the store goes in the loop's first iteration; NULL if that cannot be told beforehand.
static const Expr *first_destination(const Stripper *stripper, const Stmt *store, Var *at) {
  const LaneBody *lanes = &stripper->lanes;
  const Expr *address = expand_definitions(lanes->body, expr_address(store->target));
  if (expr_may_trap(address) || expr_mentions_any(address, stmt_written_variables(lanes->body)))
    return NULL;
  return expr_substitute(address, lanes->counter, expr_cast(lanes->counter->type, expr_var(at)));
}

// Aligning shifts iterations between lanes, which floating-point sums can tell.
static void plan_streams(const Stripper *stripper, Widener *widener, Progress *progress) {
  Gang gang = widener->gang;
  if (gang.fp != FP_FAST && stripper->carries.count)
    return;
  FOR_EACH(store, stripper->lanes.body->statements) {
    if (!stmt_is_store(store) || !is_contiguous(widener, store->target) || store->target->type->size < 4)
      continue;
    const Expr *bytes = streamable_bytes(stripper->site, stripper->iteration, store);
    const Expr *destination = bytes ? first_destination(stripper, store, progress->at) : NULL;
    if (!destination)
      continue;
    const Expr *streams =
        library_call("prange_team_streams", type_int(), EXPRS(expr_var(stripper->site->sweep->cpu->team), bytes));
    streams = expr_var(block_define(stripper->version->share, "streams", streams));
    map_put(&widener->streams, store, streams);
    const Expr *misalignment =
        library_call("prange_lanes_to_alignment", type_long(), EXPRS(lane_count(widener), destination));
    const Expr *is_long =
        expr_binary(OP_GREATER, expr_var(progress->left), expr_long((long)VECTORS_TO_ALIGN * gang.lanes));
    const Expr *aligns = expr_binary(OP_OR_ELSE, streams, is_long);
    if (!progress->head)
      progress->head = block_define(widener->out, "head", expr_select(aligns, misalignment, expr_long(0)));
  }
}

// ---- The loops

static void advance(const Stripper *stripper, Stmt *block, Progress progress, const Expr *lanes) {
  const Expr *distance = expr_binary(OP_MULTIPLY, lanes, expr_long(stripper->lanes.step));
  block_add(block,
            stmt_set(progress.at, expr_binary(OP_ADD, expr_var(progress.at), expr_cast(progress.at->type, distance))));
  block_add(block, stmt_set(progress.left, expr_binary(OP_SUBTRACT, expr_var(progress.left), lanes)));
}

// A search is over once any lane has a hit.
static void stop_at_hit(const Stripper *stripper, Widener *widener, Progress progress) {
  if (!stripper->found)
    return;
  const Expr *none = fold_identity((Fold){.op = COMBINE_FIRST}, stripper->found->type), *hits = NULL;
  for (int k = 0; k < widener->gang.parts; k++) {
    const Expr *more = widen_test((Part){widener, k, NULL}, expr_binary(OP_NOT_EQUAL, expr_var(stripper->found), none));
    hits = hits ? mask_or(widener, hits, more) : more;
  }
  block_add(widener->out, stmt_if(mask_bits(widener, hits), stmt_set(progress.left, expr_long(0)), NULL));
}

static Stmt *full_gangs(const Stripper *stripper, Widener *widener, Progress progress) {
  const Expr *width = expr_long((int64_t)widener->gang.lanes * widener->gang.parts);
  Stmt *loop = stmt_new(STMT_LOOP, (Loc){0});
  loop->value = expr_binary(OP_GREATER_EQUAL, expr_var(progress.left), width);
  widener->out = loop->body;
  widen_body(widener, NULL);
  stop_at_hit(stripper, widener, progress);
  advance(stripper, loop->step, progress, width);
  return loop;
}

static void add_masked_vector(const Stripper *stripper, Widener *widener, Progress progress) {
  const Expr *most = expr_long(widener->gang.lanes);
  if (progress.head)
    most = expr_select(expr_var(progress.head), expr_var(progress.head), most);
  const Expr *count =
      hold(widener, "count", library_call("prange_least", type_long(), EXPRS(expr_var(progress.left), most)));
  int parts = widener->gang.parts;
  widener->gang.parts = 1;
  widen_body(widener, MAKE(Parts, {block_define(widener->out, "on", mask_first_lanes(widener, count))}));
  advance(stripper, widener->out, progress, count);
  stop_at_hit(stripper, widener, progress);
  if (progress.head)
    block_add(widener->out, stmt_set(progress.head, expr_long(0)));
  widener->gang.parts = parts;
}

// Returns the price of the expected trips.
static double add_loops(const Stripper *stripper, Widener *widener, Progress progress) {
  Stmt *block = widener->out, *rest = stmt_new(STMT_LOOP, (Loc){0});
  double setup = widener->cycles;
  Stmt *gangs = full_gangs(stripper, widener, progress);
  double gang_cycles = widener->cycles - setup;
  if (progress.head)
    block_add(rest->test, stmt_if(expr_unary(OP_NOT, expr_var(progress.head)), gangs, NULL));
  else
    block_add(block, gangs);
  rest->value = expr_binary(OP_GREATER, expr_var(progress.left), expr_long(0));
  widener->out = rest->body;
  add_masked_vector(stripper, widener, progress);
  block_add(block, rest);
  widener->out = block;

  int lanes = widener->gang.lanes, width = lanes * widener->gang.parts;
  int64_t trips = (int64_t)stripper->expected_trips, gang_count = trips / width,
          vector_count = (trips % width + lanes - 1) / lanes;
  return (double)gang_count * gang_cycles + (double)vector_count * (widener->cycles - setup - gang_cycles);
}

static Strip strip_with(const Stripper *stripper, Widener *widener) {
  Gang gang = widener->gang;
  Stmt *code = widener->out = stmt_block();
  const Interleaving *interleaving = &stripper->interleaving;
  Progress progress = {.at = first_lane_of(widener, stripper->lanes.counter)};
  block_add(code, stmt_declare(progress.at, expr_cast(progress.at->type, stripper->first)));
  progress.left = block_define(code, "left", stripper->trips);
  if (interleaving->arrays.count)
    block_add(code, stmt_declare(first_lane_of(widener, interleaving->lane), expr_long(0)));
  interleave_reserve(interleaving, gang.lanes * gang.parts, stripper->site->sweep, stripper->version, code);
  plan_streams(stripper, widener, &progress);
  carry_start(widener, stripper->carries);
  double cycles = add_loops(stripper, widener, progress);
  widener->cycles = setup_cycles;
  carry_finish(widener, stripper->carries, stmt_clone(stripper->in_order, NULL));
  return (Strip){widener->failure ? NULL : code, widener->failure,           gang,
                 cycles + widener->cycles,       interleaving->arrays.count, progress.head != NULL};
}

// Whether running the loop twice leaves memory as running it once does.
static bool require_repeatable(const Stripper *stripper) {
  const Stmt *loop = stripper->in_order, *scope = stmt_contains(stripper->iteration, loop) ? stripper->iteration : loop;
  FOR_EACH(stmt, stmt_descendants(loop)) {
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_UPDATE)
      return false;
    FOR_EACH(read, stmt_own_reads(stmt))
      FOR_EACH(store, stmt_descendants(loop))
        if (read->kind != EXPR_VAR && stmt_is_store(store) &&
            !require_apart(stripper->site, stripper->version, access_origin(scope, read),
                           access_origin(scope, store->target)))
          return false;
  }
  return true;
}

typedef struct Trial {
  Strip strip;
  bool is_too_wide;
  CpuVersion *version; // a copy, with what the strip needs
} Trial;

static Trial try_gang(const Stripper *original, int lanes, bool takes_wide_in_turn) {
  Stripper stripper = *original;
  CpuVersion *version = stripper.version = arena_copy(original->version, sizeof *version);
  version->buffers = LIST_COPY(version->buffers);
  version->share = stmt_block();
  Widener widener = {.gang = {version->isa, stripper.site->unit->settings.fp, lanes, choose_parts(&stripper, lanes)},
                     .lanes = &stripper.lanes,
                     .shapes = stripper.shapes,
                     .cpu = stripper.site->sweep->cpu,
                     .prefetched = streamed_loads(stripper.site, stripper.iteration, stripper.lanes.body),
                     .frequency = 1,
                     .takes_wide_in_turn = takes_wide_in_turn};
  Strip strip = strip_with(&stripper, &widener);
  return (Trial){strip, widener.needs_wide_lanes && !widener.failure, version};
}

static Strip adopt(const Stripper *stripper, Trial trial) {
  block_add_all(stripper->version->share, trial.version->share);
  stripper->version->buffers = trial.version->buffers;
  stripper->version->condition = trial.version->condition;
  return trial.strip;
}

// The lanes are as many as the widest varying value allows, which only a trial can tell.
static Strip strip_real_numbers(Stripper *stripper) {
  const Unit *unit = stripper->site->unit;
  if (stmt_size(stripper->lanes.body) > MOST_BODY_SIZE)
    return (Strip){.failure = "its body is too large"};
  if (carries_mind_nan(stripper->carries) && !require_repeatable(stripper))
    return (Strip){.failure = "after a NaN it would have to run again, and it changes what it reads"};
  stripper->interleaving = interleave_arrays(stripper->lanes.body);
  if (stripper->interleaving.failure)
    return (Strip){.failure = stripper->interleaving.failure};
  stripper->lanes.lane = stripper->interleaving.lane;
  stripper->lanes.signed_wraps = unit->signed_overflow_wraps;
  stripper->lanes.carried = carried_variables(stripper->carries);
  if (!(stripper->shapes = shapes_of(&stripper->lanes)))
    return (Strip){.failure = "its body is too large"};

  int lanes = isa_vector_bytes(stripper->version->isa) / 4;
  Trial narrow = try_gang(stripper, lanes, false);
  if (!narrow.is_too_wide)
    return adopt(stripper, narrow);
  Trial halved = try_gang(stripper, lanes / 2, false);
  // Only around an inner loop can the few wide values be cheap enough.
  if (!halved.strip.code || !stmt_has_kind(stripper->lanes.body, STMT_LOOP))
    return adopt(stripper, halved);
  Trial mixed = try_gang(stripper, lanes, true);
  bool is_better = mixed.strip.code && !mixed.is_too_wide && mixed.strip.cycles < 0.8 * halved.strip.cycles;
  return adopt(stripper, is_better ? mixed : halved);
}

// The formulas for the parts round otherwise than the C library does.
static Strip strip(Stripper *stripper) {
  Stmt *body = stripper->lanes.body;
  if (stripper->site->unit->settings.fp == FP_STRICT || !computes_with_complex_numbers(body))
    return strip_real_numbers(stripper);
  const SplitSums *sums = split_complex_numbers(body, &stripper->carries);
  if (!sums)
    return (Strip){.failure = "its complex numbers cannot be split into their parts"};
  Strip result = strip_real_numbers(stripper);
  if (result.code) {
    block_add(sums->before, result.code);
    block_add_all(sums->before, sums->after);
    result.code = sums->before;
  }
  return result;
}

// Such a loop is run the other way, so that its lanes go up through memory.
static bool counts_down(const Sweep *sweep) {
  const Shapes *shapes =
      shapes_of(MAKE(LaneBody, sweep->body, sweep->index, 1, .lossless = lossless_conversions(sweep)));
  Shape shape = shapes && sweep->counter ? shape_of_variable(shapes, sweep->counter) : (Shape){0};
  return shape.kind == SHAPE_LINEAR && shape.stride->kind == EXPR_INT && (int64_t)shape.stride->bits < 0;
}

Strip strip_sweep(const Site *site, CpuVersion *version, const Stmt *body) {
  const Sweep *sweep = site->sweep;
  const CpuSweep *cpu = sweep->cpu;
  Stmt *copy = stmt_clone(body, NULL);
  copy_reused_rows(site, copy);
  Stripper stripper = {site,
                       version,
                       copy,
                       {copy, sweep->index, 1, .lossless = lossless_conversions(sweep)},
                       .first = expr_var(cpu->begin),
                       .trips = expr_binary(OP_SUBTRACT, expr_var(cpu->end), expr_var(cpu->begin)),
                       .expected_trips = EXPECTED_SHARE,
                       .found = cpu->first,
                       .in_order = version_share_loop(sweep, (Stmt *)body)};
  const char *failure = carry_accumulations(&stripper.carries, sweep, site->unit->settings.fp, copy);
  if (counts_down(sweep) && carries_ignore_order(stripper.carries)) {
    stripper.lanes.step = -1;
    stripper.first = expr_binary(OP_SUBTRACT, expr_var(cpu->end), expr_long(1));
  }
  return failure ? (Strip){.failure = failure} : strip(&stripper);
}

// ---- Inner loops

static Stmt *lower_update(Stmt *stmt, void *cpu) {
  return stmt->kind == STMT_UPDATE ? update_privately(cpu, stmt) : stmt;
}

static const Expr *count_trips(const Stmt *loop) {
  const InnerLoop *inner = loop->inner;
  const Expr *first = expr_cast(type_long(), loop_first_value(loop)), *upper = expr_cast(type_long(), inner->upper);
  const Expr *distance =
      inner->step > 0 ? wrapping_binary(OP_SUBTRACT, upper, first) : wrapping_binary(OP_SUBTRACT, first, upper);
  int64_t stride = inner->step > 0 ? inner->step : -inner->step;
  const Expr *trips = expr_binary(OP_DIVIDE, expr_binary(OP_ADD, distance, expr_long(stride - 1)), expr_long(stride));
  return expr_select(loop_has_trips(loop), trips, expr_long(0));
}

// A few trips of a light loop do not repay setting the lanes up and merging them.
static Stmt *with_scalar_bypass(const Stmt *loop, const Strip *strip, const Expr *trips) {
  double cycles_per_trip = stmt_cycles(loop) / loop_expected_trips(loop);
  int64_t fewest = (int64_t)(3 * setup_cycles / (cycles_per_trip + 1));
  if (fewest < 2 || loop_has_constant_trips(loop))
    return strip->code;
  return stmt_if(expr_binary(OP_LESS_EQUAL, trips, expr_long(fewest)), stmt_clone(loop, NULL), strip->code);
}

Strip strip_inner_loop(const Site *site, CpuVersion *version, const Stmt *body, const Stmt *loop) {
  const InnerLoop *inner = loop->inner;
  Stmt *copy = stmt_clone(loop->body, NULL), *block = stmt_block();
  if (!site->sweep->cpu->has_windows)
    walk_stmt(copy, &(Walker){.after_stmt = lower_update, .context = site->sweep->cpu});
  const Expr *trips = expr_var(block_define(block, "trips", count_trips(loop)));
  Stripper stripper = {site,
                       version,
                       BLOCK((Stmt *)body, copy),
                       {copy, inner->counter, .step = inner->step},
                       .first = loop_first_value(loop),
                       .trips = trips,
                       .expected_trips = loop_expected_trips(loop),
                       .in_order = (Stmt *)loop};
  if (inner->step < 0) {
    stripper.lanes.step = -inner->step;
    stripper.first = loop_counter_after(loop, expr_binary(OP_SUBTRACT, trips, expr_long(1)));
  }
  const char *failure = carry_reductions(&stripper.carries, site->sweep, inner, site->unit->settings.fp, copy);
  Strip result = failure ? (Strip){.failure = failure} : strip(&stripper);
  if (!result.code)
    return result;
  if (!loop->init->statements.items[0]->var) {
    const Expr *last = expr_var(block_define(block, "last", loop_counter_after(loop, trips)));
    block_add(result.code, stmt_set(inner->counter, last));
  }
  block_add(block, site_minds_costs(site) ? with_scalar_bypass(loop, &result, trips) : result.code);
  result.code = block;
  return result;
}
