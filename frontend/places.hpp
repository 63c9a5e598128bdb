// frontend/places.hpp: where in the user's files does a piece of the AST lie, and where can text be put in?
// It watches the preprocessor, and builds the passages and anchors of ir/source_map.h.
#pragma once
#include "frontend/ir.hpp"

#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"

#include <map>
#include <optional>

namespace prange {

// A gap between two tokens: at `loc` in a file, or after so many tokens of the macro use that starts there.
struct Gap {
  clang::SourceLocation loc;
  size_t tokens = 0;
};

class Places : public clang::PPCallbacks {
public:
  Places(clang::Preprocessor &preprocessor, bool is_for_gcc);

  // While parsing.
  void see_token(const clang::Token &token);
  Gap see_own_pragma(clang::SourceLocation begin, clang::SourceLocation end);
  bool follows_openmp_loop_directive() const { return hints_ && hints_->is_openmp; }

  // Afterwards.
  const SourceFile *file(clang::FileID id);
  Loc loc(clang::SourceRange tokens);
  int last_line(clang::SourceRange tokens) const;
  Gap gap_before(clang::SourceLocation token) const; // and before any loop hints
  Gap gap_after(clang::SourceLocation token) const;
  Anchor *anchor(Gap gap, bool is_in_block, bool is_declaration = false); // null if the text there cannot be changed
  const char *obstacle(Gap gap) const;                                    // why not
  SourceMap *finish();

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override;
  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef name, bool is_angled,
                          clang::CharSourceRange name_range, clang::OptionalFileEntryRef header, llvm::StringRef folder,
                          llvm::StringRef, const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override;
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange range,
                    const clang::MacroArgs *) override;
  void PragmaDirective(clang::SourceLocation loc, clang::PragmaIntroducerKind) override;

private:
  // An outermost macro use, or a `_Pragma` written out.
  struct MacroUse {
    clang::SourceLocation last; // its last token in the file
    std::vector<clang::Token> tokens;
    llvm::DenseMap<clang::SourceLocation, size_t> token_positions;
    const char *obstacle = nullptr; // what keeps its tokens from standing in for it
    bool has_own_pragma = false;
    Passage *passage = nullptr;
    std::vector<int> offsets; // of the tokens in the passage, and of its end
  };

  // Pragmas such as `GCC ivdep`, which must stay next to their loop.
  struct Hints {
    Gap first;
    bool is_openmp;
  };

  MacroUse &use_around(clang::SourceLocation loc);
  Gap current_gap(clang::SourceLocation loc);
  const char *token_obstacle(const clang::Token &token) const;
  Passage *expand(clang::SourceLocation begin, MacroUse &use);
  Passage *passage_of(clang::SourceLocation loc) const { return passages_.lookup(sources_.getFileID(loc)); }
  Span *add_span(clang::SourceLocation begin, clang::SourceLocation end);
  std::string main_folder() const;
  const char *relocated_include(llvm::StringRef header) const;
  bool main_folder_hides(llvm::StringRef name, llvm::StringRef header) const;
  clang::SourceLocation end_of_token(clang::SourceLocation token) const;
  const char *shown_name(llvm::StringRef file);
  Position position(clang::SourceLocation loc);

  clang::Preprocessor &preprocessor_;
  clang::SourceManager &sources_;
  bool is_for_gcc_;
  SourceMap *map_ = NEW(SourceMap);
  llvm::DenseMap<clang::FileID, const SourceFile *> files_;
  llvm::DenseMap<clang::FileID, Passage *> passages_; // of the files that can be changed
  llvm::DenseMap<const clang::FileEntry *, Passage *> once_only_;
  llvm::StringMap<const char *> file_names_;
  std::map<clang::SourceLocation, MacroUse> uses_;
  std::optional<Hints> hints_; // since the last token
  llvm::DenseMap<clang::SourceLocation, Gap> hinted_tokens_;
  bool is_in_openmp_directive_ = false;
  int anchor_count_ = 0;
};

} // namespace prange
