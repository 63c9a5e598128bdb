// frontend/places.cpp: see places.hpp.
#include "frontend/places.hpp"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace prange {

using clang::SourceLocation;
using llvm::StringRef;

Places::Places(clang::Preprocessor &preprocessor, bool is_for_gcc)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), is_for_gcc_(is_for_gcc) {}

// ---- Locations

// Beside a main file that is named without a folder, Clang finds "./x.h" where gcc finds "x.h".
const char *Places::shown_name(StringRef file) {
  const char *&name = file_names_[file];
  if (name)
    return name;
  if (is_for_gcc_ && map_->main && !llvm::sys::path::has_parent_path(map_->main->file))
    file.consume_front("./");
  return name = keep(file);
}

const SourceFile *Places::file(clang::FileID id) {
  const SourceFile *&known = files_[id];
  if (!known) {
    StringRef text = sources_.getBufferData(id);
    known = keep_copy(
        SourceFile{shown_name(sources_.getBufferName(sources_.getLocForStartOfFile(id))), keep(text), text.size()});
  }
  return known;
}

SourceLocation Places::end_of_token(SourceLocation token) const {
  unsigned length = clang::Lexer::MeasureTokenLength(token, sources_, preprocessor_.getLangOpts());
  return token.getLocWithOffset(static_cast<int>(length));
}

Loc Places::loc(clang::SourceRange tokens) {
  if (tokens.isInvalid())
    return {};
  clang::CharSourceRange range = clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(tokens),
                                                                 sources_, preprocessor_.getLangOpts());
  if (range.isInvalid()) {
    range = sources_.getExpansionRange(tokens);
    range.setEnd(end_of_token(range.getEnd()));
  }
  auto [id, offset] = sources_.getDecomposedLoc(range.getBegin());
  auto [end_id, end] = sources_.getDecomposedLoc(range.getEnd());
  Loc loc = {};
  loc.file = file(id);
  loc.line = static_cast<int>(sources_.getLineNumber(id, offset));
  loc.column = static_cast<int>(sources_.getColumnNumber(id, offset));
  loc.offset = static_cast<int>(offset);
  loc.length = id == end_id && end > offset ? static_cast<int>(end - offset) : 1;
  return loc;
}

int Places::last_line(clang::SourceRange tokens) const {
  return static_cast<int>(sources_.getExpansionLineNumber(sources_.getExpansionRange(tokens).getEnd()));
}

Position Places::position(SourceLocation loc) {
  clang::PresumedLoc presumed = sources_.getPresumedLoc(loc);
  return {shown_name(presumed.getFilename()), static_cast<int>(presumed.getLine())};
}

// ---- Files

// Null in a file that cannot be changed. Valid until the next span is added.
Span *Places::add_span(SourceLocation begin, SourceLocation end) {
  Passage *passage = passage_of(begin);
  if (!passage)
    return nullptr;
  Span span = {};
  span.begin = static_cast<int>(sources_.getFileOffset(begin));
  span.end = static_cast<int>(sources_.getFileOffset(end));
  span.after = position(end);
  PUSH(passage->spans, span);
  return &LAST(passage->spans);
}

void Places::LexedFileChanged(clang::FileID id, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                              clang::FileID, SourceLocation) {
  if (reason != LexedFileChangeReason::EnterFile)
    return;
  SourceLocation include = sources_.getIncludeLoc(id);
  Passage *parent = include.isValid() ? passage_of(sources_.getExpansionLoc(include)) : nullptr;
  if (!parent && id != sources_.getMainFileID())
    return;
  Passage *passage = passages_[id] = NEW(Passage);
  passage->file = file(id)->name;
  passage->text = file(id)->text;
  passage->size = static_cast<int>(file(id)->size);
  passage->parent = parent;
  if (parent)
    LAST(parent->spans).inner = passage;
  else
    map_->main = passage;
}

std::string Places::main_folder() const {
  StringRef folder = llvm::sys::path::parent_path(map_->main->file);
  return (folder.empty() ? "." : folder.str()) + "/";
}

static const char *absolute_include(StringRef header) {
  llvm::SmallString<256> path(header);
  return llvm::sys::fs::make_absolute(path) ? nullptr : ::format("#include \"%s\"", path.c_str());
}

// The main file's folder is always searched, and going through it keeps __FILE__ as it was.
const char *Places::relocated_include(StringRef header) const {
  return header.consume_front(main_folder()) ? ::format("#include \"%s\"", keep(header)) : absolute_include(header);
}

// It is searched for the sake of the main file's copy, but then for every header too.
bool Places::main_folder_hides(StringRef name, StringRef header) const {
  std::string namesake = main_folder() + name.str();
  return llvm::sys::fs::is_regular_file(namesake) && !llvm::sys::fs::equivalent(namesake, header);
}

