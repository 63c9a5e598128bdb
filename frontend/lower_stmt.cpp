// frontend/lower_stmt.cpp: statements; see lowering.hpp.
#include "frontend/lowering.hpp"

namespace prange {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using llvm::SaveAndRestore;

Lowering::Lowering(Program &program, const clang::FunctionDecl *definition, Function *function,
                   std::optional<Marking> marking)
    : program_(program), file_(program.file_of(definition)), context_(file_.context()), places_(file_.places()),
      survey_(file_.survey()), definition_(definition), function_(function), marking_(marking),
      anchors_statements_(marking.has_value()) {}

void Lowering::lower(Program &program, const clang::FunctionDecl *definition, Function *function,
                     std::optional<Marking> marking) {
  Lowering lowering(program, definition, function, marking);
  const clang::Stmt *body = definition->getBody();
  if (marking) {
    Gap after_brace = lowering.places_.gap_after(body->getBeginLoc());
    function->entry = lowering.places_.anchor(after_brace, /*is_in_block=*/true, /*is_declaration=*/true);
    clang::PrintingPolicy policy = lowering.context_.getPrintingPolicy();
    policy.Bool = policy.Restrict = false;
    function->result_spelling =
        ::format("__typeof__(%s)", definition->getReturnType().getUnqualifiedType().getAsString(policy).c_str());
  }
  function->body = lowering.out_ = lowering.scope_ = stmt_new(STMT_BLOCK, lowering.loc(body));
  for (const clang::ParmVarDecl *parameter : definition->parameters()) {
    PUSH(function->parameters, program.variable(parameter, function));
    lowering.bind_lengths(parameter->getType(), parameter->getName().str());
  }
  lowering.fill(function->body, body);
  if (!lowering.jumps_.structure_the_rest(function->body))
    function->has_unstructured_jumps = true;
}

Stmt *Lowering::emit(Stmt *stmt, Loc loc) const {
  block_add(out_, stmt_at(stmt, loc));
  return stmt;
}

Stmt *Lowering::collect(llvm::function_ref<void()> lower) {
  SaveAndRestore out(out_, stmt_block());
  lower();
  return out_;
}

const Expr *Lowering::temporary(const char *name, const Type *type, const Expr *value, Loc loc) const {
  Var *var = var_new(name, type);
  var->owner = function_;
  var->loc = loc;
  emit(stmt_declare(var, value), loc);
  return expr_at(expr_var(var), loc);
}

// ---- Blocks and labels

void Lowering::fill(Stmt *block, const clang::Stmt *body, Labels &labels) {
  SaveAndRestore out(out_, block), scope(scope_, block);
  SaveAndRestore own_labels(labels_, &labels);
  if (const auto *compound = dyn_cast<clang::CompoundStmt>(body))
    for (const clang::Stmt *child : compound->body())
      statement(child, true);
  else
    statement(body, false);
}

void Lowering::fill(Stmt *block, const clang::Stmt *body) {
  Labels labels;
  if (body)
    fill(block, body, labels);
  jumps_.structure(block, labels);
}

// The body of a statement expression, lowered into `out_`, which is empty.
const Expr *Lowering::statements_with_value(const clang::CompoundStmt *body, bool is_used) {
  Labels labels;
  SaveAndRestore scope(scope_, out_);
  SaveAndRestore own_labels(labels_, &labels);
  SaveAndRestore anchors(anchors_statements_, false);
  auto last = llvm::find_if_not(llvm::reverse(body->body()), llvm::IsaPred<clang::NullStmt>);
  const Expr *result = nullptr;
  for (const clang::Stmt *child : body->body()) {
    if (!is_used || child != *last) {
      statement(child, true);
      continue;
    }
    for (; !isa<clang::Expr>(child); child = children_of(child).back())
      if (isa<clang::LabelStmt>(child))
        add_label(child);
    result = value(cast<clang::Expr>(child));
  }
  jumps_.structure(out_, labels);
  return result;
}

void Lowering::add_label(const clang::Stmt *node) {
  Label label = {node, out_->statements.count, 1, places_.loc(node->getBeginLoc()),
                 "a 'case' label of a switch outside it"};
  if (const auto *named = dyn_cast<clang::LabelStmt>(node)) {
    label.key = named->getDecl();
    label.jump_count = survey_.jumps_to(named->getDecl());
    label.what = ::format("the label '%s', which is jumped to from outside its statement", named->getName());
  }
  if (label.jump_count > 0)
    labels_->push_back(label);
}

void Lowering::statement(const clang::Stmt *node, bool is_in_block) {
  if (isa<clang::LabelStmt, clang::SwitchCase>(node)) {
    add_label(node);
    return statement(children_of(node).back(), is_in_block);
  }
  if (const auto *attributed = dyn_cast<clang::AttributedStmt>(node))
    return statement(attributed->getSubStmt(), is_in_block);
  node = take_fed_pragmas(node);

  Pragma *update = isa<clang::IfStmt>(node) ? file_.pragmas().fed_at(node->getBeginLoc()) : nullptr;
  Pragma *data = isa<clang::CompoundStmt>(node) ? claim(node, PragmaKind::Data) : nullptr;
  Gap before = update ? update->gap : places_.gap_before(node->getBeginLoc());
  const Anchor *anchor =
      anchors_statements_ ? places_.anchor(before, is_in_block, isa<clang::DeclStmt>(node)) : nullptr;
  int first = out_->statements.count;
  if (update)
    transfer(*update, nullptr, is_in_block);
  else if (data)
    transfer(*data, node, is_in_block);
  else
    bare_statement(node, is_in_block);
  if (first < out_->statements.count)
    out_->statements.items[first]->anchor = anchor;
}

void Lowering::bare_statement(const clang::Stmt *node, bool is_in_block) {
  SaveAndRestore marking(marking_);
  if (marking_ && isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(node) && claim(node, PragmaKind::Off))
    marking_ = LOOP_OFF;
  if (const auto *expr = dyn_cast<clang::Expr>(node))
    return discard(expr);
  if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(node))
    return openmp_construct(directive);
  switch (node->getStmtClass()) {
  case clang::Stmt::NullStmtClass: return;
  case clang::Stmt::CompoundStmtClass: return fill(emit(stmt_block(), loc(node)), node);
  case clang::Stmt::DeclStmtClass:
    for (const clang::Decl *decl : cast<clang::DeclStmt>(node)->decls())
      declare(decl);
    return;
  case clang::Stmt::IfStmtClass: return if_statement(cast<clang::IfStmt>(node));
  case clang::Stmt::SwitchStmtClass: return switch_statement(cast<clang::SwitchStmt>(node));
  case clang::Stmt::ForStmtClass: return for_loop(cast<clang::ForStmt>(node), is_in_block);
  case clang::Stmt::WhileStmtClass: return while_loop(cast<clang::WhileStmt>(node));
  case clang::Stmt::DoStmtClass: return do_loop(cast<clang::DoStmt>(node));
  case clang::Stmt::BreakStmtClass:
  case clang::Stmt::ContinueStmtClass:
    if (Stmt *leaves = isa<clang::BreakStmt>(node) ? break_leaves_ : continue_leaves_)
      emit(stmt_exit(leaves), loc(node));
    else
      opaque(node, "a jump out of a loop's header");
    return;
  case clang::Stmt::GotoStmtClass: {
    const clang::LabelDecl *label = cast<clang::GotoStmt>(node)->getLabel();
    emit(jumps_.jump(label, keep(label->getName()), {}), loc(node));
    return;
  }
  case clang::Stmt::ReturnStmtClass: return return_statement(cast<clang::ReturnStmt>(node));
  case clang::Stmt::IndirectGotoStmtClass: return opaque(node, "a computed 'goto'");
  case clang::Stmt::GCCAsmStmtClass: return opaque(node, "inline assembly");
  default: return opaque(node, "a statement that prange does not model");
  }
}

