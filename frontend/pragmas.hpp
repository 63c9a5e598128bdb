// frontend/pragmas.hpp: what does each `#pragma prange` say, and which token does it stand before?
// Clang gives the clauses' expressions their types: the parser is fed `if ((void)(e1), (void)(e2), ...) ; else` in
// place of the pragma, and lowering takes that statement apart again.
#pragma once
#include "frontend/places.hpp"

#include "clang/Lex/Pragma.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

namespace prange {

using Tokens = std::vector<clang::Token>;

enum class PragmaKind { Loop, Auto, Off, Pure, Data, Update };

enum class ClauseKind {
  Independent,
  Private,
  Reduce,
  Extent,
  Schedule,
  Threads,
  Tile,
  Block,
  On,
  In,
  Out,
  InOut,
};

// An expression, or a section `base[first:count]`, as positions in Pragma::expressions.
struct Argument {
  clang::SourceRange range;
  int base = -1, first = -1, count = -1;
};

struct Clause {
  ClauseKind kind;
  int choice = 0; // a Schedule or a Place
  std::vector<Argument> arguments;
};

struct Pragma {
  PragmaKind kind = PragmaKind::Loop;
  clang::SourceRange range;
  clang::SourceLocation keyword; // `prange`, which is also where the statement fed to the parser lies
  clang::SourceLocation next;    // the token that it stands before
  Gap gap;
  bool is_at_file_scope = false;
  bool is_claimed = false; // by the statement or function that it applies to
  std::vector<Clause> clauses;
  std::vector<Tokens> expressions; // for `pure`, the names
  std::vector<const Remark *> errors;

  void fail(Loc loc, const char *text, const char *advice = nullptr) {
    errors.push_back(remark_new(REMARK_ERROR, loc, text, advice));
  }
};

// Reads the rest of the directive into `pragma`, and returns where it ends.
clang::SourceLocation parse_pragma(clang::Preprocessor &preprocessor, Places &places, Pragma &pragma);

class Pragmas : public clang::PragmaHandler {
public:
  Pragmas(clang::Preprocessor &preprocessor, Places &places);

  void HandlePragma(clang::Preprocessor &, clang::PragmaIntroducer introducer, clang::Token &keyword) override;
  // Ties waiting pragmas to `token`, which is on its way to the parser, and may put other tokens in front of it.
  void see_token(clang::Token &token);

  std::deque<Pragma> &all() { return all_; }
  llvm::ArrayRef<Pragma *> before(clang::SourceLocation token) const;
  Pragma *fed_at(clang::SourceLocation loc) const { return fed_.lookup(loc); }
  Pragma *holding(clang::SourceLocation loc) const; // in one of its expressions
  const char *text(const Tokens &expression) const;

private:
  bool fits_before(Pragma &pragma, const clang::Token &token);
  void feed(Pragma &pragma, Tokens &stream);

  clang::Preprocessor &preprocessor_;
  Places &places_;
  std::deque<Pragma> all_;
  std::vector<Pragma *> waiting_;
  llvm::DenseMap<clang::SourceLocation, llvm::SmallVector<Pragma *, 1>> by_next_;
  llvm::DenseMap<clang::SourceLocation, Pragma *> fed_, by_token_;
  clang::tok::TokenKind previous_ = clang::tok::semi;
  int brace_depth_ = 0;
  bool is_in_openmp_directive_ = false;
};

} // namespace prange