void Places::InclusionDirective(SourceLocation hash, const clang::Token &, StringRef name, bool is_angled,
                                clang::CharSourceRange name_range, clang::OptionalFileEntryRef header, StringRef folder,
                                StringRef, const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) {
  SourceLocation end = name_range.getEnd();
  if (name_range.getBegin().isMacroID())
    end = end_of_token(sources_.getExpansionRange(name_range.getBegin()).getEnd());
  Span *span = header ? add_span(hash, end) : nullptr;
  if (!span)
    return;
  Passage *includer = passage_of(hash);
  bool is_quoted_in_header = includer->parent && !is_angled;
  if (is_quoted_in_header && folder == llvm::sys::path::parent_path(sources_.getBufferName(hash))) {
    span->substitute = relocated_include(header->getName());
  } else if (is_quoted_in_header && main_folder_hides(name, header->getName())) {
    span->substitute = absolute_include(header->getName());
    PUSH_UNIQUE(map_->changed, includer);
  }
  if (Passage *earlier = once_only_.lookup(&header->getFileEntry())) {
    span->repeats = earlier;
    PUSH(earlier->repeated_in, includer);
  }
}

// ---- Macro uses

Places::MacroUse &Places::use_around(SourceLocation loc) {
  MacroUse &use = uses_[sources_.getExpansionLoc(loc)];
  use.last = std::max(use.last, sources_.getExpansionRange(loc).getEnd());
  return use;
}

void Places::MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange range,
                          const clang::MacroArgs *) {
  // An argument's macros are expanded where they are written, inside a use that is already known.
  SourceLocation begin = sources_.getExpansionLoc(range.getBegin());
  auto around = uses_.upper_bound(begin);
  bool is_nested = around != uses_.begin() && begin <= std::prev(around)->second.last;
  MacroUse &use = is_nested ? std::prev(around)->second : uses_[begin];
  use.last = std::max(use.last, sources_.getExpansionRange(range.getEnd()).getEnd());
  if (name.getIdentifierInfo()->isStr("__COUNTER__"))
    use.obstacle = "__COUNTER__";
  // In a macro's use that spans lines, gcc takes the first and Clang the last. Clang has yet to look at this token.
  if (is_for_gcc_ && name.getIdentifierInfo()->isStr("__LINE__"))
    const_cast<clang::Token &>(name).setLocation(begin);
}

const char *Places::token_obstacle(const clang::Token &token) const {
  if (token.isNot(clang::tok::identifier))
    return nullptr;
  const clang::IdentifierInfo *name = token.getIdentifierInfo();
  if (name->getName().starts_with("__tg_"))
    return "<tgmath.h>";
  if (name->getName().starts_with("__c11_"))
    return "<stdatomic.h>";
  const clang::MacroInfo *macro = token.isExpandDisabled() ? preprocessor_.getMacroInfo(name) : nullptr;
  bool is_harmless = !macro || (macro->isObjectLike() && macro->getNumTokens() == 1 &&
                                macro->getReplacementToken(0).getIdentifierInfo() == name);
  return is_harmless ? nullptr : "a macro that refers to itself";
}

void Places::see_token(const clang::Token &token) {
  if (token.isOneOf(clang::tok::annot_pragma_openmp, clang::tok::annot_pragma_openmp_end))
    is_in_openmp_directive_ = token.is(clang::tok::annot_pragma_openmp);
  if (token.isAnnotation() || is_in_openmp_directive_) {
    if (token.getLocation().isMacroID())
      use_around(token.getLocation()).token_positions[token.getLocation()] = current_gap(token.getLocation()).tokens;
    return;
  }
  if (hints_)
    hinted_tokens_[token.getLocation()] = std::exchange(hints_, std::nullopt)->first;
  if (token.getLocation().isFileID())
    return;
  MacroUse &use = uses_[sources_.getExpansionLoc(token.getLocation())]; // MacroExpands has seen where it ends
  use.token_positions[token.getLocation()] = use.tokens.size();
  use.tokens.push_back(token);
  if (!use.obstacle)
    use.obstacle = token_obstacle(token);
}

Passage *Places::expand(SourceLocation begin, MacroUse &use) {
  static const llvm::Regex directive("\n[[:blank:]]*#");
  if (use.passage || use.obstacle)
    return use.passage;
  const char *start = sources_.getCharacterData(begin);
  if (directive.match(StringRef(start, static_cast<size_t>(sources_.getCharacterData(use.last) - start)))) {
    use.obstacle = "a directive";
    return nullptr;
  }
  Span *span = add_span(begin, end_of_token(use.last));
  if (!span)
    return nullptr;
  std::string text;
  for (const clang::Token &token : use.tokens) {
    use.offsets.push_back(static_cast<int>(text.size()));
    text += preprocessor_.getSpelling(token) + " ";
  }
  use.offsets.push_back(static_cast<int>(text.size()));
  span->inner = use.passage = NEW(Passage);
  use.passage->text = keep(text);
  use.passage->size = static_cast<int>(text.size());
  use.passage->parent = passage_of(begin);
  return use.passage;
}

