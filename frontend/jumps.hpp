// frontend/jumps.hpp: turns `goto` and `switch` into blocks, loops and exits. It works on the IR alone.
// A jump starts out as an opaque statement, and stays one unless it can be structured.
#pragma once
#include "frontend/ir.hpp"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace prange {

struct Label {
  const void *key;
  int position;   // in its block
  int jump_count; // from anywhere
  Loc loc;
  const char *what; // for the opaque statement that marks it, if a jump to it cannot be structured
};
using Labels = std::vector<Label>;

struct Case {
  const void *key;
  const Expr *test; // null for `default`
};

// Adds `stmt` to `block`, but leaves its declaration in `scope`, where later code can use the variable.
void add_hoisted(Stmt *scope, Stmt *block, Stmt *stmt);

class Jumps {
public:
  Stmt *jump(const void *label, const char *name, Loc loc); // `name` is null for a case

  // Structures the jumps within `block` to the labels among its own statements.
  void structure(Stmt *block, const Labels &labels);
  // The same for the body of a switch, which `break` leaves, after putting the choice of case in front of it.
  void structure_switch(Stmt *block, Labels labels, llvm::ArrayRef<Case> cases);

  // Once the whole function is lowered: deals with jumps into other statements. False if some stay opaque.
  bool structure_the_rest(Stmt *body);

private:
  struct Wrapper;
  // A label with jumps to it that are still opaque.
  struct Entry {
    const void *key;
    int jump_count;
    Stmt *marker;
  };

  std::vector<Wrapper> wrappers_for(const Stmt *block, const Labels &labels) const;
  bool ends_in_jump(const Stmt *stmt) const;
  bool make_if_chain(Stmt *block, const Labels &labels, llvm::ArrayRef<Case> cases) const;

  llvm::DenseMap<const Stmt *, const void *> targets_; // of the jumps that are still opaque
  std::vector<Entry> entries_;
};

} // namespace prange
