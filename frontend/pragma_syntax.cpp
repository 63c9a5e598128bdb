// frontend/pragma_syntax.cpp: the grammar of `#pragma prange`. Its own words are never taken for macros; all else is.
#include "frontend/pragmas.hpp"

namespace prange {
namespace {

namespace tok = clang::tok;
using llvm::ArrayRef;
using llvm::StringRef;
using TokenRange = ArrayRef<clang::Token>;

enum class Shape { Bare, Sections, Expressions, Reduce, Choice };

struct ClauseSyntax {
  StringRef name;
  PragmaKind pragma;
  ClauseKind kind;
  Shape shape;
  size_t most_arguments; // 0 for any number, and then the clause may be repeated
  const char *example;
};

constexpr ClauseSyntax clause_syntax[] = {
    {"independent", PragmaKind::Loop, ClauseKind::Independent, Shape::Bare, 1, "independent"},
    {"private", PragmaKind::Loop, ClauseKind::Private, Shape::Sections, 0, "private(v, a[0:n])"},
    {"reduce", PragmaKind::Loop, ClauseKind::Reduce, Shape::Reduce, 0, "reduce(f: acc)"},
    {"extent", PragmaKind::Loop, ClauseKind::Extent, Shape::Sections, 0, "extent(a[first:count])"},
    {"schedule", PragmaKind::Loop, ClauseKind::Schedule, Shape::Choice, 2, "schedule(dynamic, 16)"},
    {"threads", PragmaKind::Loop, ClauseKind::Threads, Shape::Expressions, 1, "threads(4)"},
    {"tile", PragmaKind::Loop, ClauseKind::Tile, Shape::Expressions, 8, "tile(32, 32)"},
    {"block", PragmaKind::Loop, ClauseKind::Block, Shape::Expressions, 3, "block(32, 8)"},
    {"on", PragmaKind::Loop, ClauseKind::On, Shape::Choice, 1, "on(cpu)"},
    {"in", PragmaKind::Data, ClauseKind::In, Shape::Sections, 0, "in(a[first:count])"},
    {"out", PragmaKind::Data, ClauseKind::Out, Shape::Sections, 0, "out(a[first:count])"},
    {"inout", PragmaKind::Data, ClauseKind::InOut, Shape::Sections, 0, "inout(a[first:count])"},
    {"device", PragmaKind::Update, ClauseKind::In, Shape::Sections, 0, "device(a[first:count])"},
    {"host", PragmaKind::Update, ClauseKind::Out, Shape::Sections, 0, "host(a[first:count])"},
};

// In the order of PragmaKind, Schedule and Place, whose first members have no word.
constexpr StringRef pragma_words[] = {"auto", "off", "pure", "data", "update"};
constexpr StringRef schedule_words[] = {"static", "dynamic", "guided"};
constexpr StringRef place_words[] = {"cpu", "gpu"};

StringRef word_of(const clang::Token &token) {
  return token.getIdentifierInfo() ? token.getIdentifierInfo()->getName() : "";
}

int number_of(StringRef word, ArrayRef<StringRef> words) {
  const StringRef *found = llvm::find(words, word);
  return found == words.end() ? 0 : static_cast<int>(found - words.begin()) + 1;
}

const char *suggestion(StringRef word, ArrayRef<StringRef> words) {
  const StringRef *nearest = llvm::min_element(words, [&](StringRef a, StringRef b) {
    return word.edit_distance_insensitive(a) < word.edit_distance_insensitive(b);
  });
  if (word.edit_distance_insensitive(*nearest) <= (word.size() + 2) / 3)
    return ::format("did you mean '%s'?", keep(*nearest));
  return ::format("expected one of '%s'", llvm::join(words, "', '").c_str());
}

int nesting_change(const clang::Token &token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
         token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

// Splits at each `separator` outside brackets and `?:`.
std::vector<TokenRange> split_tokens(TokenRange tokens, tok::TokenKind separator) {
  std::vector<TokenRange> parts;
  int depth = 0, questions = 0;
  size_t start = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    depth += nesting_change(tokens[i]);
    if (depth == 0 && questions == 0 && tokens[i].is(separator)) {
      parts.push_back(tokens.slice(start, i - start));
      start = i + 1;
    } else if (depth == 0) {
      questions += tokens[i].is(tok::question) - (questions > 0 && tokens[i].is(tok::colon));
    }
  }
  parts.push_back(tokens.drop_front(start));
  return parts;
}

// Whether the parser can be given these tokens in parentheses without losing its way.
bool is_self_contained(TokenRange tokens) {
  std::vector<tok::TokenKind> closers;
  for (const clang::Token &token : tokens) {
    if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::hash, tok::unknown))
      return false;
    if (nesting_change(token) > 0)
      closers.push_back(token.is(tok::l_paren) ? tok::r_paren : tok::r_square);
    if (nesting_change(token) < 0) {
      if (closers.empty() || token.isNot(closers.back()))
        return false;
      closers.pop_back();
    }
  }
  return !tokens.empty() && closers.empty();
}