// ---- Pragmas

Gap Places::current_gap(SourceLocation loc) {
  return {sources_.getExpansionLoc(loc), loc.isMacroID() ? use_around(loc).tokens.size() : 0};
}

void Places::PragmaDirective(SourceLocation loc, clang::PragmaIntroducerKind) {
  static const llvm::Regex own("^[[:space:]\\]*prange");
  static const llvm::Regex once("^[[:blank:]]*once");
  static const llvm::Regex hint(
      "^[[:blank:]]*(GCC[[:blank:]]+(ivdep|unroll|novector)|clang[[:blank:]]+loop|(no)?unroll)");
  static const llvm::Regex openmp_loop("^[[:blank:]]*(omp|acc)[[:blank:]].*(for|simd|loop|distribute)");
  const auto *lexer = static_cast<const clang::Lexer *>(preprocessor_.getCurrentLexer());
  if (!lexer)
    return;
  const char *start = lexer->getBufferLocation();
  StringRef text(start, strcspn(start, "\n"));
  if (own.match(text))
    return;
  if (loc.isMacroID())
    use_around(loc).obstacle = "another pragma";
  if (bool is_openmp = openmp_loop.match(text); is_openmp || hint.match(text)) {
    if (!hints_)
      hints_ = {current_gap(loc), false};
    hints_->is_openmp |= is_openmp && (preprocessor_.getLangOpts().OpenMP || preprocessor_.getLangOpts().OpenMPSimd);
  }
  if (once.match(text) && loc.isFileID() && passage_of(loc) && passage_of(loc)->parent) {
    const char *end = start + text.find("once") + strlen("once");
    if (lexer->isPragmaLexer())
      return;
    add_span(loc, loc.getLocWithOffset(static_cast<int>(end - sources_.getCharacterData(loc))))->substitute = "";
    once_only_[sources_.getFileEntryForID(sources_.getFileID(loc))] = passage_of(loc);
  }
}

Gap Places::see_own_pragma(SourceLocation begin, SourceLocation end) {
  if (end.isMacroID()) {
    use_around(end).has_own_pragma = true;
  } else if (Span *span = add_span(begin, end)) {
    span->substitute = "";
    PUSH_UNIQUE(map_->changed, passage_of(begin));
  }
  return current_gap(begin);
}

// ---- Anchors

Gap Places::gap_before(SourceLocation token) const {
  if (auto hinted = hinted_tokens_.find(token); hinted != hinted_tokens_.end())
    return hinted->second;
  auto use = token.isMacroID() ? uses_.find(sources_.getExpansionLoc(token)) : uses_.end();
  return use == uses_.end() ? Gap{sources_.getExpansionLoc(token)}
                            : Gap{use->first, use->second.token_positions.lookup(token)};
}

Gap Places::gap_after(SourceLocation token) const {
  if (token.isFileID())
    return {end_of_token(token)};
  const auto &[begin, use] = *uses_.find(sources_.getExpansionLoc(token));
  size_t tokens = use.token_positions.lookup(token) + 1;
  return tokens == use.tokens.size() ? Gap{end_of_token(use.last)} : Gap{begin, tokens};
}

Anchor *Places::anchor(Gap gap, bool is_in_block, bool is_declaration) {
  Anchor anchor = {};
  anchor.is_in_block = is_in_block;
  anchor.is_declaration = is_declaration;
  if (gap.tokens == 0) {
    anchor.passage = passage_of(gap.loc);
    anchor.offset = static_cast<int>(sources_.getFileOffset(gap.loc));
  } else if (MacroUse &use = uses_[gap.loc]; (anchor.passage = expand(gap.loc, use))) {
    anchor.offset = use.offsets[gap.tokens];
  }
  anchor.position = position(gap.loc);
  anchor.order = anchor_count_++;
  return anchor.passage ? keep_copy(anchor) : nullptr;
}

const char *Places::obstacle(Gap gap) const {
  if (!passage_of(gap.loc))
    return "it lies in a file that '-include' brings in";
  return ::format("it comes from a macro that also holds %s", uses_.at(gap.loc).obstacle);
}

SourceMap *Places::finish() {
  for (auto &[begin, use] : uses_)
    if (const Passage *passage = use.has_own_pragma ? expand(begin, use) : nullptr)
      PUSH(map_->changed, passage);
  return map_;
}

} // namespace prange
