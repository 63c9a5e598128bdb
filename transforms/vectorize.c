// transforms/vectorize.c: which loops of a sweep get vector lanes, and so which versions it has.
// Any independent loop can have them, be it the sweep itself, a middle loop or an innermost one, but only one of each
// nest. Each candidate is generated and priced, and the cheapest choice wins.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/prepare.h"
#include "transforms/cpu/segments.h"
#include "transforms/cpu/sharing.h"
#include "transforms/nests/nest.h"
#include "transforms/passes.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/narrow.h"
#include "transforms/vector/strip.h"
#include "transforms/vector/tile.h"

enum {
  MOST_CANDIDATES = 64,  // inner loops of one sweep that are tried
  TRIPS_FOR_LANES = 128, // a sweep with fewer cannot fill both lanes and threads
  TRIPS_FOR_FORCED_LANES = 16,
  TRIPS_FOR_NARROW_LANES = 64,
  CYCLES_PER_WINDOW = 2, // to test one update
};

// Loops are replaced only when all are generated, since each looks at the body around it.
typedef struct Replacement {
  Stmt **place, *code;
} Replacement;

// The choice for one instruction set.
typedef struct Chooser {
  const Site *site;
  Isa isa;
  bool explains;
  CpuVersions *versions;
  Stmt *body;
  Map prices;  // of the inner loops that are better off in lanes
  Map reasons; // why the others are not
  CpuVersion *version;
  LIST(Replacement) replacements;
  bool streams;
} Chooser;

static bool is_candidate(const Stmt *loop) {
  return is_plain_counted(loop) && (loop->inner->is_independent || loop->inner->is_independent_without_nan);
}

// The prices are rough, so a small gain does not count.
static bool pays(const Site *site, const Strip *strip, double cycles_without) {
  return strip->code && (!site_minds_costs(site) || 1.2 * strip->cycles < cycles_without);
}

// A window is seldom as wide as a vector.
static double likely_waste(const Stmt *loop) {
  return loop->inner->is_window && !loop_has_constant_trips(loop) ? 4 : 1;
}

// ---- Remarks

static void explain_lanes(const Chooser *chooser, Loc loc, const char *loop, const Strip *strip) {
  if (!chooser->explains)
    return;
  Gang gang = strip->gang;
  const char *lanes = gang.isa == ISA_AVX512 ? format("%d with AVX-512, %d with AVX2", gang.lanes, gang.lanes / 2)
                                             : format("%d with AVX2", gang.lanes);
  const char *text = format("vector lanes run %s (%s)%s%s%s", loop, lanes,
                            gang.parts > 1 ? format(", %d vectors at a time", gang.parts) : "",
                            strip->interleaved_arrays ? ", with private arrays interleaved by lane" : "",
                            strip->streams ? "; large outputs bypass the caches" : "");
  site_remark(chooser->site, (Remark){REMARK_CHOICE, .loc = loc, .text = text});
}

static void explain_miss(const Chooser *chooser, Loc loc, const char *loop, const char *why) {
  if (chooser->explains)
    site_remark(chooser->site, (Remark){REMARK_CHOICE, .is_missed = true, .loc = loc,
                                        .text = format("no vector lanes for %s: %s", loop, why)});
}

static const char *why_not(const Strip *strip) {
  return strip->failure ? strip->failure : "scattered accesses, branches or calls would cost what the lanes gain";
}

static const char *loop_title(const Stmt *loop) { return format("the loop over '%s'", loop->inner->counter->name); }

// ---- Versions

static void finish_version(const Chooser *chooser, CpuVersion *version, bool streams) {
  if (streams)
    block_add(version->share, library_statement("prange_end_streaming", (Exprs){0}));
  version_lower(chooser->site->sweep, version);
  if (!version->condition || !expr_is_int(version->condition, 0))
    PUSH(*chooser->versions, version);
}

