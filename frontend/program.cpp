// frontend/program.cpp: variables and functions; see program.hpp.
#include "frontend/program.hpp"

#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"

namespace prange {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;

// Larger tables are better reached through their address than printed again.
constexpr int64_t largest_copied_table = 64 << 10;

StringRef symbol_of(const clang::NamedDecl *decl) {
  const auto *label = decl->getMostRecentDecl()->getAttr<clang::AsmLabelAttr>();
  return label ? label->getLabel() : decl->getName();
}

bool is_in_system_header(const clang::Decl *decl) {
  return decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation());
}

// The C library's `extern inline` definitions are only shortcuts to functions of the same name.
const clang::FunctionDecl *definition_of(const clang::FunctionDecl *decl) {
  const clang::FunctionDecl *definition = decl->getDefinition();
  if (!definition || !definition->doesThisDeclarationHaveABody())
    return nullptr;
  return definition->hasAttr<clang::GNUInlineAttr>() && is_in_system_header(definition) ? nullptr : definition;
}

const clang::VarDecl *definition_of(const clang::VarDecl *decl) {
  return decl->getDefinition() ? decl->getDefinition() : decl->getActingDefinition();
}

bool is_defined(const clang::NamedDecl *decl) {
  const auto *function = dyn_cast<clang::FunctionDecl>(decl);
  return function ? definition_of(function) != nullptr : definition_of(llvm::cast<clang::VarDecl>(decl)) != nullptr;
}

bool is_written_at_file_scope(const clang::Decl *decl) {
  return !decl->isImplicit() && decl->getLexicalDeclContext()->isTranslationUnit();
}

// `__builtin_sqrt` is `sqrt`, but `__builtin_isnan` has no other name.
StringRef library_name(const clang::FunctionDecl *decl) {
  StringRef name = decl->getName();
  if (!decl->getBuiltinID() || !decl->getASTContext().BuiltinInfo.isLibFunction(decl->getBuiltinID()))
    return name;
  Function as_written = {};
  as_written.name = keep(name);
  as_written.is_library = true;
  if (library_role(&as_written) == LIBRARY_UNKNOWN)
    name.consume_front("__builtin_");
  return name;
}

bool has_callable_body(const clang::FunctionDecl *definition, const ParsedFile &file) {
  return !definition->isWeak() && !definition->isVariadic() && file.survey().of(definition).depth <= nesting_limit;
}

bool has_return(const clang::Stmt *stmt) {
  return stmt && (llvm::isa<clang::ReturnStmt>(stmt) || llvm::any_of(stmt->children(), has_return));
}

bool is_exit(const clang::FunctionDecl *decl) {
  static const StringRef names[] = {"exit", "_exit", "_Exit", "quick_exit", "abort", "err", "errx", "verr", "verrx"};
  return decl && !decl->hasBody() && decl->isNoReturn() && llvm::is_contained(names, library_name(decl));
}

// As `die(format, ...)` does.
bool ends_in_exit(const clang::FunctionDecl *definition) {
  const auto *body = llvm::dyn_cast_or_null<clang::CompoundStmt>(definition->getBody());
  const auto *call = body ? llvm::dyn_cast_or_null<clang::CallExpr>(body->body_back()) : nullptr;
  return call && is_exit(call->getDirectCallee()) && !has_return(body);
}

} // namespace

Program::Program(Unit &unit, std::vector<std::unique_ptr<ParsedFile>> files) : unit_(unit), files_(std::move(files)) {
  for (const std::unique_ptr<ParsedFile> &file : files_) {
    for (const clang::Decl *any : file->context().getTranslationUnitDecl()->decls()) {
      const auto *decl = dyn_cast<clang::DeclaratorDecl>(any);
      if (!llvm::isa<clang::VarDecl, clang::FunctionDecl>(any))
        continue;
      if (!decl->hasExternalFormalLinkage()) {
        if (file == files_.front() && files_.size() > 1)
          PUSH(unit.static_symbols, keep(symbol_of(decl)));
        continue;
      }
      const clang::NamedDecl *&known = symbols_[symbol_of(decl)];
      if (!known || (!is_defined(known) && is_defined(decl)))
        known = decl;
      if (file == files_.front() && is_written_at_file_scope(decl))
        named_by_main_file_.insert(symbol_of(decl));
    }
  }
}

