// frontend/parsed_file.cpp: see parsed_file.hpp.
#include "frontend/parsed_file.hpp"

#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Frontend/Utils.h"
#include "llvm/Support/VirtualFileSystem.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

namespace prange {
namespace {

// Prints Clang's errors, except those in a pragma's expressions, which become that pragma's.
class ErrorSorter : public clang::TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      is_muted_ = level < clang::DiagnosticsEngine::Error ||
                  (level == clang::DiagnosticsEngine::Error && give_to_pragma(diagnostic));
    if (!is_muted_)
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

  const ParsedFile *file = nullptr;

private:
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

// Returns why `path` cannot be C source, or null.
const char *unreadable(const char *path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return keep(buffer.getError().message());
  llvm::StringRef start = (*buffer)->getBuffer().take_front(256);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return "it is in UTF-16 or UTF-32; save it as UTF-8";
  return start.contains('\0') ? "it is binary or in UTF-16, and not C source" : nullptr;
}

} // namespace

std::unique_ptr<ParsedFile> ParsedFile::parse(const char *path, const Dialect &dialect, bool use_colour) {
  if (const char *why = unreadable(path)) {
    llvm::errs() << "prange: error: cannot read '" << path << "': " << why << "\n";
    return nullptr;
  }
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
  compiler_.getInvocation() = *invocation;
  compiler_.getFrontendOpts().DisableFree = false;
  dialect.remap_headers(compiler_.getPreprocessorOpts());

  clang::DiagnosticOptions &options = compiler_.getDiagnosticOpts();
  options.ShowColors = use_colour;
  options.ErrorLimit = 50;
  llvm::errs().enable_colors(use_colour);
#if LLVM_VERSION_MAJOR >= 21
  auto *errors = new ErrorSorter(llvm::errs(), options);
#else
  auto *errors = new ErrorSorter(llvm::errs(), &options);
#endif
#if LLVM_VERSION_MAJOR >= 22
  compiler_.createVirtualFileSystem();
  compiler_.createDiagnostics(errors);
#elif LLVM_VERSION_MAJOR >= 20
  compiler_.createDiagnostics(*llvm::vfs::getRealFileSystem(), errors);
#else
  compiler_.createDiagnostics(errors);
#endif

  auto action = std::make_unique<clang::SyntaxOnlyAction>();
  if (!compiler_.createTarget() || !action->BeginSourceFile(compiler_, compiler_.getFrontendOpts().Inputs.front()))
    return false;
  action_ = std::move(action);
  clang::Preprocessor &preprocessor = compiler_.getPreprocessor();
  dialect.imitate_macros(preprocessor);
  places_ = new Places(preprocessor);
  preprocessor.addPPCallbacks(std::unique_ptr<Places>(places_));
  pragmas_ = new Pragmas(preprocessor, *places_);
  preprocessor.AddPragmaHandler(pragmas_);
  errors->file = this;
  watch_tokens();

  if (llvm::errorToBool(action_->Execute()) || errors->getNumErrors() > 0)
    return false;
  survey_.emplace(context(), *pragmas_);
  return true;
}

void ParsedFile::watch_tokens() {
  const char *stack_base = static_cast<const char *>(__builtin_frame_address(0));
  compiler_.getPreprocessor().setTokenWatcher([this, stack_base](const clang::Token &watched) {
    // The watcher is the one place that sees each token in order, just before the parser does.
    auto &token = const_cast<clang::Token &>(watched);
    clang::DiagnosticsEngine &diagnostics = compiler_.getDiagnostics();
    if (stack_base - static_cast<const char *>(__builtin_frame_address(0)) > parser_stack_bytes / 4)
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