// ---- Choices

// Whether code that never runs can be left out: nothing jumps into it, and no pragma or report refers to it.
bool Lowering::is_removable(const clang::Stmt *node) const {
  if (!node)
    return true;
  if (isa<clang::LabelStmt, clang::SwitchCase, clang::GotoStmt>(node))
    return false;
  if (marking_ && !isa<clang::Expr>(node)) {
    bool has_pragma =
        file_.pragmas().fed_at(node->getBeginLoc()) || !file_.pragmas().before(node->getBeginLoc()).empty();
    if (has_pragma || (isa<clang::ForStmt>(node) && marking_ != LOOP_UNMARKED))
      return false;
  }
  return llvm::all_of(children_of(node), [&](const clang::Stmt *child) { return is_removable(child); });
}

void Lowering::if_statement(const clang::IfStmt *node) {
  const Expr *test = condition(node->getCond());
  if (test->kind == EXPR_INT && is_removable(test->bits ? node->getElse() : node->getThen())) {
    if (const clang::Stmt *taken = test->bits ? node->getThen() : node->getElse())
      fill(emit(stmt_block(), loc(node)), taken);
    return;
  }
  Stmt *branch = emit(stmt_new(STMT_IF, {}), loc(node));
  branch->value = test;
  fill(branch->body, node->getThen());
  fill(branch->otherwise, node->getElse());
}

