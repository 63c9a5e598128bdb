// frontend/frontend.cpp: parses the files, applies the pragmas at file scope, and lowers what the loops need.
#include "frontend/lowering.hpp"

#include "llvm/Support/FileSystem.h"

#include "llvm/Support/xxhash.h"

namespace prange {
namespace {

using llvm::dyn_cast;
using Markings = llvm::DenseMap<const clang::FunctionDecl *, Marking>;

// The definition that a pragma at file scope stands before, or null.
const clang::FunctionDecl *definition_after(const Pragma &pragma, llvm::ArrayRef<const clang::Decl *> decls,
                                            const clang::SourceManager &sources) {
  const auto *next = llvm::partition_point(decls, [&](const clang::Decl *decl) {
    return sources.isBeforeInTranslationUnit(decl->getLocation(), pragma.next);
  });
  const auto *function = next == decls.end() ? nullptr : dyn_cast<clang::FunctionDecl>(*next);
  return function && function->doesThisDeclarationHaveABody() ? function : nullptr;
}

Markings function_markings(ParsedFile &file) {
  std::vector<const clang::Decl *> decls;
  for (const clang::Decl *decl : file.context().getTranslationUnitDecl()->decls())
    if (!decl->isImplicit() && llvm::isa<clang::FunctionDecl, clang::VarDecl, clang::TypedefNameDecl>(decl))
      decls.push_back(decl);
  Markings markings;
  for (Pragma &pragma : file.pragmas().all()) {
    if (!pragma.is_at_file_scope || (pragma.kind != PragmaKind::Auto && pragma.kind != PragmaKind::Off))
      continue;
    if (const clang::FunctionDecl *function = definition_after(pragma, decls, file.context().getSourceManager())) {
      markings[function] = pragma.kind == PragmaKind::Auto ? LOOP_AUTO : LOOP_OFF;
      pragma.is_claimed = true;
    }
  }
  return markings;
}

void apply_pure_pragmas(Program &program, ParsedFile &file) {
  for (Pragma &pragma : file.pragmas().all()) {
    if (pragma.kind != PragmaKind::Pure || !pragma.is_at_file_scope)
      continue;
    pragma.is_claimed = true;
    for (const Tokens &name : pragma.expressions) {
      const clang::IdentifierInfo *identifier = name[0].getIdentifierInfo();
      const auto *decl = file.context().getTranslationUnitDecl()->lookup(identifier).find_first<clang::FunctionDecl>();
      if (decl)
        program.function(decl)->is_pure = true;
      else
        pragma.fail(file.places().loc(name[0].getLocation()),
                    ::format("no function '%s' is declared", identifier->getNameStart()));
    }
  }
}

void lower_reported_function(Program &program, const clang::FunctionDecl *definition, Marking marking) {
  Unit &unit = program.unit();
  const FunctionSurvey &survey = program.main_file().survey().of(definition);
  if (marking == LOOP_UNMARKED && !survey.has_pragmas)
    return;
  Function *function = program.defined_function(definition);
  if (survey.depth > nesting_limit) {
    if (survey.has_pragmas)
      PUSH(unit.remarks,
           remark_new(REMARK_ERROR, function->loc,
                      ::format("'%s' nests statements and operators more than %d deep", function->name, nesting_limit),
                      "split the longest expression or chain of 'else if'"));
    return;
  }
  int earlier_loops = unit.loops.count;
  Lowering::lower(program, definition, function, marking);
  if (unit.loops.count > earlier_loops || stmt_has_kind(function->body, STMT_TRANSFER))
    PUSH(unit.functions, function);
}

void lower_functions(Program &program) {
  ParsedFile &file = program.main_file();
  const clang::SourceManager &sources = file.context().getSourceManager();
  Markings markings = function_markings(file);
  for (const clang::Decl *decl : file.context().getTranslationUnitDecl()->decls()) {
    const auto *function = dyn_cast<clang::FunctionDecl>(decl);
    if (!function || !function->doesThisDeclarationHaveABody())
      continue;
    bool is_auto = program.unit().settings.is_auto &&
                   sources.isWrittenInMainFile(sources.getExpansionLoc(function->getLocation()));
    markings.try_emplace(function, is_auto ? LOOP_AUTO : LOOP_UNMARKED);
    lower_reported_function(program, function, markings[function]);
  }
  while (const clang::FunctionDecl *callee = program.next_callee())
    Lowering::lower(program, callee, program.function(callee), std::nullopt);
}

const char *proper_place(PragmaKind kind) {
  switch (kind) {
  case PragmaKind::Loop: return "'#pragma prange' must stand before a 'for' loop";
  case PragmaKind::Auto: return "'#pragma prange auto' must stand before a function definition";
  case PragmaKind::Off: return "'#pragma prange off' must stand before a loop or a function definition";
  case PragmaKind::Pure: return "'#pragma prange pure' must stand at file scope";
  case PragmaKind::Data: return "'#pragma prange data' must stand before a block";
  case PragmaKind::Update: return "'#pragma prange update' must stand among the statements of a block";
  }
  llvm_unreachable("an unknown pragma");
}

// Those of loops are with their loops by now.
void report_pragma_errors(Unit &unit, ParsedFile &file) {
  bool was_all_lowered = unit.remarks.count == 0;
  for (Pragma &pragma : file.pragmas().all()) {
    if (!pragma.is_claimed && pragma.errors.empty() && was_all_lowered)
      pragma.fail(file.places().loc(pragma.range), proper_place(pragma.kind));
    for (const Remark *error : pragma.errors)
      PUSH(unit.remarks, error);
  }
}

const char *tag_of(const FrontendInput &input, const SourceFile *file) {
  std::string identity = std::string(file->name) + '\n' + string_join(input.compiler_flags, "\n") + '\n';
  identity.append(file->text, file->size);
  return ::format("%012llx", static_cast<unsigned long long>(llvm::xxh3_64bits(identity) >> 16));
}

Unit *parse_unit(const FrontendInput &input) {
  Dialect dialect(input);
  std::vector<std::unique_ptr<ParsedFile>> files;
  for (int i = -1; i < input.with_files.count; i++) {
    const char *path = i < 0 ? input.path : input.with_files.items[i];
    if (i >= 0 && llvm::sys::fs::equivalent(path, input.path))
      continue;
    if (!files.emplace_back(ParsedFile::parse(path, dialect, input.use_colour)))
      return nullptr;
  }
  Unit *unit = NEW(Unit);
  Program program(*unit, std::move(files));
  ParsedFile &file = program.main_file();
  unit->settings = input.settings;
  unit->file = file.places().file(file.context().getSourceManager().getMainFileID());
  unit->tag = tag_of(input, unit->file);
  unit->strict_aliasing = !dialect.has_flag("-fno-strict-aliasing", "-fstrict-aliasing");
  unit->signed_overflow_wraps =
      dialect.has_flag("-fwrapv", "-fno-wrapv") || dialect.has_flag("-fno-strict-overflow", "-fstrict-overflow");
  unit->has_pragmas = !file.pragmas().all().empty();

  for (const std::unique_ptr<ParsedFile> &any : program.files())
    apply_pure_pragmas(program, *any);
  lower_functions(program);
  report_pragma_errors(*unit, file);

  SourceMap *map = file.places().finish();
  for (const void *entity : program.declared_locally())
    PUSH(map->declared_locally, entity);
  map->also_macros = program.also_macros();
  unit->source_map = map;
  return unit;
}

} // namespace
} // namespace prange

Unit *frontend_parse(const FrontendInput *input) { return prange::parse_unit(*input); }

#ifdef PRANGE_SANITIZE
// LLVM's allocator poisons memory in the inline code that is compiled here, and its library would not unpoison it.
extern "C" const char *__asan_default_options() { return "allow_user_poisoning=0"; }
#endif
