// frontend/lower_place.cpp: lvalues, and the loads and stores of them; see lowering.hpp.
// The place of a variable-length array is that of its first flat element.
#include "frontend/lowering.hpp"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

namespace prange {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

bool has_may_alias_attribute(clang::QualType type) {
  if (const clang::TagDecl *tag = type->getAsTagDecl(); tag && tag->hasAttr<clang::MayAliasAttr>())
    return true;
  const auto *alias = type->getAs<clang::TypedefType>();
  return alias && (alias->getDecl()->hasAttr<clang::MayAliasAttr>() || has_may_alias_attribute(alias->desugar()));
}

bool is_errno(const clang::Expr *lvalue) {
  const auto *unary = dyn_cast<clang::UnaryOperator>(lvalue);
  const auto *call = unary ? dyn_cast<clang::CallExpr>(unary->getSubExpr()->IgnoreParens()) : nullptr;
  return call && call->getDirectCallee() && call->getDirectCallee()->getName() == "__errno_location";
}

// One may not exist, and the other is a second name for some object.
const char *kind_of_uncertain_symbol(const clang::VarDecl *decl) {
  const clang::VarDecl *latest = decl->getMostRecentDecl();
  if (latest->hasAttr<clang::AliasAttr>())
    return "alias";
  return latest->isWeak() && latest->hasDefinition() == clang::VarDecl::DeclarationOnly ? "weak symbol" : nullptr;
}

const Expr *with_may_alias(const Expr *lvalue) {
  Expr *copy = keep_copy(*lvalue);
  copy->may_alias = true;
  return copy;
}

const Expr *reinterpreted(const Type *type, const Expr *lvalue) {
  return lvalue->type == type ? lvalue
                              : with_may_alias(expr_deref(expr_cast(type_pointer(type), expr_address(lvalue))));
}

// Whether only the function's own statements can change it.
bool is_private_variable(const Expr *lvalue) {
  return lvalue->kind == EXPR_VAR && lvalue->var->storage == STORAGE_LOCAL && !lvalue->var->is_address_taken;
}

} // namespace

const Expr *Lowering::place(const clang::Expr *node) {
  node = node->IgnoreParens();
  const Expr *lvalue = expr_at(bare_place(node), loc(node));
  return has_may_alias_attribute(node->getType()) ? with_may_alias(lvalue) : lvalue;
}

const Expr *Lowering::bare_place(const clang::Expr *node) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(node);
  if (const auto *decl = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr) {
    Var *var = program_.variable(decl, function_);
    note_in_scope(decl, var);
    if (const char *kind = kind_of_uncertain_symbol(decl))
      opaque(node, ::format("the %s '%s'", kind, var->name));
    if (var->is_vla)
      return expr_deref(expr_var(var));
    bool is_as_declared = var->type->kind == TYPE_ARRAY || var->type->kind == TYPE_POINTER;
    return is_as_declared ? expr_var(var) : reinterpreted(type(node->getType()), expr_var(var));
  }
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(node);
      subscript && subscript->getBase()->getType()->isPointerType())
    return element(subscript->getBase(), subscript->getIdx());
  if (const auto *access = dyn_cast<clang::MemberExpr>(node))
    return member(access);
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(node))
    return compound_literal(literal);
  if (const auto *literal = dyn_cast<clang::StringLiteral>(node))
    return program_.string(context_, literal, node->getType());
  if (const auto *predefined = dyn_cast<clang::PredefinedExpr>(node))
    return program_.string(context_, predefined->getFunctionName(), node->getType());
  const auto *materialized = dyn_cast<clang::MaterializeTemporaryExpr>(node);
  if (materialized || !node->isGLValue()) {
    const Expr *result = value(materialized ? materialized->getSubExpr() : node);
    return expr_is_lvalue(result) ? result : temporary("value", result->type, result, loc(node));
  }

  const auto *unary = dyn_cast<clang::UnaryOperator>(node);
  if (unary && unary->getOpcode() == clang::UO_Deref && !is_errno(node))
    return element(unary->getSubExpr(), nullptr);
  const Type *pointer = type_pointer(type(node->getType()));
  if (unary && (unary->getOpcode() == clang::UO_Real || unary->getOpcode() == clang::UO_Imag))
    return with_may_alias(expr_index(expr_cast(pointer, address(unary->getSubExpr())),
                                     expr_int(type_int(), unary->getOpcode() == clang::UO_Imag)));
  const Expr *unknown = temporary("unknown", pointer, nullptr, loc(node));
  opaque(node, is_errno(node) ? "a use of 'errno'" : "an access that prange does not model");
  return expr_deref(unknown);
}

