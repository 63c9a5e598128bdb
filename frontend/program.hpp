// frontend/program.hpp: which IR type, variable or function does a declaration stand for?
// It spans the main file and the --with files: what has linkage is one entity in all of them, as a linker would have
// it.
#pragma once
#include "frontend/parsed_file.hpp"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace prange {

class Program {
public:
  Program(Unit &unit, std::vector<std::unique_ptr<ParsedFile>> files); // the main file first

  Unit &unit() const { return unit_; }
  ParsedFile &main_file() const { return *files_.front(); }
  llvm::ArrayRef<std::unique_ptr<ParsedFile>> files() const { return files_; }
  ParsedFile &file_of(const clang::Decl *decl) const;

  // A variable-length array counts as its innermost element of constant size.
  const Type *type(const clang::ASTContext &context, clang::QualType sugared);
  const Field *field(const clang::FieldDecl *decl);
  Var *variable(const clang::VarDecl *any, const Function *owner);
  Function *function(const clang::FunctionDecl *any);
  // The function that a definition in the main file makes. Unless another may be linked in its place, calls reach it.
  Function *defined_function(const clang::FunctionDecl *definition);

  // A definition that calls reach and that has not been lowered yet; null if there is none left.
  const clang::FunctionDecl *next_callee();
  llvm::ArrayRef<const void *> declared_locally() const { return declared_locally_; }
  Strings also_macros() const { return also_macros_; }

  // Null unless Clang can work out the number, or null pointer, that `expr` is.
  const Expr *constant(const clang::ASTContext &context, const clang::Expr *expr);
  const Expr *string(const clang::ASTContext &context, const clang::StringLiteral *literal, clang::QualType array);
  // Takes braces apart, and leaves each value to `leaf`. Null if that gives null.
  const Expr *initial_value(const clang::ASTContext &context, const clang::Expr *init,
                            llvm::function_ref<const Expr *(const clang::Expr *)> leaf);

private:
  const Type *record(const clang::RecordDecl *decl);
  std::string record_signature(const clang::RecordDecl *definition);
  void add_fields(Type *record, const clang::RecordDecl *definition);
  const Expr *unchanging_value(const clang::VarDecl *definition, const Var *var);
  Function *new_function(const clang::FunctionDecl *any);
  const clang::NamedDecl *linked(const clang::NamedDecl *decl) const;

  Unit &unit_;
  std::vector<std::unique_ptr<ParsedFile>> files_;
  llvm::StringMap<const clang::NamedDecl *> symbols_; // the definition of each, or else its first declaration
  llvm::StringSet<> named_by_main_file_;
  llvm::StringMap<const Type *> records_by_signature_;
  llvm::DenseMap<const clang::Decl *, const Type *> records_;
  llvm::DenseMap<const clang::Decl *, Var *> variables_;
  llvm::DenseMap<const clang::Decl *, Function *> functions_;
  std::deque<const clang::FunctionDecl *> callees_;
  std::vector<const void *> declared_locally_;
  Strings also_macros_ = {};
};

} // namespace prange
