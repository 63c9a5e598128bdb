// frontend/jumps.cpp: see jumps.hpp. A forward jump leaves a block that ends at its label, and a backward jump leaves
// the body of a loop that starts there. Such wrappers grow at their free end until they nest.
#include "frontend/jumps.hpp"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace prange {

// Around the statements [begin, end) of a block.
struct Jumps::Wrapper {
  int begin, end;
  bool is_loop;
  std::vector<Stmt *> jumps;

  bool crosses(const Wrapper &later) const { return begin < later.begin && later.begin < end && end < later.end; }
};

namespace {

constexpr size_t most_cases = 500; // each nests one level deeper

llvm::ArrayRef<Stmt *> statements_of(const Stmt *block) {
  return {block->statements.items, static_cast<size_t>(block->statements.count)};
}

void drop_final_exit(Stmt *block, const Stmt *leaves) {
  if (block->kind != STMT_BLOCK || block->statements.count == 0)
    return;
  if (LAST(block->statements)->leaves == leaves)
    block->statements.count--;
  else
    drop_final_exit(LAST(block->statements), leaves);
}

Stmt *opaque_statement(Loc loc, const char *what) {
  Stmt *stmt = stmt_new(STMT_OPAQUE, loc);
  stmt->what = what;
  return stmt;
}

} // namespace

void add_hoisted(Stmt *scope, Stmt *block, Stmt *stmt) {
  if (stmt->kind != STMT_DECLARE || scope == block)
    return block_add(block, stmt);
  block_add(scope, stmt_at(stmt_declare(stmt->var, nullptr), stmt->loc));
  if (!stmt->value)
    return;
  Stmt *assignment = stmt_at(stmt_assign(expr_at(expr_var(stmt->var), stmt->var->loc), stmt->value), stmt->loc);
  assignment->anchor = stmt->anchor;
  block_add(block, assignment);
}

Stmt *Jumps::jump(const void *label, const char *name, Loc loc) {
  Stmt *stmt = opaque_statement(loc, name ? ::format("a jump to '%s' that enters another statement", name)
                                          : "a switch that cannot be turned into blocks");
  stmt->label = name;
  targets_[stmt] = label;
  return stmt;
}

std::vector<Jumps::Wrapper> Jumps::wrappers_for(const Stmt *block, const Labels &labels) const {
  llvm::DenseMap<const void *, int> positions;
  for (const Label &label : labels)
    positions[label.key] = label.position;
  std::map<std::pair<int, bool>, Wrapper> by_label;
  for (int at = 0; at < block->statements.count; at++) {
    Stmts inside = stmt_descendants(block->statements.items[at]);
    FOR_EACH(stmt, inside) {
      auto label = positions.find(targets_.lookup(stmt));
      if (label == positions.end())
        continue;
      bool is_loop = label->second <= at;
      Wrapper fresh = {std::min(at, label->second), label->second, is_loop, {}};
      Wrapper &wrapper = by_label.try_emplace({label->second, is_loop}, fresh).first->second;
      wrapper.end = is_loop ? at + 1 : wrapper.end;
      wrapper.jumps.push_back(stmt);
    }
  }
  std::vector<Wrapper> loops, blocks;
  for (auto &[key, wrapper] : by_label)
    (wrapper.is_loop ? loops : blocks).push_back(std::move(wrapper));

  for (Wrapper &loop : llvm::reverse(loops)) {
    for (const Wrapper &later : loops)
      loop.end = loop.crosses(later) ? later.end : loop.end;
    // A variable-length array cannot be hoisted, so its whole scope goes inside.
    if (llvm::any_of(statements_of(block).slice(loop.begin, loop.end - loop.begin),
                     [](const Stmt *stmt) { return stmt->kind == STMT_ALLOCATE; }))
      loop.end = block->statements.count;
  }
  std::vector<Wrapper> nested = loops;
  for (Wrapper &forward : blocks) {
    for (int before = -1; std::exchange(before, forward.begin) != forward.begin;)
      for (const Wrapper &earlier : nested)
        forward.begin = earlier.crosses(forward) ? earlier.begin : forward.begin;
    if (llvm::none_of(loops, [&](const Wrapper &loop) { return forward.crosses(loop); }))
      nested.push_back(forward); // otherwise it jumps into that loop
  }
  llvm::sort(nested,
             [](const Wrapper &a, const Wrapper &b) { return a.begin != b.begin ? a.begin < b.begin : a.end > b.end; });
  return nested;
}

