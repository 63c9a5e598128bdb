// transforms/normalize/names.c: which variables only their names can reach; see normalize.h.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

Names names_in(const Stmt *root) {
  Names names = {0};
  FOR_EACH(var, stmt_declared_variables(root))
    map_put(&names.declared, var, var);
  FOR_EACH(var, stmt_addressed_variables(root))
    map_put(&names.addressed, var, var);
  return names;
}

bool name_is_plain(const Names *names, const Var *var) {
  return var->storage == STORAGE_LOCAL && !map_get(&names->addressed, var) &&
         (!var->is_address_taken || map_get(&names->declared, var));
}

bool name_is_own(const Names *names, const Var *var) {
  return map_get(&names->declared, var) && name_is_plain(names, var);
}

typedef struct Watch {
  const Names *names;
  Vars plain;
  bool reads_memory;
} Watch;

static bool disturbs(const Stmt *stmt, const void *context) {
  const Watch *watch = context;
  const Var *written = stmt_written_variable(stmt);
  bool stores = stmt->target && !(written && name_is_plain(watch->names, written));
  return stmt->kind == STMT_OPAQUE || (written && CONTAINS(watch->plain, written)) ||
         (watch->reads_memory && (stores || stmt->kind == STMT_CALL));
}

bool may_change(const Names *names, const Stmt *stmt, const Expr *value) {
  Watch watch = {.names = names};
  FOR_EACH(read, expr_reads(value)) {
    Var *var = lvalue_variable(read);
    if (var && name_is_plain(names, var))
      PUSH(watch.plain, var);
    else
      watch.reads_memory = true;
  }
  return stmt_any(stmt, disturbs, &watch);
}
