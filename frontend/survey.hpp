// frontend/survey.hpp: what must be known of a whole file before any of it is lowered?
// It does not recurse, so it can measure code that is too deep to lower. When unsure, an address counts as taken.
#pragma once
#include "frontend/pragmas.hpp"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace prange {

constexpr int nesting_limit = 2000; // of statements and operators, in a function that is lowered

struct FunctionSurvey {
  int depth = 0;
  bool has_pragmas = false;
  llvm::DenseMap<const clang::IdentifierInfo *, int> declarations; // by name
};

class Survey {
public:
  Survey(const clang::ASTContext &context, const Pragmas &pragmas);

  const FunctionSurvey &of(const clang::FunctionDecl *definition) const { return functions_.at(definition); }
  bool is_address_taken(const clang::VarDecl *var) const { return addressed_.contains(var->getCanonicalDecl()); }
  bool may_change(const clang::VarDecl *var) const {
    return is_address_taken(var) || written_.contains(var->getCanonicalDecl());
  }
  int jumps_to(const clang::LabelDecl *label) const { return jumps_.lookup(label); } // taking its address counts

private:
  enum class Use { Read, Write, Other };
  struct Visit {
    const clang::Stmt *node;
    Use use;
    int depth;
  };

  void scan(const clang::Stmt *root, FunctionSurvey &function);
  void note(const Visit &visit, FunctionSurvey &function);
  void push_children(const Visit &visit);

  const Pragmas &pragmas_;
  std::vector<Visit> stack_;
  llvm::DenseMap<const clang::FunctionDecl *, FunctionSurvey> functions_;
  llvm::DenseSet<const clang::VarDecl *> written_, addressed_;
  llvm::DenseMap<const clang::LabelDecl *, int> jumps_;
};

// Clang's children(), except that it sees into OpenMP regions. None is null.
llvm::SmallVector<const clang::Stmt *, 4> children_of(const clang::Stmt *node);
// The array that `pointer` is the decay of, or null.
const clang::Expr *decayed_array(const clang::Expr *pointer);

} // namespace prange