class PragmaParser {
public:
  PragmaParser(clang::Preprocessor &preprocessor, Places &places, Pragma &pragma)
      : preprocessor_(preprocessor), places_(places), pragma_(pragma) {}

  clang::SourceLocation parse() {
    advance_to_word();
    pragma_.kind = static_cast<PragmaKind>(number_of(word_of(token_), pragma_words));
    if (pragma_.kind == PragmaKind::Pure)
      parse_pure();
    else if (pragma_.kind != PragmaKind::Loop)
      advance_to_word();
    while (token_.isNot(tok::eod))
      parse_clause();
    bool needs_clause = pragma_.kind == PragmaKind::Data || pragma_.kind == PragmaKind::Update;
    if (needs_clause && pragma_.clauses.empty() && pragma_.errors.empty())
      pragma_.fail(places_.loc(pragma_.range), "this pragma names no array", suggestion("", clause_names()));
    return token_.getLocation();
  }

private:
  void advance(bool expands) {
    expands ? preprocessor_.Lex(token_) : preprocessor_.LexUnexpandedToken(token_);
    if (token_.isNot(tok::eod))
      pragma_.range.setEnd(token_.getLocation());
  }

  // A word of the grammar stays as it is; any other macro may stand for some.
  void advance_to_word(ArrayRef<StringRef> words = pragma_words) {
    advance(false);
    StringRef word = word_of(token_);
    if (token_.isNot(tok::identifier) || number_of(word, words) || syntax_of(word))
      return;
    preprocessor_.EnterTokenStream(TokenRange(token_).copy(preprocessor_.getPreprocessorAllocator()),
                                   /*DisableMacroExpansion=*/false, /*IsReinject=*/true);
    advance(true);
  }

  const ClauseSyntax *syntax_of(StringRef word) const {
    for (const ClauseSyntax &syntax : clause_syntax)
      if (syntax.name == word && syntax.pragma == pragma_.kind)
        return &syntax;
    return nullptr;
  }

  std::vector<StringRef> clause_names() const {
    std::vector<StringRef> names;
    for (const ClauseSyntax &syntax : clause_syntax)
      if (syntax.pragma == pragma_.kind)
        names.push_back(syntax.name);
    return names;
  }

  void fail(const clang::Token &at, const char *text, const char *advice) {
    pragma_.fail(places_.loc(at.getLocation()), text, advice);
  }

  // Reads `(tokens)`, starting on the parenthesis. With `words`, the first token may be one of them.
  std::optional<Tokens> parse_parentheses(ArrayRef<StringRef> words = {}) {
    clang::Token open = token_;
    Tokens tokens;
    words.empty() ? advance(true) : advance_to_word(words);
    for (int depth = 0; depth > 0 || token_.isNot(tok::r_paren); advance(true)) {
      if (token_.is(tok::eod)) {
        fail(open, "expected ')' to match this '('", nullptr);
        return std::nullopt;
      }
      depth += token_.is(tok::l_paren) - token_.is(tok::r_paren);
      tokens.push_back(token_);
    }
    advance_to_word();
    return tokens;
  }

  void parse_pure() {
    clang::Token name = token_;
    advance(true);
    std::optional<Tokens> tokens = token_.is(tok::l_paren) ? parse_parentheses() : Tokens();
    if (!tokens)
      return;
    for (TokenRange part : split_tokens(*tokens, tok::comma)) {
      if (part.size() == 1 && part[0].is(tok::identifier))
        pragma_.expressions.push_back(part.vec());
      else
        fail(part.empty() ? name : part[0], "expected the name of a function", "write it as in 'pure(f, g)'");
    }
  }

  void skip_unknown_clause() {
    const char *spelling = keep(preprocessor_.getSpelling(token_));
    std::vector<StringRef> names = clause_names();
    if (names.empty()) {
      fail(token_, ::format("unexpected '%s': this pragma takes no clauses", spelling), nullptr);
    } else {
      if (pragma_.kind == PragmaKind::Loop && pragma_.clauses.empty())
        llvm::append_range(names, pragma_words);
      bool is_inferred = llvm::is_contained<ArrayRef<StringRef>>(
          {"parallel", "for", "simd", "reduction", "shared", "collapse", "firstprivate", "lastprivate"}, spelling);
      fail(token_, ::format("unknown clause '%s'", spelling),
           is_inferred ? "leave it out: prange works this out by itself" : suggestion(spelling, names));
    }
    advance_to_word();
    if (token_.is(tok::l_paren))
      parse_parentheses();
  }

