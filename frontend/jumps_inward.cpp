// frontend/jumps_inward.cpp: jumps into the middle of another statement; see jumps.hpp.
// The jump raises a flag and restarts the code around it and its label. While the flag is up, control skips all that is
// not on the way to the label, where the flag comes down.
#include "frontend/jumps.hpp"

#include "llvm/ADT/STLExtras.h"

namespace prange {
namespace {

using Path = std::vector<Stmt *>; // each statement is a child of the one before

bool extend_path(Path &path, Stmt *from, const Stmt *to) {
  path.push_back(from);
  Stmts children = stmt_children(from);
  FOR_EACH(child, children)
    if (extend_path(path, child, to))
      return true;
  if (from != to)
    path.pop_back();
  return from == to;
}

// A loop of the report must keep its form, and name only the user's variables.
bool can_reroute(llvm::ArrayRef<Stmt *> path) {
  for (size_t i = 0; i + 1 < path.size(); i++) {
    const Stmt *stmt = path[i];
    if (stmt->source || stmt->kind == STMT_OPAQUE || stmt->kind == STMT_TRANSFER ||
        (stmt->kind == STMT_LOOP && path[i + 1] != stmt->body))
      return false;
    FOR_EACH(sibling, stmt->statements)
      if (sibling->kind == STMT_ALLOCATE)
        return false;
  }
  return true;
}

int position_in(const Stmt *block, const Stmt *stmt) {
  return list_find(static_cast<const void *>(block->statements.items), block->statements.count, stmt);
}

// Puts the statements [begin, end) of `block` into `inside`, which is part of `wrapper`.
void wrap(Stmt *block, int begin, int end, Stmt *wrapper, Stmt *inside) {
  Stmts statements = std::exchange(block->statements, {});
  for (int at = 0; at < statements.count; at++) {
    add_hoisted(block, begin <= at && at < end ? inside : block, statements.items[at]);
    if (begin <= at && at == end - 1)
      block_add(block, wrapper);
  }
}

void skip_while_raised(const Expr *flag, Stmt *block, int count) {
  Stmt *unless = stmt_if(expr_unary(OP_NOT, flag), nullptr, nullptr);
  wrap(block, 0, count, unless, unless->body);
}

void steer(const Expr *flag, Stmt *stmt, const Stmt *next) {
  if (stmt->kind == STMT_BLOCK)
    return skip_while_raised(flag, stmt, position_in(stmt, next));
  if (stmt->kind == STMT_LOOP)
    for (Stmt *part : {stmt->init, stmt->test})
      skip_while_raised(flag, part, part->statements.count);
  if (next == stmt->otherwise)
    stmt->value = expr_binary(OP_AND_THEN, expr_unary(OP_NOT, flag), stmt->value);
  else if (stmt->value)
    stmt->value = expr_binary(OP_OR_ELSE, flag, stmt->value);
}

void replace_by_block(Stmt *opaque, std::initializer_list<Stmt *> statements) {
  *opaque = *stmt_at(block_of(static_cast<int>(statements.size()), statements.begin()), opaque->loc);
}

bool reroute(Stmt *body, Stmt *label, llvm::ArrayRef<Stmt *> jumps) {
  std::vector<Path> paths(jumps.size() + 1); // the label's first
  size_t shared = SIZE_MAX;
  for (size_t i = 0; i < paths.size(); i++) {
    extend_path(paths[i], body, i == 0 ? label : jumps[i - 1]);
    auto parting = std::mismatch(paths[0].begin(), paths[0].end(), paths[i].begin(), paths[i].end()).first;
    shared = std::min(shared, static_cast<size_t>(parting - paths[0].begin()));
  }
  while (paths[0][shared - 1]->kind != STMT_BLOCK)
    shared--;
  Stmt *around = paths[0][shared - 1];
  int begin = around->statements.count, end = 0;
  for (const Path &path : paths) {
    if (!can_reroute(llvm::ArrayRef(path).drop_front(shared - 1)))
      return false;
    begin = std::min(begin, position_in(around, path[shared]));
    end = std::max(end, position_in(around, path[shared]) + 1);
  }

  Var *flag = var_new("is_jumping", type_int());
  Stmt *loop = stmt_new(STMT_LOOP, label->loc);
  block_add(loop->init, stmt_declare(flag, expr_zero(flag->type)));
  wrap(around, begin, end, loop, loop->body);
  block_add(loop->body, stmt_exit(loop));
  paths[0][shared - 1] = loop->body;
  for (size_t i = shared; i < paths[0].size(); i++)
    steer(expr_var(flag), paths[0][i - 1], paths[0][i]);
  replace_by_block(label, {stmt_set(flag, expr_zero(flag->type))});
  for (Stmt *jump : jumps)
    replace_by_block(jump, {stmt_set(flag, expr_long(1)), stmt_exit(loop->body)});
  return true;
}

} // namespace

bool Jumps::structure_the_rest(Stmt *body) {
  constexpr size_t most_entries = 32; // each nests the code a few levels deeper
  if (entries_.size() > most_entries)
    return false;
  bool is_structured = true;
  for (const Entry &entry : entries_) {
    std::vector<Stmt *> jumps;
    Stmts all = stmt_descendants(body);
    FOR_EACH(stmt, all)
      if (stmt->kind == STMT_OPAQUE && targets_.lookup(stmt) == entry.key)
        jumps.push_back(stmt);
    is_structured &= static_cast<int>(jumps.size()) == entry.jump_count && reroute(body, entry.marker, jumps);
  }
  return is_structured;
}

} // namespace prange