// Prices the inner loops from the inside out, and returns the price of one iteration of the sweep.
static double choose_inner_loops(Chooser *chooser) {
  Stmts statements = stmt_descendants(chooser->body);
  for (int k = statements.count - 1, tried = 0; k >= 0 && tried < MOST_CANDIDATES; k--) {
    const Stmt *loop = statements.items[k];
    if (!is_candidate(loop))
      continue;
    tried++;
    CpuVersion *trial = version_new(chooser->site->sweep, NULL, chooser->isa);
    Strip strip = strip_inner_loop(chooser->site, trial, chooser->body, loop);
    if (pays(chooser->site, &strip, stmt_cycles_given(loop, &chooser->prices)))
      map_put(&chooser->prices, loop, MAKE(double, strip.cycles *likely_waste(loop)));
    else
      map_put(&chooser->reasons, loop, why_not(&strip));
  }
  return stmt_cycles_given(chooser->body, &chooser->prices);
}

// Returns whether any loop inside got lanes.
static bool put_in_lanes(Chooser *chooser, Stmt *stmt) {
  bool has_lanes = false;
  Stmts children = stmt_children(stmt);
  for (int k = 0; k < children.count; k++) {
    Stmt *child = children.items[k];
    Strip strip = {0};
    if (map_get(&chooser->prices, child))
      strip = strip_inner_loop(chooser->site, chooser->version, chooser->body, child);
    if (strip.code) {
      explain_lanes(chooser, child->loc, loop_title(child), &strip);
      PUSH(chooser->replacements, (Replacement){&children.items[k], strip.code});
      chooser->streams |= strip.streams;
      has_lanes = true;
    } else if (put_in_lanes(chooser, child)) {
      has_lanes = true;
    } else if (map_get(&chooser->reasons, child)) {
      explain_miss(chooser, child->loc, loop_title(child), map_get(&chooser->reasons, child));
    }
  }
  return has_lanes;
}

// `cut` runs the chooser's body for a share.
static bool add_version_around(Chooser *chooser, const char *name, const CpuVersion *cut) {
  CpuVersion *version = chooser->version = version_new(chooser->site->sweep, name, chooser->isa);
  if (!put_in_lanes(chooser, chooser->body))
    return false;
  FOR_EACH_REF(replacement, chooser->replacements)
    *replacement->place = replacement->code;
  block_add_all(version->share, cut->share);
  version->trips = cut->trips;
  version->granule = cut->granule;
  finish_version(chooser, version, chooser->streams);
  return true;
}

static bool add_inner_version(Chooser *chooser, const char *name) {
  CpuVersion *cut = version_new(chooser->site->sweep, name, chooser->isa);
  share_out(chooser->site, cut, chooser->body);
  return add_version_around(chooser, name, cut);
}

static bool add_joined_version(Chooser chooser) {
  const Site *site = chooser.site;
  if (!site->sweep->measures.count || !(chooser.body = join_segments(site, prepared_body(site))))
    return false;
  CpuVersion *cut = version_new(site->sweep, NULL, chooser.isa);
  block_add(cut->share, chooser.body);
  choose_inner_loops(&chooser);
  return add_version_around(&chooser, isa_name(chooser.isa), cut);
}

static const char *sweep_obstacle(const Site *site) {
  if (site->sweep->is_wavefront)
    return "its iterations wait for each other";
  if (site->sweep->cpu->chunk)
    return "the pragma sets the size of a share";
  return wants_blocks(site) ? "it is tiled" : NULL;
}

// Where prange has no lanes, the C compiler may still find some, and it has newer instructions.
static void add_plain_version(const Chooser *chooser) {
  CpuVersion *version = version_new(chooser->site->sweep, format("%s_plain", isa_name(chooser->isa)), chooser->isa);
  share_out(chooser->site, version, prepared_body(chooser->site));
  finish_version(chooser, version, false);
}

