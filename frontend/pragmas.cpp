// frontend/pragmas.cpp: ties pragmas to what follows them; see pragmas.hpp.
#include "frontend/pragmas.hpp"

namespace prange {

namespace tok = clang::tok;

Pragmas::Pragmas(clang::Preprocessor &preprocessor, Places &places)
    : PragmaHandler("prange"), preprocessor_(preprocessor), places_(places) {}

void Pragmas::HandlePragma(clang::Preprocessor &, clang::PragmaIntroducer introducer, clang::Token &keyword) {
  Pragma &pragma = all_.emplace_back();
  pragma.keyword = keyword.getLocation();
  pragma.range = {introducer.Loc, pragma.keyword};
  pragma.is_at_file_scope = brace_depth_ == 0;
  pragma.gap = places_.see_own_pragma(introducer.Loc, parse_pragma(preprocessor_, places_, pragma));
  waiting_.push_back(&pragma);
}

llvm::ArrayRef<Pragma *> Pragmas::before(clang::SourceLocation token) const {
  auto found = by_next_.find(token);
  return found == by_next_.end() ? llvm::ArrayRef<Pragma *>() : found->second;
}

Pragma *Pragmas::holding(clang::SourceLocation loc) const { return by_token_.lookup(loc); }

const char *Pragmas::text(const Tokens &expression) const {
  auto spelling = [&](const clang::Token &token) { return preprocessor_.getSpelling(token); };
  return keep(llvm::join(llvm::map_range(expression, spelling), " "));
}

// Whether a statement can go between the last token and this one. Lowering reports the pragmas that stand wrongly.
bool Pragmas::fits_before(Pragma &pragma, const clang::Token &token) {
  if (pragma.is_at_file_scope || !pragma.errors.empty() || pragma.expressions.empty())
    return false;
  switch (pragma.kind) {
  case PragmaKind::Loop: return token.is(tok::kw_for) && !places_.follows_openmp_loop_directive();
  case PragmaKind::Data: return token.is(tok::l_brace);
  case PragmaKind::Update:
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::colon}, previous_) &&
           token.isNot(tok::kw_else);
  default: return false;
  }
}

void Pragmas::feed(Pragma &pragma, Tokens &stream) {
  auto add = [&](std::initializer_list<tok::TokenKind> kinds) {
    for (tok::TokenKind kind : kinds) {
      clang::Token &token = stream.emplace_back();
      token.startToken();
      token.setKind(kind);
      token.setLocation(pragma.keyword);
      if (const char *keyword = tok::getKeywordSpelling(kind))
        token.setIdentifierInfo(preprocessor_.getIdentifierInfo(keyword));
    }
  };
  add({tok::kw_if, tok::l_paren});
  for (const Tokens &expression : pragma.expressions) {
    add({tok::l_paren, tok::kw_void, tok::r_paren, tok::l_paren});
    llvm::append_range(stream, expression);
    add({tok::r_paren, tok::comma});
    for (const clang::Token &token : expression)
      by_token_[token.getLocation()] = &pragma;
  }
  add({tok::kw_sizeof, tok::l_paren, tok::kw_int, tok::r_paren, tok::r_paren, tok::semi});
  if (pragma.kind != PragmaKind::Update)
    add({tok::kw_else});
  fed_[pragma.keyword] = by_token_[pragma.keyword] = &pragma;
}

void Pragmas::see_token(clang::Token &token) {
  if (token.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openmp_end))
    is_in_openmp_directive_ = token.is(tok::annot_pragma_openmp);
  bool is_pragma = token.isAnnotation() || is_in_openmp_directive_;
  Tokens stream;
  llvm::erase_if(waiting_, [&](Pragma *pragma) {
    if (is_pragma && pragma->kind != PragmaKind::Update)
      return false;
    pragma->next = token.getLocation();
    by_next_[pragma->next].push_back(pragma);
    if (fits_before(*pragma, token))
      feed(*pragma, stream);
    return true;
  });
  places_.see_token(token);
  if (!is_pragma) {
    brace_depth_ += token.is(tok::l_brace) - token.is(tok::r_brace);
    previous_ = token.getKind();
  }
  if (stream.empty())
    return;
  stream.push_back(token);
  token = stream.front();
  llvm::ArrayRef<clang::Token> rest =
      llvm::ArrayRef(stream).drop_front().copy(preprocessor_.getPreprocessorAllocator());
  preprocessor_.EnterTokenStream(rest, /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
}

} // namespace prange
