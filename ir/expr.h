// ir/expr.h: variables and expressions.
// An expression has no side effect, though it may load, and so trap. Every conversion is an EXPR_CAST. Nodes are
// immutable and may be shared. An lvalue (variable, index, field, string) used as an operand is read, except as the
// operand of EXPR_ADDRESS or as the array or record that an index or field selects from.
#pragma once
#include "ir/source.h"
#include "ir/type.h"

typedef struct Expr Expr;
typedef struct Function Function;
typedef LIST(const Expr *) Exprs;

typedef enum Storage {
  STORAGE_LOCAL,        // automatic variables, parameters and temporaries
  STORAGE_STATIC_LOCAL, // `static` inside `owner`
  STORAGE_GLOBAL,       // file scope or `extern`
} Storage;

typedef struct Var {
  const char *name; // need not be unique: the printer sees to that
  const Type *type;
  Loc loc;
  Storage storage;
  const Function *owner;   // NULL for globals, and for variables that passes make
  const char *spelling;    // C text for its value in the user's function, if that is not `name`
  const char *link_name;   // its symbol, if it has external linkage
  const Expr *initializer; // of a static or global that never changes and holds no address; else NULL
  int64_t declared_align;  // 0 if none
  bool is_temporary;       // the user did not write it
  bool starts_unset;       // automatic, and declared without an initial value
  bool is_const, is_register, is_restrict, is_thread_local;
  bool is_address_taken; // anywhere in its function, by `&` or array decay other than for a subscript
  bool is_vla;           // a pointer that stands for a variable-length array; see STMT_ALLOCATE
  bool is_foreign;       // comes from a --with file, so the user's file cannot name it
} Var;
typedef LIST(Var *) Vars;

typedef enum ExprKind {
  EXPR_INT,       // `bits`, sign- or zero-extended as `type` says; also a null pointer
  EXPR_FLOAT,     // `real`
  EXPR_STRING,    // an array lvalue that holds the type->size bytes at `text`
  EXPR_VAR,       // `var`
  EXPR_FUNCTION,  // the address of `function`
  EXPR_INDEX,     // base[index], where base is a pointer or an array lvalue. A third operand is the declared length of
                  // a variable-length row. `*p` is p[0], `p + n` is &p[n], and an array decays as &a[0].
  EXPR_FIELD,     // record.`field`
  EXPR_ADDRESS,   // &lvalue
  EXPR_UNARY,     // `op` a
  EXPR_BINARY,    // a `op` b
  EXPR_SELECT,    // test ? a : b, evaluating only the arm it takes
  EXPR_CAST,      // (`type`)a
  EXPR_CALL,      // `function`(operands), a library function for which library_is_expression holds
  EXPR_AGGREGATE, // the first elements of an array or fields of a struct (a zero for each unnamed bit-field), the
                  // rest being zero; for a union, the value of `field`
} ExprKind;

// Both operands have one type, except for shifts. Comparisons and logical operators give int. A test, and an operand
// of a logical operator, may be any scalar. A complex operand may meet a real one of the same precision.
typedef enum Op {
  OP_NEGATE,
  OP_COMPLEMENT,
  OP_NOT,
  OP_REAL,
  OP_IMAGINARY,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_GREATER,
  OP_GREATER_EQUAL,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_AND_THEN,
  OP_OR_ELSE,
  OP_DISTANCE,     // pointer minus pointer, in elements, as long
  OP_MAKE_COMPLEX, // from the real and the imaginary part
} Op;

struct Expr {
  ExprKind kind;
  Op op;
  const Type *type;
  Loc loc;
  Exprs operands;
  bool is_exact;  // a floating product or call that must round as written: never fused or approximated
  bool may_alias; // an lvalue exempt from the type-based aliasing rules
  union {
    uint64_t bits;
    long double real;
    const char *text;
    Var *var;
    Function *function;
    const Field *field;
  };
};

Var *var_new(const char *name, const Type *type); // a local temporary
Var *var_clone(const Var *var);

const Expr *expr_int(const Type *type, int64_t value); // wrapped to fit
const Expr *expr_long(int64_t value);
const Expr *expr_float(const Type *type, long double value);
const Expr *expr_string(const char *text); // a pointer to its first character
const Expr *expr_zero(const Type *type);   // of any object type
const Expr *expr_var(Var *var);
const Expr *expr_function(Function *function);
const Expr *expr_index(const Expr *base, const Expr *index); // (&a[0])[i] gives a[i], and (&x)[0] gives x
const Expr *expr_deref(const Expr *pointer);
const Expr *expr_field(const Expr *record, const Field *field);
const Expr *expr_address(const Expr *lvalue);                    // &p[0] gives p
const Expr *expr_offset(const Expr *pointer, const Expr *bytes); // of the same type as `pointer`
const Expr *expr_unary(Op op, const Expr *operand);
const Expr *expr_binary(Op op, const Expr *left, const Expr *right); // folds integer constants and identities
const Expr *expr_select(const Expr *test, const Expr *if_true, const Expr *if_false);
const Expr *expr_cast(const Type *type, const Expr *operand); // folds constants and casts that change nothing
const Expr *expr_call(Function *function, Exprs arguments);
const Expr *expr_aggregate(const Type *type, Exprs elements);
const Expr *expr_at(const Expr *expr, Loc loc);
const Expr *expr_with_operands(const Expr *expr, Exprs operands); // the same node, folded again

Exprs exprs_of(int count, const Expr *const *items);
#define EXPRS(...) exprs_of(COUNT_OF(((const Expr *[]){__VA_ARGS__})), (const Expr *[]){__VA_ARGS__})

static inline const Expr *operand(const Expr *expr, int position) { return expr->operands.items[position]; }
bool expr_is_int(const Expr *expr, int64_t value);
bool expr_is_var(const Expr *expr, const Var *var);
bool expr_is_lvalue(const Expr *expr);
bool expr_equal(const Expr *a, const Expr *b); // in structure
const Expr *lvalue_root(const Expr *lvalue);   // the variable, string or pointer subscript that it is part of
Var *lvalue_variable(const Expr *lvalue);      // the variable that it is part of; NULL if reached through a pointer

bool op_is_comparison(Op op);
Op op_mirrored(Op comparison); // a < b is b > a
Op op_negated(Op comparison);  // for operands that are not NaN