ParsedFile &Program::file_of(const clang::Decl *decl) const {
  return **llvm::find_if(files_, [&](const auto &file) { return &file->context() == &decl->getASTContext(); });
}

// The declaration that stands for all those of the same entity.
const clang::NamedDecl *Program::linked(const clang::NamedDecl *decl) const {
  const clang::NamedDecl *known = decl->hasExternalFormalLinkage() ? symbols_.lookup(symbol_of(decl)) : nullptr;
  bool is_own_inline = llvm::isa<clang::FunctionDecl>(decl) && is_defined(decl);
  return (known && known->getKind() == decl->getKind() && !is_own_inline ? known : decl)->getMostRecentDecl();
}

// ---- Variables

Var *Program::variable(const clang::VarDecl *any, const Function *owner) {
  const auto *decl = llvm::cast<clang::VarDecl>(linked(any));
  if (Var *known = variables_.lookup(decl))
    return known;
  const clang::VarDecl *definition = definition_of(decl), *best = definition ? definition : decl;
  ParsedFile &file = file_of(decl);
  Var *var = variables_[decl] = NEW(Var);
  var->name = decl->getIdentifier() ? keep(decl->getName()) : "unnamed";
  if (decl->getIdentifier() && decl->getIdentifier()->hadMacroDefinition() && !strings_contain(also_macros_, var->name))
    PUSH(also_macros_, var->name);
  var->is_vla = decl->getType()->isVariableArrayType();
  var->type = type(file.context(), best->getType());
  if (var->is_vla)
    var->type = type_pointer(var->type);
  var->loc = file.places().loc(best->getLocation());
  var->storage = decl->hasLocalStorage() ? STORAGE_LOCAL
                 : decl->isStaticLocal() ? STORAGE_STATIC_LOCAL
                                         : STORAGE_GLOBAL;
  var->owner = var->storage == STORAGE_GLOBAL ? nullptr : owner;
  var->link_name = decl->hasExternalFormalLinkage() ? keep(symbol_of(decl)) : nullptr;
  bool has_layout = !file.context().getBaseElementType(decl->getType())->isIncompleteType();
  if (has_layout && (decl->hasAttr<clang::AlignedAttr>() || file.context().isAlignmentRequired(decl->getType())))
    var->declared_align = file.context().getDeclAlign(decl, /*ForAlignof=*/true).getQuantity();
  var->starts_unset =
      decl->hasLocalStorage() && !decl->hasInit() && !var->is_vla && !llvm::isa<clang::ParmVarDecl>(decl);
  var->is_const = decl->getType().isConstQualified();
  var->is_register = decl->getStorageClass() == clang::SC_Register;
  var->is_restrict = decl->getType().isRestrictQualified();
  var->is_thread_local =
      decl->getTLSKind() != clang::VarDecl::TLS_None || decl->hasAttr<clang::OMPThreadPrivateDeclAttr>();
  var->is_address_taken = var->link_name || file.survey().is_address_taken(decl);
  bool is_main = &file == &main_file();
  var->is_foreign = !is_main && !(var->link_name && named_by_main_file_.contains(var->link_name));
  if (is_main && var->link_name && !named_by_main_file_.contains(var->link_name))
    declared_locally_.push_back(var);
  if (definition && var->storage != STORAGE_LOCAL)
    var->initializer = unchanging_value(definition, var);
  return var;
}

