// runtime/tune/search.c: see search.h.
#include "runtime/tune/search.h"

enum { WINNING_POINTS = 8, LOSING_POINTS = 4 };

// Ratios of the challenger's time to the champion's. A clear result counts twice.
static const double win = 0.98, clear_win = 0.8, clear_loss = 1.1, rout = 4;
static const double costly_seconds = 0.01;

static bool is_untuned(Choice choice) { return choice_equal(choice, (Choice){0}); }

static bool find_challenger(Search *search, const Space *space) {
  for (; search->knob < search->round_end; search->knob++, search->option = 0) {
    while (++search->option < space->option_counts[search->knob]) {
      search->challenger = search->champion;
      search->challenger.options[search->knob] = (unsigned char)search->option;
      if (space->admit(&search->challenger, space->context) && !choice_equal(search->challenger, search->champion))
        return true;
    }
  }
  if (search->round_end < PRANGE_MOST_KNOBS)
    return false;
  search->round_end = search->last_winner;
  search->knob = 0;
  return find_challenger(search, space);
}

static void start_duel(Search *search, const Space *space, double budget) {
  search->turn = search->wins = search->losses = search->won_pairs = 0;
  search->ratios = 0;
  if (search->spent < budget && find_challenger(search, space))
    return;
  search->phase = is_untuned(search->champion) ? PHASE_DONE : PHASE_CONFIRMING;
  search->challenger = search->champion;
  search->champion = (Choice){0};
}

void prange_search_start(Search *search, const Space *space, double budget) {
  *search = (Search){.phase = PHASE_EXPLORING, .round_end = PRANGE_MOST_KNOBS, .speedup = 1};
  start_duel(search, space, budget);
}

static void end_duel(Search *search, const Space *space, double budget, bool has_won) {
  search->duels++;
  if (has_won) {
    search->champion = search->challenger;
    search->last_winner = search->knob;
  }
  if (search->phase == PHASE_EXPLORING) {
    start_duel(search, space, budget);
  } else {
    search->phase = PHASE_DONE;
    search->speedup = has_won ? search->won_pairs / search->ratios : 1;
  }
}

void prange_search_forfeit(Search *search, const Space *space, double budget) {
  end_duel(search, space, budget, false);
}

// The two take turns at going first, so that neither a trend nor a rhythm in the calls favours one.
static bool is_challengers_turn(const Search *search) {
  return search->phase != PHASE_DONE && (search->turn % 4 == 1 || search->turn % 4 == 2);
}

Choice prange_search_next(const Search *search) {
  return is_challengers_turn(search) ? search->challenger : search->champion;
}

Choice prange_search_best(const Search *search) {
  return search->phase == PHASE_CONFIRMING ? search->challenger : search->champion;
}

static int points_lost(const Search *search, double ratio, double seconds_lost) {
  if (search->phase == PHASE_EXPLORING && ratio > rout && seconds_lost > costly_seconds)
    return LOSING_POINTS;
  if (search->turn == 2 && ratio < rout) // its first call met cold caches
    return 0;
  return ratio > clear_loss ? 2 : 1;
}

static void score(Search *search, double ratio, double seconds_lost) {
  search->ratio = ratio;
  search->spent += seconds_lost > 0 ? seconds_lost : 0;
  if (ratio < win) {
    search->wins += ratio < clear_win ? 2 : 1;
    search->ratios += ratio;
    search->won_pairs++;
  } else {
    search->losses += points_lost(search, ratio, seconds_lost);
  }
}

bool prange_search_record(Search *search, const Space *space, double budget, double seconds, double work) {
  double cost = seconds / work;
  bool is_challengers = is_challengers_turn(search);
  if (search->turn++ % 2 == 0) {
    search->earlier = cost;
    return false;
  }
  double challengers = is_challengers ? cost : search->earlier, champions = is_challengers ? search->earlier : cost;
  score(search, challengers / champions, (challengers - champions) * work);
  if (search->wins < WINNING_POINTS && search->losses < LOSING_POINTS)
    return false;
  if (search->ratio > rout && search->phase == PHASE_EXPLORING && space->is_ranked[search->knob])
    search->option = space->option_counts[search->knob];
  end_duel(search, space, budget, search->wins >= WINNING_POINTS);
  return true;
}

int prange_search_duels_left(const Search *search, const Space *space) {
  if (search->phase != PHASE_EXPLORING)
    return search->phase == PHASE_CONFIRMING;
  Search rest = *search;
  int count = 1 + !is_untuned(search->champion);
  while (find_challenger(&rest, space))
    count++;
  return count;
}
