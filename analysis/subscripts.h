// analysis/subscripts.h: addresses as subscripts that isl can compare, and as ranges that the host can compute.
// A factor that multiplies a counter and is known only at run time is a stride, and gets a dimension of its own.
#pragma once
#include "analysis/affine.h"
#include "analysis/polynomial.h"

// An access's distance from its base, in bytes.
typedef struct Offset {
  Polynomial polynomial;
  Term *is_valid; // the host's test that no unsigned arithmetic in it wraps
} Offset;

const Offset *access_offset(const Facts *facts, Access *access);
Term *plain_address(const Facts *facts, Access *access); // as it is if that test holds

typedef struct Dimension {
  Term *stride;
  Terms subscripts; // one for each access
} Dimension;

// The first dimension counts bytes. Equal subscripts mean equal addresses; the converse needs a guard.
typedef struct Layout {
  Accesses accesses;
  LIST(Dimension) dimensions;
} Layout;

Layout layout_of(const Facts *facts, Accesses accesses);
// Also makes dimensions of the constant strides of at least so many elements. Short ones are mostly interleaved data.
enum { USUAL_ROW = 8 };
Layout layout_in_rows(const Facts *facts, Accesses accesses, int shortest_row);
Accesses accesses_of(int count, Access *const *items);
#define ACCESSES(...) accesses_of(COUNT_OF(((Access *[]){__VA_ARGS__})), (Access *[]){__VA_ARGS__})

enum { FIRST_SUBSCRIPT_MARKER = 4 }; // the lower markers are free for iterations

// That the marker of each dimension holds a subscript which the access touches. It says nothing of the context.
__isl_give isl_set *layout_elements(Scene *scene, const Layout *layout, int access);
// In the first dimension, `greatest` is the last byte. False if there are none.
bool layout_bounds(const Facts *facts, const Layout *layout, int access, int dimension, Bounds *bounds);

// The first and last byte that the access can touch, from its base.
bool access_hull(const Facts *facts, Access *access, Bounds *hull);
bool access_is_affine(const Facts *facts, Access *access); // its subscripts depend on no data
