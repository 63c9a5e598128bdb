// frontend/dialect.cpp: see dialect.hpp.
#include "frontend/dialect.hpp"

#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace prange {
namespace {

using llvm::StringRef;

// ---- Flags

// These take a value, joined or as the next word, and Clang needs them.
constexpr StringRef preprocessor_flags[] = {"-D",         "-U",       "-I",       "-iquote",   "-isystem",
                                            "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot"};
// These take the next word, which must not be mistaken for a flag.
constexpr StringRef skipped_flags[] = {"-Xlinker", "-Xassembler", "-Xclang", "-mllvm", "-MF", "-MT", "-MQ", "--param"};
// These change what the program means, and gcc and Clang agree on how. They are matched with and without `no-`.
constexpr StringRef language_features[] = {
    "signed-char",   "unsigned-char", "short-enums",  "short-wchar",           "pack-struct",
    "ms-extensions", "gnu89-inline",  "asm",          "gnu-keywords",          "openmp",
    "openmp-simd",   "builtin",       "freestanding", "dollars-in-identifiers"};
constexpr StringRef language_flags[] = {"-ansi", "-pthread", "-trigraphs", "-m32", "-m64", "-mx32", "-mms-bitfields"};
// These change what the program means in ways that Clang cannot follow.
constexpr StringRef unmodelled_prefixes[] = {"-fsingle-precision-constant",
                                             "-funsigned-bitfields",
                                             "-fno-signed-bitfields",
                                             "-fsso-struct=",
                                             "-mlong-double-64",
                                             "-mlong-double-128",
                                             "-finput-charset=",
                                             "-fexec-charset=",
                                             "-fwide-exec-charset="};
// These would have the compiler write files or fail when it is only asked a question.
constexpr StringRef intrusive_prefixes[] = {"-fdump", "-fplugin", "-fprofile", "-fopt-info", "-ftime", "-fsave"};

bool starts_with_any(StringRef flag, llvm::ArrayRef<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return flag.starts_with(prefix); });
}

bool changes_language(StringRef flag) {
  if (llvm::is_contained(language_flags, flag) ||
      starts_with_any(
          flag, {"-std=", "-fpack-struct=", "-fopenmp=", "-fno-builtin-", "-fmacro-prefix-map=", "-ffile-prefix-map="}))
    return true;
  return (flag.consume_front("-fno-") || flag.consume_front("-f")) && llvm::is_contained(language_features, flag);
}

bool changes_predefined_macros(StringRef flag) {
  return !starts_with_any(flag, intrusive_prefixes) &&
         (changes_language(flag) || starts_with_any(flag, {"-O", "-m", "-f", "-nostdinc", "--sysroot=", "--target="}));
}

// Unpacks -Wp and -Xpreprocessor, and drops the flags whose values could mislead.
std::vector<std::string> plain_flags(Strings given) {
  std::vector<std::string> flags;
  for (int i = 0; i < given.count; i++) {
    StringRef flag = given.items[i];
    if (llvm::is_contained(skipped_flags, flag))
      i++;
    else if (flag.consume_front("-Wp,"))
      for (StringRef part : llvm::split(flag, ','))
        flags.emplace_back(part);
    else if (flag != "-Xpreprocessor")
      flags.emplace_back(flag);
  }
  return flags;
}

