// ir/stmt.h: statements. They form a tree, and passes change them in place.
// Control flow is structured: `break`, `continue`, `goto`, `switch` and inlined `return` are all STMT_EXIT.
#pragma once
#include "ir/expr.h"

typedef struct Stmt Stmt;
typedef LIST(Stmt *) Stmts;

typedef enum StmtKind {
  STMT_BLOCK,    // { `statements` }: a scope, and something that an exit can leave
  STMT_DECLARE,  // `var` = `value`; the value may be NULL
  STMT_ALLOCATE, // declares the pointer `var` to `value` bytes, valid to the end of the block; see `scratch`
  STMT_ASSIGN,   // `target` = `value`, both of one type, which may be an array
  STMT_CALL,   // `target` = `value`(`arguments`); the target is NULL or a local variable, the value a function pointer
  STMT_UPDATE, // `target` combined with `value` by `array`'s operator, in any order; only in plans
  STMT_IF,     // if (`value`) `body` else `otherwise`; both are blocks, perhaps empty
  STMT_LOOP, // `init`; for (;;) { `test`; if (!`value`) break; `body`; `step`; }, all four being blocks. What init and
             // test declare is in scope to the loop's end. A NULL value is true. `continue` leaves `body`.
  STMT_EXIT, // goes on after the enclosing block or loop `leaves`
  STMT_RETURN,   // with `value`, which may be NULL
  STMT_OPAQUE,   // something unmodelled, `what`, that may do anything; `body` holds what of it could be lowered
  STMT_TRANSFER, // `#pragma prange data` around `body`, or `update`, whose body is empty; see `transfer`
} StmtKind;

struct Stmt {
  StmtKind kind;
  Loc loc;
  Var *var;
  const Expr *target, *value;
  Exprs arguments;
  Stmts statements;
  Stmt *body, *otherwise;
  Stmt *init, *test, *step;
  Stmt *leaves;
  const char *what;  // completes "the loop contains ...": "a volatile access to 'port'"
  const char *label; // of an exit that the user wrote as `goto`

  // The place just before the user's statement, on the first statement lowered from it; else NULL.
  const Anchor *anchor;
  const Anchor *callee_anchor;           // just before the name of an allocation function; may be NULL
  struct SourceLoop *source;             // of a loop; NULL if the user wrote no loop, or it is not in the report
  const struct InnerLoop *inner;         // of a loop in a plan; may be NULL
  const struct Scratch *scratch;         // of an allocation in a plan; NULL means a VLA on the stack
  const struct ArrayAccumulation *array; // of an update
  const struct Transfer *transfer;
};

Stmt *stmt_new(StmtKind kind, Loc loc); // with the empty blocks that its kind needs
Stmt *stmt_block(void);
Stmt *stmt_declare(Var *var, const Expr *value);
Stmt *stmt_assign(const Expr *target, const Expr *value);
Stmt *stmt_set(Var *var, const Expr *value); // converts the value
Stmt *stmt_call(const Expr *target, Function *function, Exprs arguments);
Stmt *stmt_if(const Expr *test, Stmt *body, Stmt *otherwise); // either arm may be any statement, or NULL
Stmt *stmt_exit(Stmt *leaves);
Stmt *stmt_counting_loop(Var *counter, const Expr *begin, const Expr *end, Stmt *body); // declares the counter
Stmt *stmt_at(Stmt *stmt, Loc loc);

void block_add(Stmt *block, Stmt *stmt);
void block_add_all(Stmt *block, const Stmt *other); // the statements of another block
void block_insert(Stmt *block, int position, Stmt *stmt);
Var *block_define(Stmt *block, const char *name, const Expr *value); // declares a new temporary
bool block_is_empty(const Stmt *block);
Stmt *block_of(int count, Stmt *const *statements); // NULLs are skipped
#define BLOCK(...) block_of(COUNT_OF(((Stmt *[]){__VA_ARGS__})), (Stmt *[]){__VA_ARGS__})

Function *stmt_callee(const Stmt *stmt);      // of a direct call; else NULL
Var *stmt_written_variable(const Stmt *stmt); // declared, or assigned whole or in part; else NULL
