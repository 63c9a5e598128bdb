// frontend/lower_decl.cpp: declarations, initial values and variable-length arrays; see lowering.hpp.
// Such an array is flattened to its innermost elements of constant size, and its "flat length" is their number.
#include "frontend/lowering.hpp"

#include "clang/AST/Attr.h"

namespace prange {

using llvm::dyn_cast;
using llvm::isa;

void Lowering::declare(const clang::Decl *decl) {
  if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(decl))
    bind_lengths(alias->getUnderlyingType(), "(*(" + alias->getName().str() + " *)0)");
  const auto *var = dyn_cast<clang::VarDecl>(decl);
  if (var)
    bind_lengths(var->getType(), var->getName().str());
  if (var && var->hasLocalStorage())
    declare_variable(var);
}

void Lowering::declare_variable(const clang::VarDecl *decl) {
  Var *var = program_.variable(decl, function_);
  Loc whole = places_.loc({decl->getLocation(), decl->getEndLoc()});
  if (var->is_vla) {
    Stmt *allocation = stmt_new(STMT_ALLOCATE, {});
    allocation->var = var;
    allocation->value = size_of(decl->getType());
    emit(allocation, whole);
    if (decl->getInit())
      emit(library_statement("memset", exprs({expr_cast(type_pointer(type_void()), expr_var(var)),
                                              expr_int(type_int(), 0), expr_cast(type_size(), allocation->value)})),
           whole);
  } else if (!decl->getInit()) {
    emit(stmt_declare(var, nullptr), whole);
  } else {
    const Expr *initial = nullptr;
    Stmt *effects = collect([&] { initial = expr_cast(var->type, initial_value(decl->getInit())); });
    bool names_itself = expr_mentions(initial, var) || stmt_mentions(effects, var);
    if (names_itself)
      emit(stmt_declare(var, nullptr), whole);
    block_add_all(out_, effects);
    emit(names_itself ? stmt_assign(expr_at(expr_var(var), var->loc), initial) : stmt_declare(var, initial), whole);
  }
  if (decl->hasAttr<clang::CleanupAttr>())
    emit(stmt_new(STMT_OPAQUE, {}), whole)->what = ::format("the cleanup function of '%s'", var->name);
}

const Expr *Lowering::initial_value(const clang::Expr *init) {
  llvm::DenseMap<const clang::Expr *, size_t> positions; // `[0 ... 9] = e` evaluates e once
  std::vector<const clang::Expr *> leaves;
  program_.initial_value(context_, init, [&](const clang::Expr *leaf) {
    if (positions.try_emplace(leaf, leaves.size()).second)
      leaves.push_back(leaf);
    return expr_zero(type(leaf->getType()));
  });
  Exprs values = values_in_order(leaves);
  return program_.initial_value(context_, init, [&](const clang::Expr *leaf) { return values.items[positions[leaf]]; });
}

// It lives as long as the user's block, which may be longer than the branch that evaluates it.
const Expr *Lowering::compound_literal(const clang::CompoundLiteralExpr *node) {
  bind_lengths(node->getType(), "");
  const Type *literal_type = type(node->getType());
  const Expr *initial = expr_cast(literal_type, initial_value(node->getInitializer())), *literal = nullptr;
  bool is_apart = out_ != scope_;
  {
    llvm::SaveAndRestore out(out_, scope_);
    literal = temporary("literal", literal_type, is_apart ? nullptr : initial, loc(node));
  }
  if (is_apart)
    emit(stmt_assign(literal, initial), literal->loc);
  literal->var->is_address_taken = true;
  return literal;
}

// ---- Variable-length arrays

// Whether a size has the same value, and can be written the same way, wherever its type is in scope.
bool Lowering::is_stable(const clang::Stmt *size) const {
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(size)) {
    const auto *var = dyn_cast<clang::VarDecl>(reference->getDecl());
    if (!var || (!var->hasLocalStorage() && program_.constant(context_, reference)))
      return true;
    return var->hasLocalStorage() && var->getType()->isIntegerType() && !var->getType().isVolatileQualified() &&
           !survey_.may_change(var) && survey_.of(definition_).declarations.lookup(var->getIdentifier()) == 1;
  }
  const auto *unary = dyn_cast<clang::UnaryOperator>(size);
  bool is_plain = (unary && unary->isArithmeticOp()) ||
                  isa<clang::IntegerLiteral, clang::ParenExpr, clang::CastExpr, clang::BinaryOperator>(size);
  return is_plain && llvm::all_of(children_of(size), [&](const clang::Stmt *child) { return is_stable(child); });
}

// Evaluates the sizes that `type` brings with it. `lvalue` is C text of that type, or empty.
void Lowering::bind_lengths(clang::QualType type, const std::string &lvalue) {
  if (!type->isVariablyModifiedType() || (!type->isPointerType() && !type->isArrayType()))
    return;
  const clang::ArrayType *array = context_.getAsArrayType(type);
  clang::QualType inner = array ? array->getElementType() : type->getPointeeType();
  bind_lengths(inner, lvalue.empty() ? "" : lvalue + "[0]");
  const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
  const clang::Expr *size = variable ? variable->getSizeExpr() : nullptr;
  if (!size)
    return;
  const Expr *length = flat_lengths_.lookup(size);
  if (!length) {
    length = expr_binary(OP_MULTIPLY, expr_cast(type_long(), value(size)), flat_length(inner));
    if (!is_stable(size))
      length = temporary("length", type_long(), length, loc(size));
    flat_lengths_[size] = length;
  }
  if (length->kind == EXPR_VAR && length->var->is_temporary && !length->var->spelling && !lvalue.empty())
    length->var->spelling =
        ::format("(long)(sizeof(%s) / %ld)", lvalue.c_str(), std::max<int64_t>(this->type(type)->size, 1));
}

const Expr *Lowering::flat_length(clang::QualType type) {
  const clang::VariableArrayType *array = context_.getAsVariableArrayType(type);
  if (!array)
    return expr_long(1);
  if (!flat_lengths_.contains(array->getSizeExpr()))
    bind_lengths(type, "");
  const Expr *length = flat_lengths_.lookup(array->getSizeExpr());
  return length ? length : expr_long(1); // `[*]` has no size, and no use
}

const Expr *Lowering::size_of(clang::QualType type) {
  return expr_binary(OP_MULTIPLY, flat_length(type), expr_long(this->type(type)->size));
}

} // namespace prange