  void parse_clause() {
    if (token_.is(tok::comma) && !pragma_.clauses.empty())
      return advance_to_word();
    syntax_ = syntax_of(word_of(token_));
    if (!syntax_)
      return skip_unknown_clause();
    name_ = token_;
    auto is_same = [&](const Clause &clause) { return clause.kind == syntax_->kind; };
    if (syntax_->most_arguments > 0 && llvm::any_of(pragma_.clauses, is_same))
      fail(name_, ::format("the clause '%s' is given twice", keep(syntax_->name)), nullptr);
    pragma_.clauses.push_back({syntax_->kind, 0, {}});
    advance_to_word();
    if (syntax_->shape == Shape::Bare)
      return;
    if (token_.isNot(tok::l_paren))
      return fail_clause(name_, "expected '(' after the name");
    if (std::optional<Tokens> tokens = parse_parentheses(choices()))
      parse_arguments(*tokens);
  }

  ArrayRef<StringRef> choices() const {
    if (syntax_->shape != Shape::Choice)
      return {};
    return syntax_->kind == ClauseKind::On ? ArrayRef(place_words) : ArrayRef(schedule_words);
  }

  void fail_clause(TokenRange at, const char *text) {
    fail(at.empty() ? name_ : at.front(), ::format("%s in the clause '%s'", text, keep(syntax_->name)),
         ::format("write it as in '%s'", syntax_->example));
  }

  void parse_arguments(TokenRange tokens) {
    if (syntax_->shape == Shape::Reduce)
      return parse_reduce(tokens);
    std::vector<TokenRange> parts = split_tokens(tokens, tok::comma);
    if (syntax_->most_arguments > 0 && parts.size() > syntax_->most_arguments)
      return fail_clause(parts[syntax_->most_arguments], "too many arguments");
    for (size_t i = 0; i < parts.size(); i++) {
      if (syntax_->shape == Shape::Choice && i == 0)
        parse_choice(parts[i]);
      else
        add_argument(parts[i]);
    }
  }

  void parse_choice(TokenRange tokens) {
    if (tokens.size() != 1)
      return fail_clause(tokens, "expected one word");
    const char *word = keep(preprocessor_.getSpelling(tokens[0]));
    pragma_.clauses.back().choice = number_of(word, choices());
    if (pragma_.clauses.back().choice == 0)
      fail(tokens[0], ::format("unknown %s '%s'", syntax_->kind == ClauseKind::On ? "place" : "schedule", word),
           suggestion(word, choices()));
  }

  // The function comes first among the arguments, and then each accumulator.
  void parse_reduce(TokenRange tokens) {
    std::vector<TokenRange> sides = split_tokens(tokens, tok::colon);
    if (sides.size() != 2 || sides[0].size() != 1)
      return fail_clause(tokens, "expected a function, ':' and a variable");
    if (sides[0][0].isNot(tok::identifier))
      return fail(sides[0][0], "expected a function in the clause 'reduce'",
                  "leave the clause out: prange finds reductions by C's operators itself");
    add_argument(sides[0]);
    for (TokenRange target : split_tokens(sides[1], tok::comma))
      add_argument(target);
  }

  int add_expression(TokenRange tokens) {
    if (!is_self_contained(tokens))
      fail_clause(tokens, "expected an expression");
    pragma_.expressions.push_back(tokens.vec());
    return static_cast<int>(pragma_.expressions.size()) - 1;
  }

  // The position of the bracket that a final `]` closes; 0 if there is none.
  static size_t last_subscript(TokenRange tokens) {
    if (tokens.empty() || tokens.back().isNot(tok::r_square))
      return 0;
    size_t at = tokens.size() - 1;
    for (int depth = -1; depth < 0 && at > 0;)
      depth += nesting_change(tokens[--at]);
    return at;
  }

  void add_argument(TokenRange tokens) {
    Argument argument;
    if (!tokens.empty())
      argument.range = {tokens.front().getLocation(), tokens.back().getLocation()};
    size_t open = syntax_->shape == Shape::Sections ? last_subscript(tokens) : 0;
    std::vector<TokenRange> bounds;
    if (open > 0)
      bounds = split_tokens(tokens.drop_front(open + 1).drop_back(), tok::colon);
    bool is_section = bounds.size() == 2;
    argument.base = add_expression(is_section ? tokens.take_front(open) : tokens);
    if (is_section && !bounds[0].empty())
      argument.first = add_expression(bounds[0]);
    if (is_section)
      argument.count = add_expression(bounds[1]);
    pragma_.clauses.back().arguments.push_back(argument);
  }

  clang::Preprocessor &preprocessor_;
  Places &places_;
  Pragma &pragma_;
  clang::Token token_{};
  const ClauseSyntax *syntax_ = nullptr; // of the clause being read
  clang::Token name_{};
};

} // namespace

clang::SourceLocation parse_pragma(clang::Preprocessor &preprocessor, Places &places, Pragma &pragma) {
  return PragmaParser(preprocessor, places, pragma).parse();
}

} // namespace prange