const Expr *Lowering::address(const clang::Expr *node) {
  node = node->IgnoreParens();
  if (!node->getType()->isFunctionType() && !node->getType()->isPlaceholderType()) {
    const auto *unary = dyn_cast<clang::UnaryOperator>(node);
    bool is_deref = unary && unary->getOpcode() == clang::UO_Deref && !is_errno(node);
    return is_deref ? value(unary->getSubExpr()) : expr_address(place(node));
  }
  const auto *reference = dyn_cast<clang::DeclRefExpr>(node);
  if (!reference)
    return value(cast<clang::UnaryOperator>(node)->getSubExpr());
  Function *function = program_.function(cast<clang::FunctionDecl>(reference->getDecl()));
  note_in_scope(reference->getDecl(), function);
  return expr_function(function);
}

const Expr *Lowering::offset_pointer(const Expr *pointer, clang::QualType pointee, const Expr *count) {
  if (pointee->isVoidType() || pointee->isFunctionType())
    return expr_offset(pointer, count);
  if (pointee->isVariableArrayType())
    count = expr_binary(OP_MULTIPLY, expr_cast(type_long(), count), flat_length(pointee));
  return expr_address(expr_index(pointer, count));
}

// base[index], or *base without an index.
const Expr *Lowering::element(const clang::Expr *base, const clang::Expr *index) {
  const clang::Expr *array = decayed_array(base);
  bool is_row = array && array->getType()->isVariableArrayType();
  const Expr *whole = array ? place(array) : nullptr;
  const Expr *start = !array ? value(base) : is_row ? expr_address(whole) : whole;
  const Expr *position = index ? value(index) : expr_int(type_int(), 0);
  if (clang::QualType pointee = base->getType()->getPointeeType(); pointee->isVariableArrayType())
    position = expr_binary(OP_MULTIPLY, expr_cast(type_long(), position), flat_length(pointee));

  Expr *selected = keep_copy(*expr_index(start, position));
  if (is_row && selected->kind == EXPR_INDEX && expr_equal(operand(selected, 0), start))
    selected->operands = exprs({start, position, flat_length(array->getType())});
  selected->may_alias |= whole && whole->may_alias;
  return selected;
}

const Expr *Lowering::member(const clang::MemberExpr *node) {
  const auto *field = cast<clang::FieldDecl>(node->getMemberDecl());
  const clang::Expr *base = node->getBase();
  clang::QualType record = node->isArrow() ? base->getType()->getPointeeType() : base->getType();
  const Expr *whole = node->isArrow() ? expr_at(element(base, nullptr), loc(base)) : place(base);
  whole = reinterpreted(type(record), whole);
  return expr_field(has_may_alias_attribute(record) ? with_may_alias(whole) : whole, program_.field(field));
}

// ---- Loads and stores

// What makes reading or writing `lvalue` more than that; null if nothing does.
const char *Lowering::special_access(const clang::Expr *lvalue) const {
  clang::QualType accessed = lvalue->getType();
  const clang::RecordDecl *record = accessed->getAsRecordDecl();
  if (accessed.isVolatileQualified() || (record && record->hasVolatileMember()))
    return ::format("a volatile access to '%s'", loc_text(loc(lvalue)));
  if (accessed->isAtomicType())
    return ::format("an access to '%s', which is _Atomic", loc_text(loc(lvalue)));
  if (type(accessed)->kind == TYPE_OPAQUE)
    return ::format("a value of type '%s'", accessed.getAsString().c_str());
  return nullptr;
}

