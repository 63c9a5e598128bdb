// frontend/lowering.hpp: one function's body, from Clang's AST to the IR.
// Lowering an expression emits its effects as statements, and returns a pure remainder. That is evaluated later, after
// the effects of operands beside it; C allows this, since it does not order those operands. Wherever C does fix a value
// before something else may run, the value goes into a temporary.
#pragma once
#include "frontend/jumps.hpp"
#include "frontend/program.hpp"

#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

namespace prange {

class Lowering {
public:
  // With a `marking`, the function's loops and pragmas are reported; those without a pragma get that marking.
  static void lower(Program &program, const clang::FunctionDecl *definition, Function *function,
                    std::optional<Marking> marking);

private:
  Lowering(Program &program, const clang::FunctionDecl *definition, Function *function, std::optional<Marking> marking);

  const Type *type(clang::QualType type) const { return program_.type(context_, type); }
  Loc loc(const clang::Stmt *node) const { return places_.loc(node->getSourceRange()); }
  Stmt *emit(Stmt *stmt, Loc loc) const;
  Stmt *collect(llvm::function_ref<void()> lower); // the statements that it emits, as a block
  const Expr *temporary(const char *name, const Type *type, const Expr *value, Loc loc) const;

  // lower_stmt.cpp
  void fill(Stmt *block, const clang::Stmt *body);
  void fill(Stmt *block, const clang::Stmt *body, Labels &labels);
  const Expr *statements_with_value(const clang::CompoundStmt *body, bool is_used);
  void statement(const clang::Stmt *node, bool is_in_block);
  void bare_statement(const clang::Stmt *node, bool is_in_block);
  void add_label(const clang::Stmt *node);
  void if_statement(const clang::IfStmt *node);
  void switch_statement(const clang::SwitchStmt *node);
  void return_statement(const clang::ReturnStmt *node);
  void for_loop(const clang::ForStmt *node, bool is_in_block);
  void while_loop(const clang::WhileStmt *node);
  void loop_header(Stmt *loop, const clang::Stmt *init, const clang::Expr *test, const clang::Expr *step);
  void do_loop(const clang::DoStmt *node);
  void loop_body(Stmt *block, const clang::Stmt *body, Stmt *loop);
  void openmp_construct(const clang::OMPExecutableDirective *node);
  void opaque(const clang::Stmt *node, const char *what);
  bool is_removable(const clang::Stmt *node) const;

  // lower_pragma.cpp
  const clang::Stmt *take_fed_pragmas(const clang::Stmt *node);
  Pragma *claim(const clang::Stmt *node, PragmaKind kind) const;
  SourceLoop *report_loop(const clang::ForStmt *node, Stmt *stmt, bool is_in_block);
  const char *loop_obstacle(const SourceLoop *loop, Gap gap) const;
  void lower_clauses(Pragma &pragma, Clauses &clauses);
  const Expr *number(Pragma &pragma, int position, bool is_positive);
  void add_sections(Pragma &pragma, const Clause &clause, Sections &sections);
  const Section *section(Pragma &pragma, const Argument &argument, ClauseKind kind);
  void add_reductions(Pragma &pragma, const Clause &clause, Clauses &clauses);
  void transfer(Pragma &pragma, const clang::Stmt *body, bool is_in_block);
  void note_in_scope(const clang::Decl *decl, const void *entity) const;

  // lower_decl.cpp
  void declare(const clang::Decl *decl);
  void declare_variable(const clang::VarDecl *decl);
  const Expr *initial_value(const clang::Expr *init);
  const Expr *compound_literal(const clang::CompoundLiteralExpr *node);
  void bind_lengths(clang::QualType type, const std::string &lvalue);
  bool is_stable(const clang::Stmt *size) const;
  const Expr *flat_length(clang::QualType type);
  const Expr *size_of(clang::QualType type);

  // lower_expr.cpp
  const Expr *value(const clang::Expr *node); // null if its type is void
  const Expr *evaluate(const clang::Expr *node, bool is_used);
  const Expr *condition(const clang::Expr *node);
  Exprs values_in_order(llvm::ArrayRef<const clang::Expr *> nodes);
  void discard(const clang::Expr *node);
  const Expr *opaque_value(const clang::Expr *node, const char *what);
  const Expr *conversion(const clang::CastExpr *node, bool is_used);
  const Expr *unary(const clang::UnaryOperator *node, bool is_used);
  const Expr *binary(const clang::BinaryOperator *node, bool is_used);
  const Expr *arithmetic(clang::BinaryOperatorKind kind, const Expr *left, const Expr *right, clang::QualType pointer);
  const Expr *logical(const clang::BinaryOperator *node, bool is_used);
  const Expr *conditional(const clang::AbstractConditionalOperator *node, bool is_used);
  const Expr *statement_expression(const clang::StmtExpr *node, bool is_used);
  const Expr *type_trait(const clang::UnaryExprOrTypeTraitExpr *node);

  // lower_place.cpp
  const Expr *place(const clang::Expr *node);
  const Expr *bare_place(const clang::Expr *node);
  const Expr *address(const clang::Expr *node);
  const Expr *element(const clang::Expr *base, const clang::Expr *index);
  const Expr *member(const clang::MemberExpr *node);
  const Expr *offset_pointer(const Expr *pointer, clang::QualType pointee, const Expr *count);
  const char *special_access(const clang::Expr *lvalue) const;
  const Expr *load(const clang::Expr *lvalue);
  const Expr *store(const clang::Expr *node, const Expr *target, const Expr *stored, bool is_used);
  const Expr *assignment(const clang::BinaryOperator *node, bool is_used);
  const Expr *increment(const clang::UnaryOperator *node, bool is_used);

  // lower_call.cpp
  const Expr *call(const clang::CallExpr *node, bool is_used);
  std::optional<const Expr *> builtin(const clang::CallExpr *node, unsigned id);
  const Expr *callee(const clang::CallExpr *node, const clang::FunctionDecl *direct);
  Exprs arguments(const clang::CallExpr *node, Types parameters);

  Program &program_;
  ParsedFile &file_;
  const clang::ASTContext &context_;
  Places &places_;
  const Survey &survey_;
  const clang::FunctionDecl *definition_;
  Function *function_;

  Stmt *out_ = nullptr;      // the block that statements go to
  Stmt *scope_ = nullptr;    // the user's block around it
  Labels *labels_ = nullptr; // those of `scope_`
  Stmt *break_leaves_ = nullptr, *continue_leaves_ = nullptr;
  Jumps jumps_;
  llvm::DenseMap<const clang::Expr *, const Expr *> flat_lengths_; // by the size expression of a variable-length array
  llvm::DenseMap<const clang::OpaqueValueExpr *, const Expr *> shared_values_;

  std::optional<Marking> marking_;
  std::vector<std::pair<SourceLoop *, Anchor *>> open_loops_; // the reported ones around this point
  llvm::DenseMap<const Pragma *, std::vector<const clang::Expr *>> pragma_values_;
  bool anchors_statements_;
  bool is_in_openmp_ = false;
  unsigned openmp_loops_ = 0; // how many of the next `for` loops belong to a directive
};

} // namespace prange
