// frontend/parsed_file.hpp: runs Clang over one file, and keeps its AST, pragmas and places alive for lowering.
#pragma once
#include "frontend/dialect.hpp"
#include "frontend/pragmas.hpp"
#include "frontend/survey.hpp"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"

namespace prange {

class ParsedFile {
public:
  // Null, after printing Clang's messages, if the file is not valid C.
  static std::unique_ptr<ParsedFile> parse(const char *path, const Dialect &dialect, bool use_colour);
  ~ParsedFile();

  clang::ASTContext &context() const { return compiler_.getASTContext(); }
  Places &places() const { return *places_; }
  Pragmas &pragmas() const { return *pragmas_; }
  const Survey &survey() const { return *survey_; }
  bool is_for_gcc() const { return is_for_gcc_; }
  // What makes the user's compiler read this file otherwise than Clang has; null if nothing does.
  const char *unmodelled() const { return unmodelled_; }

private:
  ParsedFile() = default;
  bool run(const char *path, const Dialect &dialect, bool use_colour);
  void watch_tokens();

  clang::CompilerInstance compiler_;
  std::unique_ptr<clang::FrontendAction> action_;
  Places *places_ = nullptr; // these two belong to the preprocessor
  Pragmas *pragmas_ = nullptr;
  std::optional<Survey> survey_;
  bool is_for_gcc_ = false;
  const char *unmodelled_ = nullptr;
};

} // namespace prange