static void add_lane_versions(Chooser *chooser) {
  const Site *site = chooser->site;
  const char *name = isa_name(chooser->isa), *obstacle = sweep_obstacle(site);
  double inner_cycles = choose_inner_loops(chooser);
  if (site->sweep->cpu->has_windows)
    inner_cycles += CYCLES_PER_WINDOW * site->sweep->arrays.count;
  CpuVersion *version = version_new(site->sweep, name, chooser->isa);
  Strip strip = obstacle ? (Strip){.failure = obstacle} : strip_sweep(site, version, chooser->body);
  if (!pays(site, &strip, EXPECTED_SHARE * inner_cycles)) {
    if (add_inner_version(chooser, name))
      return;
    explain_miss(chooser, (Loc){0}, "this loop", why_not(&strip));
    if (chooser->isa == ISA_AVX2)
      add_plain_version(chooser);
    return;
  }
  if (chooser->explains)
    withdraw_sharing_remark(site);
  explain_lanes(chooser, (Loc){0}, "this loop's iterations", &strip);
  block_add(version->share, strip.code);
  version->granule = (int64_t)strip.gang.lanes * strip.gang.parts;
  bool has_alternative =
      chooser->prices.count || (may_recut(site) && perfectly_nested_loop(site, chooser->body, chooser->body));
  const Expr *fewest = expr_long(site_minds_costs(site) ? TRIPS_FOR_LANES : TRIPS_FOR_FORCED_LANES);
  if (has_alternative)
    version_require(version, expr_binary(OP_GREATER_EQUAL, site->sweep->trips, fewest));
  finish_version(chooser, version, strip.streams);
  chooser->explains = false;
  if (version->condition)
    add_inner_version(chooser, format("%s_inner", name));
}

// Whether that holds for each innermost loop.
static bool has_only_narrow_loops(const Site *site, Stmt *body) {
  if (!stmt_has_kind(body, STMT_LOOP))
    return suits_narrow_lanes(site, body, site->sweep->index, 1);
  FOR_EACH(loop, stmt_innermost_loops(body))
    if (!is_candidate(loop) || loop_expected_trips(loop) < TRIPS_FOR_NARROW_LANES ||
        !suits_narrow_lanes(site, loop->body, loop->inner->counter, loop->inner->step))
      return false;
  return true;
}

static void add_narrow_version(const Chooser *chooser) {
  const char *text = "vector lanes are left to the C compiler, since it fits more bytes or shorts into a vector";
  if (chooser->explains)
    site_remark(chooser->site, (Remark){REMARK_CHOICE, .text = text});
  add_plain_version(chooser);
}

static void vectorize_sweep(const Site *site) {
  static const Isa fast[] = {ISA_AVX512, ISA_AVX2}, strict[] = {ISA_EXACT_AVX2};
  CpuSweep *cpu = site->sweep->cpu;
  bool is_strict = site->unit->settings.fp == FP_STRICT;
  CpuVersions versions = {0};
  for (int k = 0; k < (is_strict ? COUNT_OF(strict) : COUNT_OF(fast)); k++) {
    Chooser chooser = {site, is_strict ? strict[k] : fast[k], k == 0, &versions, .body = prepared_body(site)};
    if (add_tiled_versions(site, chooser.isa, chooser.explains, &versions))
      chooser.explains = false;
    if (has_only_narrow_loops(site, chooser.body))
      add_narrow_version(&chooser);
    else if (!add_joined_version(chooser))
      add_lane_versions(&chooser);
  }
  PUSH(versions, LAST(cpu->versions));
  cpu->versions = versions;
}

void vectorize_sweeps(Unit *unit) {
  FOR_EACH(plan, unit_plans(unit))
    FOR_EACH(sweep, plan_cpu_sweeps(plan))
      if (!sweep->records_touches && !sweep->cpu->stand_in)
        vectorize_sweep(&(Site){unit, plan, sweep});
}
