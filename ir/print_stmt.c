// ir/print_stmt.c: statements as C; see ir/print.h.
#include "ir/plan.h"
#include "ir/print_state.h"
#include "ir/walk.h"

static void locate(Printer *printer, const Stmt *stmt) {
  if (printer->locates)
    text_locate(printer->out, stmt->loc);
}

static void print_label_if_used(Printer *printer, const Stmt *left) {
  const char *label = map_get(&printer->state->labels, left);
  if (!label)
    return;
  text_line(printer->out, "%s:;", label);
  map_put(&printer->state->labels, left, NULL);
}

static const char *exit_text(Printer *printer, const Stmt *leaves) {
  PrintState *state = printer->state;
  if (leaves == state->innermost_loop)
    return "break";
  if (leaves == state->continued_body)
    return "continue";
  if (!map_get(&state->labels, leaves))
    map_put(&state->labels, leaves, format("prange_done_%d", ++state->label_count));
  return format("goto %s", (const char *)map_get(&state->labels, leaves));
}

// The variables that `block` declares and that have no name yet: theirs are free again when its scope closes.
static Vars scoped_variables(const Printer *printer, const Stmt *block) {
  Vars vars = {0};
  FOR_EACH(stmt, block->statements)
    if (stmt->var && !map_get(&printer->state->locals.of, stmt->var))
      PUSH(vars, stmt->var);
  return vars;
}

static void release_names(Printer *printer, Vars vars) {
  FOR_EACH(var, vars)
    print_release_name(printer, var);
}

static void print_each(Printer *printer, const Stmt *block) {
  FOR_EACH(stmt, block->statements)
    print_stmt(printer, stmt);
}

static void print_block(Printer *printer, const Stmt *block) {
  Vars scoped = scoped_variables(printer, block);
  text_open(printer->out, "%s", "");
  print_each(printer, block);
  text_close(printer->out);
  release_names(printer, scoped);
  print_label_if_used(printer, block);
}

void print_statements(Printer *printer, const Stmt *block) {
  if (block->kind != STMT_BLOCK || (block != printer->state->continued_body && stmt_is_left(block)))
    print_stmt(printer, block);
  else
    print_each(printer, block);
}

// A block whose braces the caller prints.
static void print_scope(Printer *printer, const Stmt *block) {
  Vars scoped = scoped_variables(printer, block);
  print_statements(printer, block);
  release_names(printer, scoped);
}

static const char *declaration_text(Printer *printer, const Stmt *stmt) {
  const char *declarator = print_variable(printer, stmt->var);
  return stmt->value ? format("%s = %s", declarator, print_initializer(printer, stmt->value)) : declarator;
}

static void print_if(Printer *printer, const Stmt *stmt) {
  text_open(printer->out, "if (%s)", print_expr(printer, stmt->value));
  print_scope(printer, stmt->body);
  if (!block_is_empty(stmt->otherwise)) {
    text_reopen(printer->out, "else");
    print_scope(printer, stmt->otherwise);
  }
  text_close(printer->out);
}

// Whether the block can stand in the head of a `for`.
static bool is_clause(const Printer *printer, const Stmt *block, bool may_declare) {
  FOR_EACH(stmt, block->statements) {
    bool declares = may_declare && stmt->kind == STMT_DECLARE && block->statements.count == 1;
    bool assigns = stmt->kind == STMT_ASSIGN && type_is_scalar(stmt->target->type) &&
                   (stmt->target->kind == EXPR_VAR || !printer_dialect(printer)->stmt);
    if (!declares && !assigns)
      return false;
  }
  return true;
}

static const char *clause_text(Printer *printer, const Stmt *block) {
  Strings parts = {0};
  FOR_EACH(stmt, block->statements)
    PUSH(parts, stmt->var ? declaration_text(printer, stmt) : print_assignment(printer, stmt->target, stmt->value));
  return string_join(parts, ", ");
}

// From an inner loop it takes a label, and not `continue`.
static bool is_left_from_inner_loop(const Stmt *body) {
  FOR_EACH(loop, stmt_descendants(body))
    if (loop->kind == STMT_LOOP)
      FOR_EACH(exit, stmt_descendants(loop))
        if (exit->leaves == body)
          return true;
  return false;
}