const Expr *Lowering::load(const clang::Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const char *what = special_access(lvalue))
    return opaque_value(lvalue, what);
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(lvalue))
    return initial_value(literal->getInitializer());
  const auto *part = dyn_cast<clang::UnaryOperator>(lvalue);
  if (part && part->getSubExpr()->getType()->isAnyComplexType())
    return expr_unary(part->getOpcode() == clang::UO_Real ? OP_REAL : OP_IMAGINARY, load(part->getSubExpr()));
  return place(lvalue);
}

// Returns the value of the assignment `node`, if that is used.
const Expr *Lowering::store(const clang::Expr *node, const Expr *target, const Expr *stored, bool is_used) {
  Loc whole = loc(node);
  stored = expr_cast(target->type, stored);
  bool is_bit_field = target->kind == EXPR_FIELD && target->field->is_bit_field;
  if (is_used && !is_bit_field && !is_private_variable(target) && stored->kind != EXPR_INT &&
      stored->kind != EXPR_FLOAT)
    stored = temporary("stored", stored->type, stored, whole);
  if (is_used && is_bit_field) { // the value is what fits, read back through an address that the store cannot change
    const Expr *record = expr_address(operand(target, 0));
    if (!lvalue_variable(target))
      target = expr_field(expr_deref(temporary("record", record->type, record, whole)), target->field);
    emit(stmt_assign(target, stored), whole);
    return temporary("stored", target->type, target, whole);
  }
  emit(stmt_assign(target, stored), whole);
  return is_private_variable(target) ? target : stored;
}

const Expr *Lowering::assignment(const clang::BinaryOperator *node, bool is_used) {
  if (const char *what = special_access(node->getLHS()))
    return opaque_value(node, what);
  const auto *compound = dyn_cast<clang::CompoundAssignOperator>(node);
  if (compound && type(compound->getComputationResultType())->kind == TYPE_OPAQUE)
    return opaque_value(node, "arithmetic in a type that prange does not model");
  // Where both sides have effects, keep the order that the user's compiler happens to give them.
  bool is_target_first = file_.is_for_gcc() && !compound && isa<clang::CallExpr>(node->getRHS()->IgnoreParens());
  const Expr *target = is_target_first ? place(node->getLHS()) : nullptr;
  const Expr *stored = value(node->getRHS());
  target = target ? target : place(node->getLHS());
  if (compound)
    stored = expr_at(arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(node->getOpcode()),
                                expr_cast(type(compound->getComputationLHSType()), target), stored, node->getType()),
                     loc(node));
  return store(node, target, stored, is_used);
}

const Expr *Lowering::increment(const clang::UnaryOperator *node, bool is_used) {
  if (const char *what = special_access(node->getSubExpr()))
    return opaque_value(node, what);
  const Expr *target = place(node->getSubExpr());
  bool keeps_old = is_used && node->isPostfix();
  const Expr *old = keeps_old ? temporary("old", target->type, target, loc(node)) : target;
  const Type *promoted = type_is_integer(target->type) && target->type->size < 4 ? type_int() : target->type;
  const Expr *one = expr_int(type_int(), 1);
  if (promoted->kind != TYPE_POINTER)
    one = expr_cast(promoted->kind == TYPE_COMPLEX ? promoted->element : promoted, one);
  const Expr *next = arithmetic(node->isIncrementOp() ? clang::BO_Add : clang::BO_Sub, expr_cast(promoted, target), one,
                                node->getType());
  const Expr *stored = store(node, target, expr_at(next, loc(node)), is_used && !keeps_old);
  return keeps_old ? old : stored;
}

} // namespace prange
