// frontend/lower_expr.cpp: operators and conversions; see lowering.hpp.
#include "frontend/lowering.hpp"

namespace prange {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

Op op_of(clang::BinaryOperatorKind kind) {
  switch (kind) {
  case clang::BO_Add: return OP_ADD;
  case clang::BO_Sub: return OP_SUBTRACT;
  case clang::BO_Mul: return OP_MULTIPLY;
  case clang::BO_Div: return OP_DIVIDE;
  case clang::BO_Rem: return OP_REMAINDER;
  case clang::BO_Shl: return OP_SHIFT_LEFT;
  case clang::BO_Shr: return OP_SHIFT_RIGHT;
  case clang::BO_And: return OP_AND;
  case clang::BO_Or: return OP_OR;
  case clang::BO_Xor: return OP_XOR;
  case clang::BO_LT: return OP_LESS;
  case clang::BO_LE: return OP_LESS_EQUAL;
  case clang::BO_GT: return OP_GREATER;
  case clang::BO_GE: return OP_GREATER_EQUAL;
  case clang::BO_EQ: return OP_EQUAL;
  case clang::BO_NE: return OP_NOT_EQUAL;
  default: llvm_unreachable("an operator that is no arithmetic");
  }
}

const Expr *truth_value(const Expr *test) { return expr_binary(OP_AND_THEN, expr_int(type_int(), 1), test); }

// gcc computes with an unsigned bit-field of 33 to 63 bits in just that many, unless the other operand has more.
constexpr char narrow_arithmetic[] =
    "arithmetic on a wide bit-field, which gcc does in the field's width unless it is cast";

bool is_wide_bit_field(const clang::ASTContext &context, const clang::Expr *node) {
  const clang::FieldDecl *field = node->IgnoreParenImpCasts()->getSourceBitField();
  uint64_t width = field ? field->getBitWidth()->EvaluateKnownConstInt(context).getZExtValue() : 0;
  return width > 32 && width < 64 && field->getType()->isUnsignedIntegerType();
}

bool is_narrow_in_gcc(const clang::ASTContext &context, const clang::BinaryOperator *node) {
  auto stays_narrow = [&](const clang::Expr *field, const clang::Expr *other) {
    other = other->IgnoreParenImpCasts();
    bool is_wider = !other->getType()->isIntegerType() ||
                    (context.getTypeSize(other->getType()) >= 64 && !other->getSourceBitField());
    bool is_harmless = node->isComparisonOp() && isa<clang::IntegerLiteral>(other);
    return is_wide_bit_field(context, field) && !is_wider && !is_harmless;
  };
  return node->isShiftOp()
             ? is_wide_bit_field(context, node->getLHS())
             : stays_narrow(node->getLHS(), node->getRHS()) || stays_narrow(node->getRHS(), node->getLHS());
}

} // namespace

const Expr *Lowering::value(const clang::Expr *node) {
  node = node->IgnoreParens();
  const Type *result_type = type(node->getType());
  const Expr *result = evaluate(node, result_type->kind != TYPE_VOID);
  if (result_type->kind == TYPE_VOID)
    return nullptr;
  if (type_is_scalar(result_type))
    result = expr_cast(result_type, result);
  return isa<clang::ImplicitCastExpr>(node) && result->loc.file ? result : expr_at(result, loc(node));
}

// Only whether it is zero matters, so the `(long)!!` that `likely` macros leave can go.
const Expr *Lowering::condition(const clang::Expr *node) {
  auto is_not = [](const Expr *expr) { return expr->kind == EXPR_UNARY && expr->op == OP_NOT; };
  for (const Expr *test = value(node);;) {
    if (test->kind == EXPR_CAST && type_holds(test->type, operand(test, 0)->type))
      test = operand(test, 0);
    else if (is_not(test) && is_not(operand(test, 0)))
      test = operand(operand(test, 0), 0);
    else
      return test;
  }
}

// C leaves the order of arguments and initial values open, but `f(seed, next(&seed))` should keep the result that it
// has without prange. So a value is saved if a later operand visibly changes one of its variables.
Exprs Lowering::values_in_order(llvm::ArrayRef<const clang::Expr *> nodes) {
  Exprs values = {};
  for (const clang::Expr *node : nodes) {
    const Expr *next = nullptr;
    Stmt *effects = collect([&] { next = value(node); });
    Vars written = stmt_written_variables(effects), addressed = stmt_addressed_variables(effects);
    for (int i = 0; i < values.count && !block_is_empty(effects); i++)
      if (const Expr *&earlier = values.items[i];
          expr_mentions_any(earlier, written) || expr_mentions_any(earlier, addressed))
        earlier = temporary("earlier", earlier->type, earlier, earlier->loc);
    block_add_all(out_, effects);
    PUSH(values, next);
  }
  return values;
}