static void print_iterations(Printer *printer, const Stmt *loop, const char *init) {
  Text *out = printer->out;
  bool tests_in_head = block_is_empty(loop->test);
  bool steps_in_head = is_clause(printer, loop->step, false) && !stmt_declared_variables(loop->test).count;
  const char *test = tests_in_head && loop->value ? format(" %s", print_expr(printer, loop->value)) : "";
  const char *step =
      steps_in_head && !block_is_empty(loop->step) ? format(" %s", clause_text(printer, loop->step)) : "";
  locate(printer, loop);
  if (test[0] && !init[0] && !step[0])
    text_open(out, "while (%s)", test + 1);
  else
    text_open(out, "for (%s;%s;%s)", init, test, step);

  PrintState outer = *printer->state;
  printer->state->innermost_loop = loop;
  printer->state->continued_body =
      steps_in_head && !(stmt_is_left(loop->body) && is_left_from_inner_loop(loop->body)) ? loop->body : NULL;
  print_statements(printer, loop->test);
  if (!tests_in_head && loop->value)
    text_line(out, "if (!%s) break;", print_operand(printer, loop->value));
  if (steps_in_head) {
    print_scope(printer, loop->body);
  } else {
    print_block(printer, loop->body);
    print_scope(printer, loop->step);
  }
  printer->state->innermost_loop = outer.innermost_loop;
  printer->state->continued_body = outer.continued_body;
  text_close(out);
}

static void print_loop(Printer *printer, const Stmt *loop) {
  Vars scoped = scoped_variables(printer, loop->init);
  if (is_clause(printer, loop->init, true)) {
    print_iterations(printer, loop, clause_text(printer, loop->init));
  } else {
    text_open(printer->out, "%s", "");
    print_statements(printer, loop->init);
    print_iterations(printer, loop, "");
    text_close(printer->out);
  }
  release_names(printer, scoped);
  print_label_if_used(printer, loop);
}

static void print_assign(Printer *printer, const Expr *target, const Expr *value) {
  if (target->type->kind != TYPE_ARRAY) {
    text_line(printer->out, "%s;", print_assignment(printer, target, value));
    return;
  }
  Stmt *copy = stmt_block();
  if (value->kind == EXPR_AGGREGATE)
    value = expr_var(block_define(copy, "elements", value));
  text_open(printer->out, "%s", "");
  print_each(printer, copy);
  text_line(printer->out, "__builtin_memcpy(%s, %s, %ld);", print_expr(printer, target), print_expr(printer, value),
            target->type->size);
  text_close(printer->out);
}

static void print_allocation(Printer *printer, const Stmt *stmt) {
  const char *storage = print_fresh_name(printer, format("%s_storage", stmt->var->name));
  text_line(printer->out, "char %s[%s] __attribute__((aligned(64)));", storage, print_expr(printer, stmt->value));
  text_line(printer->out, "%s = (%s)%s;", print_variable(printer, stmt->var), print_type(printer, stmt->var->type),
            storage);
}

static void print_call(Printer *printer, const Stmt *stmt) {
  const char *callee = print_operand(printer, stmt->value);
  const char *call = format("%s(%s)", callee, print_arguments(printer, stmt->arguments));
  if (!stmt->target)
    text_line(printer->out, "%s;", call);
  else if (stmt->target->type->kind == TYPE_POINTER)
    text_line(printer->out, "%s = (%s)%s;", print_expr(printer, stmt->target), print_type(printer, stmt->target->type),
              call);
  else
    text_line(printer->out, "%s = %s;", print_expr(printer, stmt->target), call);
}

void print_stmt(Printer *printer, const Stmt *stmt) {
  Text *out = printer->out;
  if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_LOOP)
    locate(printer, stmt);
  if (printer_dialect(printer)->stmt && printer_dialect(printer)->stmt(printer, stmt)) {
    print_label_if_used(printer, stmt);
    return;
  }
  switch (stmt->kind) {
  case STMT_BLOCK: print_block(printer, stmt); break;
  case STMT_DECLARE: text_line(out, "%s;", declaration_text(printer, stmt)); break;
  case STMT_ALLOCATE: print_allocation(printer, stmt); break;
  case STMT_ASSIGN: print_assign(printer, stmt->target, stmt->value); break;
  case STMT_CALL: print_call(printer, stmt); break;
  case STMT_UPDATE:
    print_assign(printer, stmt->target, fold_apply(stmt->array->fold, stmt->target, stmt->value));
    break;
  case STMT_IF: print_if(printer, stmt); break;
  case STMT_LOOP: print_loop(printer, stmt); break;
  case STMT_EXIT: text_line(out, "%s;", exit_text(printer, stmt->leaves)); break;
  case STMT_RETURN:
    text_line(out, stmt->value ? "return %s;" : "return%s;", stmt->value ? print_expr(printer, stmt->value) : "");
    break;
  case STMT_OPAQUE:
  case STMT_TRANSFER:
    text_line(out, "#error only for dumps: %s", stmt->what ? stmt->what : "a transfer");
    print_block(printer, stmt->body);
    break;
  }
}

const char *dump_expr(const Expr *expr) {
  return print_expr(printer_new(NULL, &(Dialect){.is_for_people = true}, NULL), expr);
}
