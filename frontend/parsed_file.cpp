// frontend/parsed_file.cpp: see parsed_file.hpp.
#include "frontend/parsed_file.hpp"

#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Frontend/Utils.h"
#include "llvm/Support/VirtualFileSystem.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

namespace prange {
namespace {

// The parser recurses as deeply as the text nests. This is enough for thousands of levels, and is used up in seconds.
constexpr ptrdiff_t parser_stack_bytes = 20 << 20;

// Prints Clang's errors, except those in a pragma's expressions, which become that pragma's.
class ErrorSorter : public clang::TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      is_muted_ = level < clang::DiagnosticsEngine::Error ||
                  (level == clang::DiagnosticsEngine::Error &&
                   (is_about_gcc_attribute(diagnostic) || give_to_pragma(diagnostic)));
    if (!is_muted_)
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

  const ParsedFile *file = nullptr;

private:
  // Such as `malloc(free)`, which Clang knows only without arguments, and then drops.
  bool is_about_gcc_attribute(const clang::Diagnostic &diagnostic) const {
    return file && file->is_for_gcc() &&
           llvm::is_contained<unsigned>(
               {clang::diag::err_attribute_wrong_number_arguments, clang::diag::err_attribute_too_many_arguments},
               diagnostic.getID());
  }

  bool give_to_pragma(const clang::Diagnostic &diagnostic) const {
    Pragma *pragma = file ? file->pragmas().holding(diagnostic.getLocation()) : nullptr;
    if (!pragma)
      return false;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    pragma->fail(file->places().loc(diagnostic.getLocation()), keep(text));
    return true;
  }

  bool is_muted_ = false;
};

// The compiler owns the result.
ErrorSorter *attach_error_sorter(clang::CompilerInstance &compiler, bool use_colour) {
  clang::DiagnosticOptions &options = compiler.getDiagnosticOpts();
  options.ShowColors = use_colour;
  options.ErrorLimit = 50;
  llvm::errs().enable_colors(use_colour);
#if LLVM_VERSION_MAJOR >= 21
  auto *errors = new ErrorSorter(llvm::errs(), options);
#else
  auto *errors = new ErrorSorter(llvm::errs(), &options);
#endif
#if LLVM_VERSION_MAJOR >= 22
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(errors);
#elif LLVM_VERSION_MAJOR >= 20
  compiler.createDiagnostics(*llvm::vfs::getRealFileSystem(), errors);
#else
  compiler.createDiagnostics(errors);
#endif
  return errors;
}

} // namespace

std::unique_ptr<ParsedFile> ParsedFile::parse(const char *path, const Dialect &dialect, bool use_colour) {
  std::unique_ptr<ParsedFile> file(new ParsedFile);
  return file->run(path, dialect, use_colour) ? std::move(file) : nullptr;
}

ParsedFile::~ParsedFile() {
  if (action_)
    action_->EndSourceFile();
}

bool ParsedFile::run(const char *path, const Dialect &dialect, bool use_colour) {
  std::vector<const char *> command;
  for (const std::string &word : dialect.clang_command(path))
    command.push_back(keep(word));
  std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(command);
  if (!invocation)
    return false;
  is_for_gcc_ = dialect.is_gcc();
  unmodelled_ = dialect.unmodelled_flag();
  compiler_.getInvocation() = *invocation;
  compiler_.getFrontendOpts().DisableFree = false;
  dialect.remap_headers(compiler_.getPreprocessorOpts());

  ErrorSorter *errors = attach_error_sorter(compiler_, use_colour);

  auto action = std::make_unique<clang::SyntaxOnlyAction>();
  if (!compiler_.createTarget() || !action->BeginSourceFile(compiler_, compiler_.getFrontendOpts().Inputs.front()))
    return false;
  action_ = std::move(action);
  clang::Preprocessor &preprocessor = compiler_.getPreprocessor();
  dialect.imitate_macros(preprocessor);
  places_ = new Places(preprocessor, is_for_gcc_);
  preprocessor.addPPCallbacks(std::unique_ptr<Places>(places_));
  pragmas_ = new Pragmas(preprocessor, *places_);
  preprocessor.AddPragmaHandler(pragmas_);
  errors->file = this;
  watch_tokens();

  if (llvm::errorToBool(action_->Execute()) || errors->getNumErrors() > 0)
    return false;
  for (const char *name : {"scalar_storage_order", "__scalar_storage_order__"})
    if (is_for_gcc_ && context().Idents.find(name) != context().Idents.end())
      unmodelled_ = name;
  survey_.emplace(context(), *pragmas_);
  return true;
}

void ParsedFile::watch_tokens() {
  const char *stack_base = static_cast<const char *>(__builtin_frame_address(0));
  compiler_.getPreprocessor().setTokenWatcher([this, stack_base](const clang::Token &watched) {
    // The watcher is the one place that sees each token in order, just before the parser does.
    auto &token = const_cast<clang::Token &>(watched);
    clang::DiagnosticsEngine &diagnostics = compiler_.getDiagnostics();
    if (stack_base - static_cast<const char *>(__builtin_frame_address(0)) > parser_stack_bytes)
      diagnostics.Report(token.getLocation(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                                                          "the code nests too deeply here"));
    if (diagnostics.hasFatalErrorOccurred())
      token.setKind(clang::tok::eof);
    else if (token.is(clang::tok::annot_pragma_loop_hint)) // these mean nothing to prange, and insist on a loop
      compiler_.getPreprocessor().Lex(token);
    else
      pragmas_->see_token(token);
  });
}

} // namespace prange