void Lowering::discard(const clang::Expr *node) { evaluate(node->IgnoreParens(), false); }

const Expr *Lowering::opaque_value(const clang::Expr *node, const char *what) {
  const Type *result = type(node->getType());
  const Expr *unknown = result->kind == TYPE_VOID ? nullptr : temporary("unknown", result, nullptr, loc(node));
  opaque(node, what);
  return unknown;
}

// The result means nothing unless `is_used`.
const Expr *Lowering::evaluate(const clang::Expr *node, bool is_used) {
  if (node->getType()->isFunctionType() || node->getType()->isPlaceholderType())
    return address(node);
  if (node->isGLValue() && !isa<clang::OpaqueValueExpr>(node))
    return place(node);
  if (type(node->getType())->kind == TYPE_OPAQUE) {
    const auto *read = dyn_cast<clang::ImplicitCastExpr>(node);
    bool is_load = read && read->getCastKind() == clang::CK_LValueToRValue;
    return is_load ? load(read->getSubExpr())
                   : opaque_value(node, ::format("a value of type '%s'", node->getType().getAsString().c_str()));
  }
  switch (node->getStmtClass()) {
  case clang::Stmt::ImplicitCastExprClass:
  case clang::Stmt::CStyleCastExprClass: return conversion(cast<clang::CastExpr>(node), is_used);
  case clang::Stmt::UnaryOperatorClass: return unary(cast<clang::UnaryOperator>(node), is_used);
  case clang::Stmt::BinaryOperatorClass:
  case clang::Stmt::CompoundAssignOperatorClass: return binary(cast<clang::BinaryOperator>(node), is_used);
  case clang::Stmt::ConditionalOperatorClass:
  case clang::Stmt::BinaryConditionalOperatorClass:
    return conditional(cast<clang::AbstractConditionalOperator>(node), is_used);
  case clang::Stmt::CallExprClass: return call(cast<clang::CallExpr>(node), is_used);
  case clang::Stmt::StmtExprClass: return statement_expression(cast<clang::StmtExpr>(node), is_used);
  case clang::Stmt::MemberExprClass: return member(cast<clang::MemberExpr>(node));
  case clang::Stmt::UnaryExprOrTypeTraitExprClass: return type_trait(cast<clang::UnaryExprOrTypeTraitExpr>(node));
  case clang::Stmt::ConstantExprClass:
  case clang::Stmt::ExprWithCleanupsClass: return value(cast<clang::FullExpr>(node)->getSubExpr());
  case clang::Stmt::VAArgExprClass: return opaque_value(node, "a use of 'va_arg'");
  case clang::Stmt::AtomicExprClass: return opaque_value(node, "an _Atomic operation");
  default: break;
  }
  if (const Expr *shared = shared_values_.lookup(dyn_cast<clang::OpaqueValueExpr>(node)))
    return shared;
  if (const Expr *constant = program_.constant(context_, node))
    return constant;
  return opaque_value(node, "an expression that prange does not model");
}

const Expr *Lowering::conversion(const clang::CastExpr *node, bool is_used) {
  const clang::Expr *from = node->getSubExpr();
  if (isa<clang::CStyleCastExpr>(node))
    bind_lengths(node->getType(), "");
  switch (node->getCastKind()) {
  case clang::CK_LValueToRValue: return load(from);
  case clang::CK_ToVoid: discard(from); return nullptr;
  case clang::CK_FunctionToPointerDecay:
  case clang::CK_BuiltinFnToFnPtr: return address(from);
  case clang::CK_ArrayToPointerDecay:
    return expr_address(from->getType()->isVariableArrayType() ? place(from)
                                                               : expr_index(place(from), expr_int(type_int(), 0)));
  case clang::CK_ToUnion: {
    Expr *aggregate = keep_copy(*expr_aggregate(type(node->getType()), exprs({value(from)})));
    aggregate->field = program_.field(node->getTargetUnionField());
    return aggregate;
  }
  default: break;
  }
  if (type(from->getType())->kind == TYPE_OPAQUE) {
    const Expr *constant = program_.constant(context_, node);
    return constant ? constant
                    : opaque_value(node, ::format("a value of type '%s'", from->getType().getAsString().c_str()));
  }
  return is_used ? expr_cast(type(node->getType()), value(from)) : evaluate(from->IgnoreParens(), false);
}