void Jumps::structure(Stmt *block, const Labels &labels) {
  if (labels.empty())
    return;
  std::vector<Wrapper> wrappers = labels.size() <= most_cases ? wrappers_for(block, labels) : std::vector<Wrapper>();
  llvm::DenseMap<const void *, int> structured;
  for (const Wrapper &wrapper : wrappers)
    for (const Stmt *jump : wrapper.jumps)
      structured[targets_.lookup(jump)]++;

  struct Open {
    int end;
    Stmt *stmt, *inside;
  };
  llvm::ArrayRef<Stmt *> statements = statements_of(block);
  int count = std::exchange(block->statements, {}).count;
  std::vector<Open> open = {{count + 1, block, block}};
  auto wrapper = wrappers.begin();
  auto label = labels.begin();
  for (int at = 0; at <= count; at++) {
    while (open.back().end == at) {
      Open closed = open.back();
      open.pop_back();
      if (closed.stmt->kind == STMT_LOOP)
        block_add(closed.inside, stmt_exit(closed.stmt));
      block_add(open.back().inside, closed.stmt);
    }
    for (; wrapper != wrappers.end() && wrapper->begin == at; ++wrapper) {
      Stmt *stmt = stmt_new(wrapper->is_loop ? STMT_LOOP : STMT_BLOCK, statements[at]->loc);
      open.push_back({wrapper->end, stmt, wrapper->is_loop ? stmt->body : stmt});
      for (Stmt *jump : wrapper->jumps) {
        jump->kind = STMT_EXIT;
        jump->leaves = open.back().inside;
        jump->body = nullptr;
        jump->what = nullptr;
      }
    }
    for (; label != labels.end() && label->position == at; ++label) {
      if (int remaining = label->jump_count - structured.lookup(label->key); remaining > 0) {
        entries_.push_back({label->key, remaining, opaque_statement(label->loc, label->what)});
        block_add(open.back().inside, entries_.back().marker);
      }
    }
    if (at < count)
      add_hoisted(block, open.back().inside, statements[at]);
  }
}

// ---- Switches

bool Jumps::ends_in_jump(const Stmt *stmt) const {
  if (stmt->kind == STMT_BLOCK)
    return stmt->statements.count > 0 && ends_in_jump(LAST(stmt->statements)) && !stmt_is_left(stmt);
  const Function *callee = stmt_callee(stmt);
  return stmt->kind == STMT_EXIT || stmt->kind == STMT_RETURN || targets_.contains(stmt) ||
         (callee && callee->never_returns);
}

// Declines unless the labels are just the cases, and none falls through to the next.
bool Jumps::make_if_chain(Stmt *block, const Labels &labels, llvm::ArrayRef<Case> cases) const {
  llvm::DenseMap<const void *, const Expr *> tests;
  for (const Case &choice : cases)
    tests[choice.key] = choice.test;
  llvm::ArrayRef<Stmt *> statements = statements_of(block);
  int count = block->statements.count;
  auto is_clean_case = [&](const Label &label) {
    return tests.contains(label.key) && (label.position == labels.front().position || label.position == count ||
                                         ends_in_jump(statements[label.position - 1]));
  };
  if (labels.empty() || labels.size() != cases.size() || labels.size() > most_cases || labels.front().position > 0 ||
      !llvm::all_of(labels, is_clean_case))
    return false;

  block->statements = {};
  std::vector<Stmt *> branches;
  Stmt *chain = nullptr; // starts as the default
  for (auto label = labels.begin(); label != labels.end();) {
    const Label &first = *label;
    const Expr *test = expr_int(type_int(), 0);
    for (; label != labels.end() && label->position == first.position; ++label)
      test = test && tests[label->key] ? expr_binary(OP_OR_ELSE, test, tests[label->key]) : nullptr;
    Stmt *arm = stmt_block();
    for (int at = first.position; at < (label == labels.end() ? count : label->position); at++)
      add_hoisted(block, arm, statements[at]);
    drop_final_exit(arm, block);
    if (test)
      branches.push_back(stmt_at(stmt_if(test, arm, nullptr), first.loc));
    else
      chain = arm;
  }
  for (Stmt *branch : llvm::reverse(branches)) {
    if (chain)
      branch->otherwise = chain->kind == STMT_BLOCK ? chain : block_of(1, &chain);
    chain = branch;
  }
  block_add(block, chain);
  return true;
}

void Jumps::structure_switch(Stmt *block, Labels labels, llvm::ArrayRef<Case> cases) {
  if (make_if_chain(block, labels, cases))
    return;
  Stmt *dispatch = stmt_block(), *otherwise = stmt_exit(block);
  for (const Case &choice : cases) {
    Stmt *to_case = jump(choice.key, nullptr, block->loc);
    if (choice.test)
      block_add(dispatch, stmt_at(stmt_if(choice.test, to_case, nullptr), block->loc));
    else
      otherwise = to_case;
  }
  block_add(dispatch, otherwise);
  for (Label &label : labels)
    label.position += dispatch->statements.count;
  block_add_all(dispatch, block);
  block->statements = dispatch->statements;
  structure(block, labels);
}

} // namespace prange
