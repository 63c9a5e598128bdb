// frontend/dialect.hpp: how must Clang be set up to read a file as the user's compiler does?
// That compiler is asked for its target, include folders and predefined macros. If it does not answer, Clang's stand.
#pragma once
#include "frontend/ir.hpp"

#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/Preprocessor.h"

#include <string>
#include <vector>

namespace prange {

class Dialect {
public:
  explicit Dialect(const FrontendInput &input);

  std::vector<std::string> clang_command(const char *path) const;
  void remap_headers(clang::PreprocessorOptions &options) const;
  // Makes the user's files see their compiler's macros. System headers keep Clang's, which they must agree with.
  void imitate_macros(clang::Preprocessor &preprocessor) const;

  bool is_gcc() const { return !macro_value("__GNUC__").empty() && macro_value("__clang__").empty(); }
  const char *unmodelled_flag() const; // one that changes what the program means; null if none
  // Whether `yes` is among the user's flags, and `no` does not follow it.
  bool has_flag(llvm::StringRef yes, llvm::StringRef no) const;

private:
  void read_answer(llvm::StringRef answer);
  llvm::StringRef macro_value(llvm::StringRef name) const;
  std::string standard_flag() const;

  std::vector<std::string> flags_; // the user's
  std::string clang_folder_;
  std::vector<std::string> macros_; // each as it follows `#define `
  std::vector<std::string> include_folders_;
  std::string own_folder_; // of the compiler's <stddef.h> and intrinsics, for which Clang's stand in
  std::string target_;
};

} // namespace prange