const Expr *Lowering::unary(const clang::UnaryOperator *node, bool is_used) {
  if (node->isIncrementDecrementOp())
    return increment(node, is_used);
  if (node->getOpcode() == clang::UO_AddrOf)
    return address(node->getSubExpr());
  if (type(node->getSubExpr()->getType())->kind == TYPE_OPAQUE)
    return opaque_value(node, "arithmetic in a type that prange does not model");
  if (file_.is_for_gcc() && node->getOpcode() != clang::UO_LNot && is_wide_bit_field(context_, node->getSubExpr()))
    return opaque_value(node, narrow_arithmetic);
  const Expr *inner = value(node->getSubExpr());
  bool is_complex = inner && inner->type->kind == TYPE_COMPLEX;
  switch (node->getOpcode()) {
  case clang::UO_Minus: return expr_unary(OP_NEGATE, inner);
  case clang::UO_LNot: return expr_unary(OP_NOT, inner);
  case clang::UO_Real: return is_complex ? expr_unary(OP_REAL, inner) : inner;
  case clang::UO_Imag: return is_complex ? expr_unary(OP_IMAGINARY, inner) : expr_zero(inner->type);
  case clang::UO_Not:
    if (!is_complex)
      return expr_unary(OP_COMPLEMENT, inner);
    return expr_binary(OP_MAKE_COMPLEX, expr_unary(OP_REAL, inner),
                       expr_unary(OP_NEGATE, expr_unary(OP_IMAGINARY, inner)));
  default: return inner;
  }
}

const Expr *Lowering::binary(const clang::BinaryOperator *node, bool is_used) {
  const clang::Expr *left = node->getLHS(), *right = node->getRHS();
  if (node->isAssignmentOp())
    return assignment(node, is_used);
  if (node->isCommaOp()) {
    discard(left);
    return is_used ? value(right) : evaluate(right->IgnoreParens(), false);
  }
  if (type(left->getType())->kind == TYPE_OPAQUE || type(right->getType())->kind == TYPE_OPAQUE)
    return opaque_value(node, "arithmetic in a type that prange does not model");
  if (node->isLogicalOp())
    return logical(node, is_used);
  if (file_.is_for_gcc() && is_narrow_in_gcc(context_, node))
    return opaque_value(node, narrow_arithmetic);
  const Expr *first = value(left), *second = value(right);
  return arithmetic(node->getOpcode(), first, second, (left->getType()->isPointerType() ? left : right)->getType());
}

// `pointer` is the type of whichever operand is one.
const Expr *Lowering::arithmetic(clang::BinaryOperatorKind kind, const Expr *left, const Expr *right,
                                 clang::QualType pointer) {
  Op op = op_of(kind);
  if (op == OP_ADD && right->type->kind == TYPE_POINTER)
    std::swap(left, right);
  if (left->type->kind != TYPE_POINTER) {
    bool may_differ = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    bool widens = right->type->kind == TYPE_COMPLEX && left->type->kind != TYPE_COMPLEX;
    if (widens)
      left = expr_cast(right->type->element, left);
    else if (!may_differ)
      right = expr_cast(left->type->kind == TYPE_COMPLEX && right->type->kind != TYPE_COMPLEX ? left->type->element
                                                                                              : left->type,
                        right);
    return expr_binary(op, left, right);
  }
  if (op_is_comparison(op))
    return expr_binary(op, left, expr_cast(left->type, right));
  clang::QualType pointee = pointer->getPointeeType();
  if (right->type->kind != TYPE_POINTER)
    return offset_pointer(left, pointee, op == OP_ADD ? right : expr_unary(OP_NEGATE, expr_cast(type_long(), right)));
  const Type *common = left->type->element->size > 0 ? left->type : type_bytes();
  return expr_binary(OP_DIVIDE, expr_binary(OP_DISTANCE, expr_cast(common, left), expr_cast(common, right)),
                     flat_length(pointee));
}

