// ir/walk.h: the one traversal of the IR, and the questions and rewrites that every pass asks of it.
#pragma once
#include "ir/stmt.h"

// Every hook is optional. Statements are visited in the order of execution.
typedef struct Walker {
  bool (*before_stmt)(Stmt *stmt, void *context); // false skips its expressions, its children and after_stmt
  // Returns the statement or its replacement. NULL removes it, and a new block's statements take its place unscoped.
  Stmt *(*after_stmt)(Stmt *stmt, void *context);
  // Returns a replacement, whose operands are not visited, or NULL to go on into the operands.
  const Expr *(*before_expr)(const Expr *expr, void *context);
  const Expr *(*after_expr)(const Expr *expr, void *context); // returns the node or its replacement
  void *context;
} Walker;

void walk_stmt(Stmt *root, const Walker *walker); // the root itself is never replaced
const Expr *walk_expr(const Expr *expr, const Walker *walker);

Stmts stmt_children(const Stmt *stmt);
Stmts stmt_descendants(const Stmt *root); // the root first
Stmts stmt_innermost_loops(const Stmt *root);
Exprs stmt_operands(const Stmt *stmt);  // its own expressions, the target last
Exprs expr_nodes(const Expr *expr);     // the expression first
Exprs expr_conjuncts(const Expr *test); // the operands of its `&&`s, in order
Exprs stmt_nodes(const Stmt *root);     // of all expressions in the tree
bool stmt_any(const Stmt *root, bool (*matches)(const Stmt *stmt, const void *key), const void *key);
bool stmt_contains(const Stmt *root, const Stmt *stmt);
bool stmt_has_kind(const Stmt *root, StmtKind kind);
bool stmt_is_left(const Stmt *stmt);    // whether an exit inside it leaves exactly it
bool stmt_may_escape(const Stmt *stmt); // whether it holds a return, or an exit from something around it
int stmt_loop_depth(const Stmt *root);  // of its deepest nest
int stmt_size(const Stmt *root);        // statements and expression nodes

Exprs expr_reads(const Expr *expr);
Exprs stmt_own_reads(const Stmt *stmt);   // not those of its children
bool expr_reads_memory(const Expr *expr); // anything but whole scalar variables
bool expr_may_trap(const Expr *expr);     // by a subscript or an integer division

bool expr_mentions(const Expr *expr, const Var *var);
bool expr_mentions_any(const Expr *expr, Vars vars);
bool stmt_mentions(const Stmt *root, const Var *var);
bool stmt_mentions_any(const Stmt *root, Vars vars);
int count_mentions(const Stmt *root, const Var *var); // in expressions
bool stmt_writes(const Stmt *root, const Var *var);   // by name
Vars stmt_declared_variables(const Stmt *root);
Vars stmt_written_variables(const Stmt *root);   // by name, declarations included
Vars stmt_free_variables(const Stmt *root);      // mentioned but not declared, in order of appearance
Vars stmt_addressed_variables(const Stmt *root); // those whose address, or a part's, is taken

const Expr *expr_substitute(const Expr *expr, const Var *var, const Expr *value);
const Expr *expr_replace(const Expr *expr, const Expr *old, const Expr *replacement); // wherever expr_equal holds
void stmt_replace(Stmt *root, const Expr *old, const Expr *replacement);
void stmt_substitute(Stmt *root, const Var *var, const Expr *value);

// A deep copy that shares no node, with fresh variables for those declared inside. `copies`, which may be NULL, maps
// variables and statements to their copies: it is filled in, and entries already there are applied too.
Stmt *stmt_clone(const Stmt *root, Map *copies);
const Expr *expr_clone(const Expr *expr, const Map *copies);
