// frontend/lower_call.cpp: calls and compiler builtins; see lowering.hpp.
#include "frontend/lowering.hpp"

#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/TargetInfo.h"

namespace prange {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;

// These depend on the stack, or the thread, that they are called on.
constexpr StringRef stack_bound_functions[] = {"alloca",       "longjmp",   "_longjmp",   "siglongjmp", "__longjmp_chk",
                                               "pthread_exit", "thrd_exit", "setcontext", "swapcontext"};

// Clang's <tgmath.h> calls each function through an overloaded wrapper.
const clang::FunctionDecl *without_tgmath_wrapper(const clang::FunctionDecl *function) {
  const auto *body = function->getName().starts_with("__tg_") ? function->getBody() : nullptr;
  const auto *result = body ? dyn_cast<clang::ReturnStmt>(children_of(body).front()) : nullptr;
  const auto *inner = result ? dyn_cast<clang::CallExpr>(result->getRetValue()->IgnoreParenImpCasts()) : nullptr;
  return inner && inner->getDirectCallee() ? inner->getDirectCallee() : function;
}

bool is_only_builtin(const Function *function) {
  return function->is_library &&
         (StringRef(function->name).starts_with("__builtin_") || StringRef(function->name).starts_with("__sync_") ||
          StringRef(function->name).starts_with("__atomic_") || StringRef(function->name).starts_with("__c11_"));
}

// For a callee whose declaration does not say what it takes.
const Expr *with_type_of_call(const Expr *callee, const Type *result, Exprs arguments) {
  Types parameters = {};
  FOR_EACH(argument, arguments)
    PUSH(parameters, argument->type);
  const Type *type = type_function(result, parameters, false);
  if (callee->kind != EXPR_FUNCTION)
    return expr_cast(type_pointer(type), callee);
  if (!is_only_builtin(callee->function))
    return callee;
  Function *instance = keep_copy(*callee->function);
  instance->type = type;
  return expr_at(expr_function(instance), callee->loc);
}

} // namespace

// The value of a builtin that needs no call.
std::optional<const Expr *> Lowering::builtin(const clang::CallExpr *node, unsigned id) {
  auto discard_arguments = [&](unsigned first) {
    for (unsigned i = first; i < node->getNumArgs(); i++)
      discard(node->getArg(i));
  };
  switch (id) {
  case clang::Builtin::BI__builtin_expect:
  case clang::Builtin::BI__builtin_expect_with_probability:
  case clang::Builtin::BI__builtin_unpredictable:
  case clang::Builtin::BI__builtin_assume_aligned: discard_arguments(1); return value(node->getArg(0));
  case clang::Builtin::BI__builtin_prefetch: discard_arguments(0); return nullptr;
  case clang::Builtin::BI__builtin_assume: return nullptr;
  case clang::Builtin::BI__builtin_complex: {
    const Expr *real = value(node->getArg(0)), *imaginary = value(node->getArg(1));
    return expr_binary(OP_MAKE_COMPLEX, real, imaginary);
  }
  default: break;
  }
  if (const Expr *constant = program_.constant(context_, node))
    return constant;
  return std::nullopt;
}

const Expr *Lowering::callee(const clang::CallExpr *node, const clang::FunctionDecl *direct) {
  if (!direct)
    return value(node->getCallee());
  Function *function = program_.function(direct);
  if (direct == node->getDirectCallee())
    note_in_scope(direct, function);
  return expr_at(expr_function(function), loc(node->getCallee()));
}

Exprs Lowering::arguments(const clang::CallExpr *node, Types parameters) {
  bool is_backwards = file_.is_for_gcc() && context_.getTargetInfo().getTriple().isX86();
  llvm::SmallVector<const clang::Expr *> nodes(node->arguments());
  if (is_backwards)
    std::reverse(nodes.begin(), nodes.end());
  Exprs passed = values_in_order(nodes);
  if (is_backwards)
    std::reverse(passed.items, passed.items + passed.count);
  for (int i = 0; i < parameters.count; i++)
    passed.items[i] = expr_cast(parameters.items[i], passed.items[i]);
  return passed;
}

const Expr *Lowering::call(const clang::CallExpr *node, bool is_used) {
  const clang::FunctionDecl *direct =
      node->getDirectCallee() ? without_tgmath_wrapper(node->getDirectCallee()) : nullptr;
  if (direct && direct->getBuiltinID())
    if (std::optional<const Expr *> result = builtin(node, direct->getBuiltinID()))
      return *result;
  const Expr *target = callee(node, direct);
  Function *function = direct ? target->function : nullptr;
  if (function) {
    bool returns_twice = direct->hasAttr<clang::ReturnsTwiceAttr>();
    function_->has_unstructured_jumps |= returns_twice;
    if (returns_twice || (function->is_library && llvm::is_contained(stack_bound_functions, function->name)) ||
        (is_only_builtin(function) && library_role(function) == LIBRARY_UNKNOWN))
      return opaque_value(node, ::format("a call to '%s'", function->name));
  }
  const Type *signature = target->type->element;
  bool is_untyped =
      function ? is_only_builtin(function) : node->getCallee()->getType()->getPointeeType()->isFunctionNoProtoType();
  int count = static_cast<int>(node->getNumArgs());
  if (!is_untyped && count != signature->parameters.count &&
      !(signature->is_variadic && count > signature->parameters.count))
    return opaque_value(node, "a call with the wrong number of arguments");

  Exprs arguments = this->arguments(node, is_untyped ? Types{} : signature->parameters);
  if (is_untyped)
    target = with_type_of_call(target, type(node->getType()), arguments);
  if (function && library_is_expression(function))
    return expr_call(target->function, arguments);

  Stmt *stmt = stmt_new(STMT_CALL, {});
  stmt->value = target;
  stmt->arguments = arguments;
  clang::SourceLocation name = node->getCallee()->IgnoreParenImpCasts()->getBeginLoc();
  if (anchors_statements_ && library_role(function) == LIBRARY_ALLOCATE && direct->getName() == function->name &&
      name.isFileID() && name == node->getBeginLoc())
    stmt->callee_anchor = places_.anchor(places_.gap_before(name), /*is_in_block=*/false);
  const Type *result = target->type->element->element;
  if (is_used && result->kind == TYPE_VOID)
    return opaque_value(node, "a call whose declaration does not match the definition");
  if (is_used)
    stmt->target = temporary(function ? ::format("%s_result", function->name) : "result", result, nullptr, loc(node));
  return emit(stmt, loc(node))->target;
}

} // namespace prange
