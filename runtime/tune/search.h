// runtime/tune/search.h: which variant a loop's next call should run, so as to find the fastest.
// One knob is turned at a time, and each such challenger meets the champion in a duel of neighbouring calls. A second
// round revisits the knobs that a later win may have upset. At the end the champion must beat the untuned variant once
// more. In doubt the incumbent stays, so noise costs gains only.
#pragma once
#include <prange/tune.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

// An option for each knob. All zeros is what the untuned program does.
typedef struct Choice {
  unsigned char options[PRANGE_MOST_KNOBS];
} Choice;

static inline bool choice_equal(Choice a, Choice b) { return __builtin_memcmp(&a, &b, sizeof a) == 0; }

typedef struct Space {
  int option_counts[PRANGE_MOST_KNOBS];
  bool is_ranked[PRANGE_MOST_KNOBS]; // its options come best first, so after a rout the rest are left out
  bool (*admit)(Choice *choice, const void *context); // if it is worth a duel; may respell it, as its equals are
  const void *context;
} Space;

typedef enum Phase { PHASE_NEW, PHASE_EXPLORING, PHASE_CONFIRMING, PHASE_DONE } Phase;

// Plain data, so that a later process can go on with it. A zeroed one is new.
typedef struct Search {
  Phase phase;
  Choice champion, challenger;
  int knob, option; // what the challenger changes
  int round_end;    // the knob before which this round ends
  int last_winner;  // in the first round, the knob that last changed the champion
  int duels;        // that are over
  int turn;         // the timed calls of this duel
  int wins, losses; // the challenger's points
  double earlier;   // the cost of this pair's first call
  double ratio;     // the challenger's cost over the champion's, in the latest pair
  double ratios;    // their sum over the pairs that it won
  int won_pairs;
  double speedup; // of the champion, once confirmed
  double spent;   // seconds, on compiling and on slower challengers
} Search;

// Each moves on to the next duel. A search that has spent its budget only confirms its champion.
void prange_search_start(Search *search, const Space *space, double budget);
void prange_search_forfeit(Search *search, const Space *space, double budget); // the challenger cannot run

Choice prange_search_next(const Search *search);
Choice prange_search_best(const Search *search); // so far
// The call that ran prange_search_next took `seconds` for `work`. Returns whether that ended a duel.
bool prange_search_record(Search *search, const Space *space, double budget, double seconds, double work);
int prange_search_duels_left(const Search *search, const Space *space); // if the champion stays

#pragma GCC visibility pop
