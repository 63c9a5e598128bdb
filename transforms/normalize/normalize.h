// transforms/normalize/normalize.h: rewrites that keep a block's meaning and leave fewer ways to spell one thing.
// The block's free variables may be read after it, and nothing is assumed about which pointers overlap.
#pragma once
#include "ir/unit.h"

// Inlines the visible functions that are not recursive, as far as a limit on size allows.
void inline_calls(Stmt *root);
Stmt *body_for_call(const Stmt *call); // a block that does what the call does; calls inside it stay

// Gives a call the result of an equal one before it. Once inlined, two copies of a loop no longer look equal.
void share_repeated_calls(Stmt *root);

// Repeats all of the rewrites below until the code stops shrinking. Loops keep their identity.
void simplify(Stmt *root);

// Removes needless blocks, and turns exits to the end of a block into `else` arms.
void flatten(Stmt *root);
// Removes variables that nothing reads, and conditions that decide nothing.
void remove_dead_code(Stmt *root);
// Puts the values of temporaries in place of their names.
void forward_temporaries(Stmt *root);
// Takes a value that was just stored from a variable, and not from memory.
void forward_stores(Stmt *root);
// Copies small structs field by field, and gives each field of a local struct a variable.
void split_records(Stmt *root);
// The same for the elements of small arrays. It is not part of `simplify`, since loops over arrays make better vectors.
void split_records_and_arrays(Stmt *root);
// Declares each variable in the innermost loops whose iterations do not pass it on.
void narrow_scopes(Stmt *root);

// Which variables only their names can reach.
typedef struct Names {
  Map declared, addressed;
} Names;

Names names_in(const Stmt *root);
bool name_is_plain(const Names *names, const Var *var); // nothing points to it
bool name_is_own(const Names *names, const Var *var);   // the same, and it does not outlive the block
bool may_change(const Names *names, const Stmt *stmt, const Expr *value);