// Both of the compiler's output streams, or nothing if it fails.
std::string ask_compiler(StringRef compiler, const std::vector<std::string> &flags) {
  llvm::SmallVector<StringRef> command = {compiler};
  if (!llvm::sys::fs::exists(compiler)) {
    command.clear();
    llvm::SplitString(compiler, command);
  }
  if (command.empty())
    return "";
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  llvm::SmallString<128> macros, log;
  if (!program || llvm::sys::fs::createTemporaryFile("prange", "macros", macros))
    return "";
  llvm::FileRemover remove_macros(macros);
  if (llvm::sys::fs::createTemporaryFile("prange", "log", log))
    return "";
  llvm::FileRemover remove_log(log);
  for (const std::string &flag : flags)
    if (changes_predefined_macros(flag))
      command.push_back(flag);
  command.append({"-E", "-dM", "-v", "-x", "c", "/dev/null"});
  if (llvm::sys::ExecuteAndWait(*program, command, std::nullopt, {StringRef(), macros.str(), log.str()}) != 0)
    return "";
  std::string answer;
  for (StringRef path : {log.str(), macros.str()})
    if (auto buffer = llvm::MemoryBuffer::getFile(path))
      answer += (*buffer)->getBuffer();
  return answer;
}

// ---- Macros

constexpr StringRef twin_prefix = "__prange_twin_";
constexpr StringRef clang_identity[] = {
    "__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__clang_version__", "__llvm__"};

StringRef macro_name(StringRef definition) {
  return definition.take_until([](char c) { return c == ' ' || c == '('; });
}

// Swaps two sets of definitions whenever reading passes between a system header and one of the user's files.
class MacroSwapper : public clang::PPCallbacks {
public:
  MacroSwapper(clang::Preprocessor &preprocessor, std::vector<std::string> names)
      : preprocessor_(preprocessor), names_(std::move(names)) {}

  void FileChanged(clang::SourceLocation loc, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    if (!names_.empty() && !macro(twin_prefix.str() + "end"))
      return; // the predefined macros have not been read yet
    pair_definitions();
    bool is_user = !clang::SrcMgr::isSystem(kind);
    if (is_user == shows_theirs_)
      return;
    shows_theirs_ = is_user;
    for (const Twins &twins : twins_)
      if (preprocessor_.getMacroInfo(twins.name) == (is_user ? twins.clangs : twins.theirs))
        define(twins.name, is_user ? twins.theirs : twins.clangs, loc);
  }

private:
  struct Twins {
    clang::IdentifierInfo *name;
    clang::MacroInfo *clangs, *theirs; // either may be null
  };

  clang::MacroInfo *macro(StringRef name) { return preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name)); }

  void pair_definitions() {
    for (const std::string &name : std::exchange(names_, {})) {
      Twins twins = {preprocessor_.getIdentifierInfo(name), macro(name), macro(twin_prefix.str() + name)};
      if (!twins.clangs || !twins.theirs || !twins.clangs->isIdenticalTo(*twins.theirs, preprocessor_, true))
        twins_.push_back(twins);
    }
  }

  void define(clang::IdentifierInfo *name, clang::MacroInfo *definition, clang::SourceLocation loc) {
    if (definition) {
      preprocessor_.appendDefMacroDirective(name, definition, loc);
      return;
    }
    void *memory = preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
    preprocessor_.appendMacroDirective(name, new (memory) clang::UndefMacroDirective(loc));
  }

  clang::Preprocessor &preprocessor_;
  std::vector<std::string> names_;
  std::vector<Twins> twins_;
  bool shows_theirs_ = false;
};

// What gcc's headers take for granted, or offer only to gcc.
constexpr StringRef gcc_supplement = R"(
#define __malloc__(...) __malloc__
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
)";

} // namespace

Dialect::Dialect(const FrontendInput &input)
    : flags_(plain_flags(input.compiler_flags)),
      clang_folder_(input.clang_folder ? input.clang_folder : PRANGE_CLANG_RESOURCE_DIR) {
  read_answer(ask_compiler(input.compiler ? input.compiler : "cc", flags_));
}

void Dialect::read_answer(StringRef answer) {
  for (StringRef line : llvm::split(answer, '\n')) {
    if (line.consume_front("#define ")) {
      macros_.emplace_back(line);
    } else if (line.consume_front("Target: ")) {
      target_ = line;
    } else if (line.consume_front(" ") && llvm::sys::fs::is_directory(line)) {
      bool is_own = llvm::sys::fs::exists(line + "/stdarg.h") && (line.contains("/gcc") || line.contains("/clang/"));
      (is_own ? own_folder_ : include_folders_.emplace_back()) = line;
    }
  }
}

