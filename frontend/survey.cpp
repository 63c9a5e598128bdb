// frontend/survey.cpp: see survey.hpp.
#include "frontend/survey.hpp"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"

namespace prange {

using llvm::dyn_cast;
using llvm::isa;

llvm::SmallVector<const clang::Stmt *, 4> children_of(const clang::Stmt *node) {
  llvm::SmallVector<const clang::Stmt *, 4> children;
  if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(node)) {
    if (directive->hasAssociatedStmt() && !directive->isStandaloneDirective())
      children.push_back(directive->getRawStmt());
    return children;
  }
  for (const clang::Stmt *child : node->children())
    if (child)
      children.push_back(child);
  return children;
}

const clang::Expr *decayed_array(const clang::Expr *pointer) {
  const auto *cast = dyn_cast<clang::ImplicitCastExpr>(pointer->IgnoreParens());
  return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr()->IgnoreParens() : nullptr;
}

Survey::Survey(const clang::ASTContext &context, const Pragmas &pragmas) : pragmas_(pragmas) {
  FunctionSurvey initializers;
  for (const clang::Decl *decl : context.getTranslationUnitDecl()->decls()) {
    if (const auto *var = dyn_cast<clang::VarDecl>(decl); var && var->getInit())
      scan(var->getInit(), initializers);
    const auto *function = dyn_cast<clang::FunctionDecl>(decl);
    if (!function || !function->doesThisDeclarationHaveABody())
      continue;
    FunctionSurvey &survey = functions_[function];
    for (const clang::ParmVarDecl *parameter : function->parameters())
      survey.declarations[parameter->getIdentifier()]++;
    scan(function->getBody(), survey);
  }
}

void Survey::scan(const clang::Stmt *root, FunctionSurvey &function) {
  stack_.push_back({root, Use::Other, 1});
  while (!stack_.empty()) {
    Visit visit = stack_.back();
    stack_.pop_back();
    if (const auto *expr = dyn_cast<clang::Expr>(visit.node))
      visit.node = expr->IgnoreParens();
    note(visit, function);
    push_children(visit);
  }
}

void Survey::note(const Visit &visit, FunctionSurvey &function) {
  function.depth = std::max(function.depth, visit.depth);
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(visit.node)) {
    if (const auto *var = dyn_cast<clang::VarDecl>(reference->getDecl()); var && visit.use != Use::Read)
      (visit.use == Use::Write ? written_ : addressed_).insert(var->getCanonicalDecl());
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(visit.node)) {
    jumps_[jump->getLabel()]++;
  } else if (const auto *address = dyn_cast<clang::AddrLabelExpr>(visit.node)) {
    jumps_[address->getLabel()]++;
  } else if (const auto *statement = dyn_cast<clang::DeclStmt>(visit.node)) {
    for (const clang::Decl *decl : statement->decls()) {
      if (const auto *named = dyn_cast<clang::NamedDecl>(decl))
        function.declarations[named->getIdentifier()]++;
      if (decl->hasAttr<clang::CleanupAttr>())
        addressed_.insert(llvm::cast<clang::VarDecl>(decl));
    }
  } else if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt>(visit.node)) {
    clang::SourceLocation begin = visit.node->getBeginLoc();
    function.has_pragmas |= pragmas_.fed_at(begin) || !pragmas_.before(begin).empty();
  }
}

void Survey::push_children(const Visit &visit) {
  auto push = [&](const clang::Stmt *child, Use use) {
    if (child)
      stack_.push_back({child, use, visit.depth + 1});
  };
  // Selecting from an array uses it just as the element is used.
  auto push_base = [&](const clang::Expr *pointer) {
    const clang::Expr *array = decayed_array(pointer);
    push(array ? array : pointer, array ? visit.use : Use::Other);
  };
  const auto *unary = dyn_cast<clang::UnaryOperator>(visit.node);
  const auto *binary = dyn_cast<clang::BinaryOperator>(visit.node);
  const auto *cast = dyn_cast<clang::CastExpr>(visit.node);
  const auto *member = dyn_cast<clang::MemberExpr>(visit.node);
  const auto *branch = dyn_cast<clang::IfStmt>(visit.node);
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(visit.node)) {
    push_base(subscript->getBase());
    push(subscript->getIdx(), Use::Other);
  } else if (member) {
    member->isArrow() ? push_base(member->getBase()) : push(member->getBase(), visit.use);
  } else if (unary && unary->getOpcode() == clang::UO_Deref) {
    push_base(unary->getSubExpr());
  } else if (unary && unary->isIncrementDecrementOp()) {
    push(unary->getSubExpr(), Use::Write);
  } else if (unary && (unary->getOpcode() == clang::UO_Real || unary->getOpcode() == clang::UO_Imag)) {
    push(unary->getSubExpr(), visit.use == Use::Read ? Use::Read : Use::Other);
  } else if (binary && binary->isAssignmentOp()) {
    push(binary->getLHS(), Use::Write);
    push(binary->getRHS(), Use::Other);
  } else if (branch && pragmas_.fed_at(branch->getIfLoc())) {
    push(branch->getElse(), Use::Other);
  } else {
    bool reads =
        isa<clang::UnaryExprOrTypeTraitExpr>(visit.node) || (cast && cast->getCastKind() == clang::CK_LValueToRValue);
    for (const clang::Stmt *child : children_of(visit.node))
      push(child, reads ? Use::Read : Use::Other);
  }
}

} // namespace prange
