// frontend/lower_pragma.cpp: the pragmas inside a function, and the loops of the report; see lowering.hpp.
#include "frontend/lowering.hpp"

namespace prange {
namespace {

using llvm::dyn_cast;

// The e1, e2, ... of `(void)(e1), (void)(e2), ...`.
std::vector<const clang::Expr *> fed_expressions(const clang::Expr *list) {
  std::vector<const clang::Expr *> found;
  while (list) {
    const auto *comma = dyn_cast<clang::BinaryOperator>(list->IgnoreImpCasts());
    if (const auto *item = dyn_cast<clang::CStyleCastExpr>(comma ? comma->getRHS() : list))
      found.insert(found.begin(), item->getSubExpr());
    list = comma ? comma->getLHS() : nullptr;
  }
  return found;
}

clang::SourceRange range_of(const Tokens &tokens) {
  return {tokens.front().getLocation(), tokens.back().getLocation()};
}

} // namespace

// Returns the user's statement. An `update` has none, and stands for itself.
const clang::Stmt *Lowering::take_fed_pragmas(const clang::Stmt *node) {
  const auto *branch = dyn_cast<clang::IfStmt>(node);
  Pragma *pragma = branch ? file_.pragmas().fed_at(branch->getIfLoc()) : nullptr;
  if (!pragma)
    return node;
  if (pragma->errors.empty())
    pragma_values_[pragma] = fed_expressions(branch->getCond());
  return branch->getElse() ? take_fed_pragmas(branch->getElse()) : node;
}

Pragma *Lowering::claim(const clang::Stmt *node, PragmaKind kind) const {
  Pragma *first = nullptr;
  for (Pragma *pragma : file_.pragmas().before(node->getBeginLoc())) {
    if (pragma->kind != kind)
      continue;
    pragma->is_claimed = true;
    if (first)
      first->fail(places_.loc(pragma->range), "this statement already has such a pragma", "put all clauses into one");
    else
      first = pragma;
  }
  return first;
}

void Lowering::note_in_scope(const clang::Decl *decl, const void *entity) const {
  if (decl->isImplicit() || !decl->getLexicalDeclContext()->isTranslationUnit())
    return;
  for (auto [loop, anchor] : open_loops_)
    if (anchor)
      PUSH_UNIQUE(anchor->in_scope, entity);
}

// ---- Loops

const char *Lowering::loop_obstacle(const SourceLoop *loop, Gap gap) const {
  if (openmp_loops_ > 0)
    return "an OpenMP directive already applies to it";
  if (is_in_openmp_ && loop->marking == LOOP_AUTO)
    return "it lies inside an OpenMP construct";
  if (context_.getTypeSize(context_.VoidPtrTy) != 64 || context_.getTypeSize(context_.LongTy) != 64)
    return "prange needs a target with 64-bit pointers and longs";
  if (file_.unmodelled())
    return ::format("prange does not model '%s'", file_.unmodelled());
  return loop->anchor ? nullptr : places_.obstacle(gap);
}

SourceLoop *Lowering::report_loop(const clang::ForStmt *node, Stmt *stmt, bool is_in_block) {
  Pragma *pragma = claim(node, PragmaKind::Loop);
  SourceLoop *loop = nullptr;
  if (pragma || marking_ != LOOP_UNMARKED) {
    loop = NEW(SourceLoop);
    loop->id = program_.unit().loops.count;
    PUSH(program_.unit().loops, loop);
    loop->function = function_;
    loop->stmt = stmt;
    loop->parent = open_loops_.empty() ? nullptr : open_loops_.back().first;
    loop->loc = stmt->loc;
    loop->pragma_loc = pragma ? places_.loc(pragma->range) : loop->loc;
    loop->last_line = places_.last_line(node->getSourceRange());
    loop->marking = pragma ? LOOP_MARKED : *marking_;
    Gap gap = places_.gap_before(node->getForLoc());
    Anchor *anchor = places_.anchor(gap, is_in_block);
    loop->anchor = anchor;
    open_loops_.emplace_back(loop, anchor);
    loop->clauses.prelude = collect([&] {
      llvm::SaveAndRestore scope(scope_, out_);
      if (pragma)
        lower_clauses(*pragma, loop->clauses);
    });
    for (const Remark *error : pragma ? std::exchange(pragma->errors, {}) : std::vector<const Remark *>())
      loop_refuse(loop, error);
    if (const char *obstacle = loop_obstacle(loop, gap)) {
      loop->anchor = nullptr;
      if (loop->marking != LOOP_OFF)
        loop_refuse(loop,
                    remark_new(REMARK_WARNING, loop->loc, ::format("the loop cannot be rewritten: %s", obstacle)));
    }
  }
  openmp_loops_ -= openmp_loops_ > 0;
  return loop;
}

void Lowering::lower_clauses(Pragma &pragma, Clauses &clauses) {
  if (!pragma.errors.empty() || pragma_values_[&pragma].size() != pragma.expressions.size())
    return;
  for (const Clause &clause : pragma.clauses) {
    auto numbers = [&] {
      Exprs list = {};
      for (const Argument &argument : clause.arguments)
        PUSH(list, number(pragma, argument.base, true));
      return list;
    };
    switch (clause.kind) {
    case ClauseKind::Independent: clauses.independent = true; break;
    case ClauseKind::Private: add_sections(pragma, clause, clauses.privates); break;
    case ClauseKind::Extent: add_sections(pragma, clause, clauses.extents); break;
    case ClauseKind::Reduce: add_reductions(pragma, clause, clauses); break;
    case ClauseKind::Threads: clauses.threads = numbers().items[0]; break;
    case ClauseKind::Tile: clauses.tile = numbers(); break;
    case ClauseKind::Block: clauses.block = numbers(); break;
    case ClauseKind::On: clauses.place = static_cast<Place>(clause.choice); break;
    case ClauseKind::Schedule:
      clauses.schedule = static_cast<Schedule>(clause.choice);
      clauses.chunk = clause.arguments.empty() ? nullptr : numbers().items[0];
      break;
    case ClauseKind::In:
    case ClauseKind::Out:
    case ClauseKind::InOut: break;
    }
  }
}

// ---- Arguments

const Expr *Lowering::number(Pragma &pragma, int position, bool is_positive) {
  const clang::Expr *node = pragma_values_[&pragma][position];
  Loc where = places_.loc(range_of(pragma.expressions[position]));
  if (!type_is_integer(type(node->getType()))) {
    pragma.fail(where, ::format("expected an integer, but this has type '%s'", node->getType().getAsString().c_str()));
    return expr_long(1);
  }
  if (node->HasSideEffects(context_, /*IncludePossibleEffects=*/false))
    pragma.fail(where, "an expression in a pragma must not have side effects");
  const Expr *result = expr_cast(type_long(), value(node));
  if (is_positive && result->kind == EXPR_INT && static_cast<int64_t>(result->bits) <= 0)
    pragma.fail(where, "this number must be positive");
  return result;
}

const Section *Lowering::section(Pragma &pragma, const Argument &argument, ClauseKind kind) {
  const clang::Expr *base = pragma_values_[&pragma][argument.base];
  const clang::Expr *whole = base->IgnoreParenImpCasts();
  auto text = [&](int position) { return position < 0 ? "0" : file_.pragmas().text(pragma.expressions[position]); };
  Section *made = NEW(Section);
  made->loc = places_.loc(argument.range);
  made->name = loc_text(places_.loc(range_of(pragma.expressions[argument.base])));
  made->base_text = text(argument.base);
  auto fail = [&](const char *why, const char *advice) {
    pragma.fail(made->loc, ::format("'%s' %s", made->name, why), advice);
    return made;
  };
  if (argument.count >= 0) {
    if (!base->getType()->isPointerType() || type(base->getType())->element->size == 0)
      return fail("is neither an array nor a pointer to objects of known size", nullptr);
    const Expr *scale = flat_length(base->getType()->getPointeeType());
    made->base = value(base);
    made->first =
        expr_binary(OP_MULTIPLY, argument.first < 0 ? expr_long(0) : number(pragma, argument.first, false), scale);
    made->count = expr_binary(OP_MULTIPLY, number(pragma, argument.count, false), scale);
    made->first_text = text(argument.first);
    made->count_text = text(argument.count);
  } else if (whole->getType()->isVariableArrayType()) {
    made->base = value(base);
    made->first = expr_long(0);
    made->count = flat_length(whole->getType());
    made->first_text = "0";
    made->count_text = ::format("sizeof(%s) / sizeof((%s)[0])", made->base_text, made->base_text);
  } else if (!whole->isLValue()) {
    return fail("is not a variable", nullptr);
  } else if (whole->getType()->isIncompleteType() ||
             (whole->getType()->isPointerType() && kind != ClauseKind::Private)) {
    return fail("has no known length", ::format("give its range, as in '%s[0:n]'", made->name));
  } else {
    made->base = place(whole);
  }
  return made;
}

void Lowering::add_sections(Pragma &pragma, const Clause &clause, Sections &sections) {
  for (const Argument &argument : clause.arguments)
    PUSH(sections, section(pragma, argument, clause.kind));
}

void Lowering::add_reductions(Pragma &pragma, const Clause &clause, Clauses &clauses) {
  const Argument &first = clause.arguments.front();
  const clang::Expr *named = pragma_values_[&pragma][first.base]->IgnoreParenImpCasts();
  if (!llvm::isa<clang::DeclRefExpr>(named) || !named->getType()->isFunctionType())
    return pragma.fail(places_.loc(first.range),
                       ::format("'%s' is not a function", loc_text(places_.loc(first.range))));
  Function *combine = address(named)->function;
  for (const Argument &argument : llvm::drop_begin(clause.arguments)) {
    const clang::Expr *target = pragma_values_[&pragma][argument.base]->IgnoreParenImpCasts();
    Loc where = places_.loc(argument.range);
    const Type *part = type(target->getType());
    const Types &parameters = combine->type->parameters;
    if (!target->isLValue())
      pragma.fail(where, ::format("'%s' is not a variable", loc_text(where)));
    else if (combine->type->element != part || parameters.count != 2 || parameters.items[0] != part ||
             parameters.items[1] != part)
      pragma.fail(where, ::format("'%s' must take two values of type '%s' and return one", combine->name,
                                  target->getType().getAsString().c_str()));
    else
      PUSH(clauses.reductions, UserReduction{where, combine, place(target)});
  }
}

// ---- `data` and `update`

void Lowering::transfer(Pragma &pragma, const clang::Stmt *body, bool is_in_block) {
  pragma.is_claimed = true;
  if (!body && !is_in_block)
    pragma.fail(places_.loc(pragma.range), "'#pragma prange update' must stand inside braces");
  Stmt *stmt = stmt_block();
  if (marking_ && pragma.errors.empty()) {
    Transfer *made = NEW(Transfer);
    made->is_update = !body;
    for (const Clause &clause : pragma.clauses)
      add_sections(pragma, clause,
                   clause.kind == ClauseKind::In    ? made->in
                   : clause.kind == ClauseKind::Out ? made->out
                                                    : made->inout);
    Gap gap = body ? places_.gap_before(body->getBeginLoc()) : pragma.gap;
    made->anchor = places_.anchor(gap, is_in_block);
    if (!made->anchor)
      pragma.fail(places_.loc(pragma.range), ::format("this pragma cannot be rewritten: %s", places_.obstacle(gap)));

    stmt = stmt_new(STMT_TRANSFER, {});
    stmt->transfer = made;
  }
  emit(stmt, places_.loc(pragma.range));
  fill(stmt->transfer ? stmt->body : stmt, body);
}

} // namespace prange