void Lowering::switch_statement(const clang::SwitchStmt *node) {
  const Expr *selector = value(node->getCond());
  if (selector->kind != EXPR_VAR)
    selector = temporary("choice", selector->type, selector, selector->loc);
  auto compare = [&](Op op, const clang::Expr *bound) {
    return expr_binary(op, selector, expr_cast(selector->type, program_.constant(context_, bound)));
  };
  std::vector<Case> cases;
  for (const clang::SwitchCase *label = node->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto *numbered = dyn_cast<clang::CaseStmt>(label);
    const Expr *test = nullptr;
    if (numbered && numbered->caseStmtIsGNURange())
      test = expr_binary(OP_AND_THEN, compare(OP_GREATER_EQUAL, numbered->getLHS()),
                         compare(OP_LESS_EQUAL, numbered->getRHS()));
    else if (numbered)
      test = compare(OP_EQUAL, numbered->getLHS());
    cases.push_back({static_cast<const clang::Stmt *>(label), test});
  }
  std::reverse(cases.begin(), cases.end());

  Stmt *block = emit(stmt_block(), places_.loc(node->getBeginLoc()));
  SaveAndRestore leaves(break_leaves_, block);
  Labels labels;
  fill(block, node->getBody(), labels);
  jumps_.structure_switch(block, labels, cases);
}

void Lowering::return_statement(const clang::ReturnStmt *node) {
  Stmt *stmt = stmt_new(STMT_RETURN, {});
  const Type *result = function_->type->element;
  if (result->kind != TYPE_VOID)
    stmt->value = node->getRetValue() ? expr_cast(result, value(node->getRetValue())) : expr_zero(result);
  else if (node->getRetValue())
    discard(node->getRetValue());
  emit(stmt, loc(node));
}

// ---- Loops

void Lowering::loop_body(Stmt *block, const clang::Stmt *body, Stmt *loop) {
  SaveAndRestore on_break(break_leaves_, loop), on_continue(continue_leaves_, block);
  fill(block, body);
}

void Lowering::loop_header(Stmt *loop, const clang::Stmt *init, const clang::Expr *test, const clang::Expr *step) {
  auto lower_into = [&](Stmt *block, llvm::function_ref<void()> lower) {
    SaveAndRestore out(out_, block), scope(scope_, block);
    SaveAndRestore<Stmt *> on_break(break_leaves_, nullptr), on_continue(continue_leaves_, nullptr);
    lower();
  };
  if (init)
    lower_into(loop->init, [&] { bare_statement(init, false); });
  if (test)
    lower_into(loop->test, [&] { loop->value = condition(test); });
  if (loop->value && loop->value->kind == EXPR_INT && loop->value->bits)
    loop->value = nullptr;
  if (step)
    lower_into(loop->step, [&] { discard(step); });
}

void Lowering::for_loop(const clang::ForStmt *node, bool is_in_block) {
  Stmt *loop = emit(stmt_new(STMT_LOOP, {}), places_.loc(node->getForLoc()));
  loop->source = marking_ ? report_loop(node, loop, is_in_block) : nullptr;
  loop_header(loop, node->getInit(), node->getCond(), node->getInc());
  loop_body(loop->body, node->getBody(), loop);
  if (loop->source)
    open_loops_.pop_back();
}

void Lowering::while_loop(const clang::WhileStmt *node) {
  Stmt *loop = emit(stmt_new(STMT_LOOP, {}), places_.loc(node->getWhileLoc()));
  loop_header(loop, nullptr, node->getCond(), nullptr);
  loop_body(loop->body, node->getBody(), loop);
}

void Lowering::do_loop(const clang::DoStmt *node) {
  Stmt *stmt = stmt_new(STMT_LOOP, {});
  const Expr *test = nullptr;
  stmt->step = collect([&] { test = condition(node->getCond()); });
  if (expr_is_int(test, 0) && block_is_empty(stmt->step)) {
    Stmt *block = emit(stmt_block(), loc(node));
    return loop_body(block, node->getBody(), block);
  }
  block_add(stmt->step, stmt_at(stmt_if(expr_unary(OP_NOT, test), stmt_exit(stmt), nullptr), test->loc));
  loop_body(stmt->body, node->getBody(), emit(stmt, places_.loc(node->getBeginLoc())));
}

// ---- What is not modelled

void Lowering::opaque(const clang::Stmt *node, const char *what) {
  Stmt *stmt = stmt_new(STMT_OPAQUE, {});
  stmt->what = what;
  for (const clang::Stmt *child : children_of(node)) {
    if (const auto *expr = dyn_cast<clang::Expr>(child))
      block_add_all(stmt->body, collect([&] { discard(expr); }));
    else
      fill(stmt->body, child);
  }
  emit(stmt, loc(node));
}

void Lowering::openmp_construct(const clang::OMPExecutableDirective *node) {
  const auto *over_loops = dyn_cast<clang::OMPLoopBasedDirective>(node);
  SaveAndRestore loops(openmp_loops_, over_loops ? over_loops->getLoopsNumber() : 0);
  SaveAndRestore inside(is_in_openmp_, true), anchors(anchors_statements_, false);
  opaque(node, "an OpenMP construct");
}

} // namespace prange