// ---- Operators that evaluate only some of their operands

const Expr *Lowering::logical(const clang::BinaryOperator *node, bool is_used) {
  bool is_and = node->getOpcode() == clang::BO_LAnd;
  const Expr *left = condition(node->getLHS()), *right = nullptr;
  if (left->kind == EXPR_INT && (left->bits != 0) != is_and && is_removable(node->getRHS()))
    return truth_value(left);
  Stmt *effects =
      collect([&] { right = is_used ? condition(node->getRHS()) : evaluate(node->getRHS()->IgnoreParens(), false); });
  if (block_is_empty(effects))
    return is_used ? expr_binary(is_and ? OP_AND_THEN : OP_OR_ELSE, left, right) : nullptr;
  if (is_used) {
    left = temporary("holds", type_int(), truth_value(left), loc(node));
    block_add(effects, stmt_at(stmt_assign(left, truth_value(right)), left->loc));
  }
  emit(stmt_if(is_and ? left : expr_unary(OP_NOT, left), effects, nullptr), loc(node));
  return left;
}

const Expr *Lowering::conditional(const clang::AbstractConditionalOperator *node, bool is_used) {
  if (const auto *shortened = dyn_cast<clang::BinaryConditionalOperator>(node)) {
    const Expr *common = value(shortened->getCommon());
    if (node->getFalseExpr()->HasSideEffects(context_) || expr_nodes(common).count > 8)
      common = temporary("common", common->type, common, loc(node));
    shared_values_[shortened->getOpaqueValue()] = common;
  }
  const Expr *test = condition(node->getCond());
  auto arm = [&](const clang::Expr *taken) { return is_used ? value(taken) : evaluate(taken->IgnoreParens(), false); };
  if (test->kind == EXPR_INT && is_removable(test->bits ? node->getFalseExpr() : node->getTrueExpr()))
    return arm(test->bits ? node->getTrueExpr() : node->getFalseExpr());

  const Expr *if_true = nullptr, *if_false = nullptr, *result = nullptr;
  Stmt *body = collect([&] { if_true = arm(node->getTrueExpr()); });
  Stmt *otherwise = collect([&] { if_false = arm(node->getFalseExpr()); });
  const Type *result_type = type(node->getType());
  if (block_is_empty(body) && block_is_empty(otherwise))
    return is_used ? expr_select(test, expr_cast(result_type, if_true), expr_cast(result_type, if_false)) : nullptr;
  if (is_used) {
    result = temporary("chosen", result_type, nullptr, loc(node));
    block_add(body, stmt_at(stmt_set(result->var, if_true), if_true->loc));
    block_add(otherwise, stmt_at(stmt_set(result->var, if_false), if_false->loc));
  }
  emit(stmt_if(test, body, otherwise), loc(node));
  return result;
}

// Its statements join the block around it, so that its value can stay an expression of its own variables.
const Expr *Lowering::statement_expression(const clang::StmtExpr *node, bool is_used) {

  const Expr *result = nullptr;
  int earlier_loops = program_.unit().loops.count;
  Stmt *block = collect([&] { result = statements_with_value(node->getSubStmt(), is_used); });
  if (program_.unit().loops.count > earlier_loops) { // what is nameable at a reported loop must show in the tree
    const Expr *saved = is_used ? temporary("value", result->type, nullptr, loc(node)) : nullptr;
    if (is_used)
      block_add(block, stmt_at(stmt_assign(saved, result), result->loc));
    emit(block, loc(node));
    return saved;
  }
  block_add_all(out_, block);
  if (!is_used)
    return nullptr;
  Vars own = stmt_declared_variables(block);
  Exprs reads = expr_reads(result);
  FOR_EACH(read, reads)
    if (!lvalue_variable(read) || !CONTAINS(own, lvalue_variable(read)))
      return temporary("value", result->type, result, loc(node));
  return result;
}

const Expr *Lowering::type_trait(const clang::UnaryExprOrTypeTraitExpr *node) {
  clang::QualType measured = node->getTypeOfArgument();
  if (node->getKind() != clang::UETT_SizeOf || !measured->isVariableArrayType()) {
    const Expr *constant = program_.constant(context_, node);
    return constant ? constant : opaque_value(node, "an expression that prange does not model");
  }
  if (!node->isArgumentType())
    discard(node->getArgumentExpr());
  return size_of(measured);
}

} // namespace prange