const Expr *Program::unchanging_value(const clang::VarDecl *definition, const Var *var) {
  const clang::ASTContext &context = definition->getASTContext();
  clang::QualType element = context.getBaseElementType(definition->getType());
  bool is_exposed =
      var->link_name || definition->hasAttr<clang::UsedAttr>() || definition->hasAttr<clang::SectionAttr>();
  bool never_changes =
      element.isConstQualified() || (!is_exposed && !file_of(definition).survey().may_change(definition));
  bool is_nameable = var->storage == STORAGE_GLOBAL && !var->is_foreign;
  if (!never_changes || element.isVolatileQualified() || definition->isWeak() ||
      definition->hasAttr<clang::AliasAttr>() || (is_nameable && var->type->size > largest_copied_table))
    return nullptr;
  if (const auto *record = element->getAsRecordDecl(); record && record->hasFlexibleArrayMember())
    return nullptr;
  if (!definition->getInit())
    return var->type->kind == TYPE_OPAQUE || var->type->size > largest_copied_table ? nullptr : expr_zero(var->type);
  const Expr *value =
      initial_value(context, definition->getInit(), [&](const clang::Expr *leaf) { return constant(context, leaf); });
  return value && value->type == var->type ? value : nullptr;
}

// ---- Functions

Function *Program::new_function(const clang::FunctionDecl *any) {
  const clang::FunctionDecl *definition = definition_of(any), *decl = definition ? definition : any;
  const clang::FunctionDecl *latest = any->getMostRecentDecl();
  ParsedFile &file = file_of(decl);
  Function *function = NEW(Function);
  StringRef name = library_name(decl);
  function->name = keep(name);
  bool is_only_inline = definition && definition->isInlined() && !definition->isInlineDefinitionExternallyVisible();
  if (decl->hasExternalFormalLinkage() && !is_only_inline)
    function->link_name = name == decl->getName() ? keep(symbol_of(decl)) : function->name;

  // An old-style definition's own parameter types count, and not the promoted ones.
  Types parameters = {};
  for (const clang::ParmVarDecl *parameter : decl->parameters())
    PUSH(parameters, type(file.context(), parameter->getType()));
  bool is_variadic = decl->isVariadic() || (!definition && !decl->hasPrototype());
  function->type = type_function(type(file.context(), decl->getReturnType()), parameters, is_variadic);

  function->loc = file.places().loc(decl->getLocation());
  function->first_line = file.places().loc(decl->getBeginLoc()).line;
  function->last_line = function->first_line ? file.places().last_line(decl->getSourceRange()) : 0;
  function->is_library = !definition && (decl->getBuiltinID() || llvm::any_of(decl->redecls(), is_in_system_header));
  function->is_pure = latest->hasAttr<clang::ConstAttr>() && !latest->getAttr<clang::ConstAttr>()->isImplicit();
  function->never_returns = latest->isNoReturn();
  function->ends_program = definition ? definition->isVariadic() && ends_in_exit(definition) : is_exit(latest);
  bool is_named = function->link_name && named_by_main_file_.contains(function->link_name);
  function->is_foreign = &file != &main_file() && !is_named;
  if (!function->is_foreign && !is_named &&
      (function->link_name || !llvm::any_of(decl->redecls(), is_written_at_file_scope)))
    declared_locally_.push_back(function);
  return function;
}

Function *Program::function(const clang::FunctionDecl *any) {
  const auto *decl = llvm::cast<clang::FunctionDecl>(linked(any));
  if (Function *known = functions_.lookup(decl))
    return known;
  const clang::FunctionDecl *definition = definition_of(decl);
  if (definition && has_callable_body(definition, file_of(definition)))
    callees_.push_back(definition);
  Function *made = new_function(decl);
  return functions_[decl] = made;
}

Function *Program::defined_function(const clang::FunctionDecl *definition) {
  return has_callable_body(definition, main_file()) ? function(definition) : new_function(definition);
}

const clang::FunctionDecl *Program::next_callee() {
  while (!callees_.empty() && function(callees_.front())->body)
    callees_.pop_front();
  return callees_.empty() ? nullptr : callees_.front();
}

} // namespace prange