StringRef Dialect::macro_value(StringRef name) const {
  for (StringRef definition : macros_)
    if (definition.starts_with(name) && macro_name(definition) == name)
      return definition.drop_front(name.size()).trim();
  return "";
}

// The standard that the compiler follows when no flag names one.
std::string Dialect::standard_flag() const {
  return macro_value("__STDC_VERSION__").starts_with("202") ? "-std=gnu2x" : "-std=gnu17";
}

std::vector<std::string> Dialect::clang_command(const char *path) const {
  // Without warnings, Clang also accepts the lax C that older compilers do.
  std::vector<std::string> command = {"clang",         "-fsyntax-only", "-Wno-everything",     standard_flag(),
                                      "-resource-dir", clang_folder_,   "-fbracket-depth=1024"};
  if (!target_.empty())
    command.push_back("--target=" + target_);
  for (size_t i = 0; i < flags_.size(); i++) {
    if (changes_language(flags_[i]) || starts_with_any(flags_[i], preprocessor_flags) || flags_[i] == "-nostdinc")
      command.push_back(flags_[i]);
    if (llvm::is_contained(preprocessor_flags, flags_[i]) && i + 1 < flags_.size())
      command.push_back(flags_[++i]);
  }
  if (!include_folders_.empty())
    command.emplace_back("-nostdlibinc");
  for (const std::string &folder : include_folders_)
    command.insert(command.end(), {"-idirafter", folder});
  if (is_gcc() && !own_folder_.empty())
    command.insert(command.end(), {"-idirafter", own_folder_});
  command.insert(command.end(), {"-x", "c", "--", path});
  return command;
}

// The two <omp.h> lay out their locks differently.
void Dialect::remap_headers(clang::PreprocessorOptions &options) const {
  std::string theirs = own_folder_ + "/omp.h";
  if (is_gcc() && has_flag("-fopenmp", "-fno-openmp") && llvm::sys::fs::exists(theirs))
    options.addRemappedFile(clang_folder_ + "/include/omp.h", theirs);
}

void Dialect::imitate_macros(clang::Preprocessor &preprocessor) const {
  if (macros_.empty())
    return;
  llvm::StringSet<> overridden;
  for (const auto &[definition, is_undef] : preprocessor.getPreprocessorOpts().Macros)
    overridden.insert(macro_name(StringRef(definition).split('=').first));
  std::string twins = is_gcc() ? gcc_supplement.str() : "";
  std::vector<std::string> names;
  if (is_gcc())
    names.assign(std::begin(clang_identity), std::end(clang_identity));
  for (const std::string &definition : macros_) {
    if (overridden.contains(macro_name(definition)))
      continue;
    names.emplace_back(macro_name(definition));
    twins += "#define " + twin_prefix.str() + definition + "\n";
  }
  // The twins go after Clang's own definitions, and before any `-include`.
  std::string predefines = preprocessor.getPredefines();
  size_t includes = std::min({predefines.find("\n#include"), predefines.find("\n#__include"), predefines.size() - 1});
  predefines.insert(includes + 1, twins + "#define " + twin_prefix.str() + "end\n");
  preprocessor.setPredefines(predefines);
  preprocessor.addPPCallbacks(std::make_unique<MacroSwapper>(preprocessor, std::move(names)));
}

const char *Dialect::unmodelled_flag() const {
  for (StringRef flag : flags_)
    if (starts_with_any(flag, unmodelled_prefixes) && !flag.ends_with_insensitive("=utf-8"))
      return keep(flag);
  return nullptr;
}

bool Dialect::has_flag(StringRef yes, StringRef no) const {
  bool has = false;
  for (const std::string &flag : flags_)
    has = flag == yes || (has && flag != no);
  return has;
}

} // namespace prange
