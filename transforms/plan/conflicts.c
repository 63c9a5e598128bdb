#include "transforms/plan/conflicts.h"

#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/recurrences.h"

static Term *with_values(Term *term, const Witness *witness) {
  for (int i = 0; i < witness->atoms.count; i++)
    term = term_replace(term, witness->atoms.items[i], witness->values.items[i]);
  return term_normalized(term);
}

static const char *iteration_text(const Draft *draft, Wide iteration, const Witness *witness) {
  const Carried *counter = draft_counter(draft);
  if (!counter || !type_is_integer(counter->var->type))
    return format("iteration %ld", (long)iteration + 1);
  Term *value =
      term_add(counter->first, term_times(counter->step, iteration + stmt_writes(draft->loop->test, counter->var)));
  return format("iteration %s = %s", draft_name(draft, counter->var), draft_text(draft, with_values(value, witness)));
}

static const char *subscript_text(const Draft *draft, const Type *element, Polynomial *offset) {
  Polynomial rest, whole = polynomial_divide(*offset, polynomial_single(element->size, (Terms){0}), &rest);
  Wide bytes = rest.count == 1 && !polynomial_degree(rest) ? rest.items[0].coefficient : 0;
  Wide elements = bytes / element->size - (bytes % element->size < 0);
  *offset = polynomial_add(rest, -elements * element->size, polynomial_single(1, (Terms){0}));
  whole = polynomial_add(whole, elements, polynomial_single(1, (Terms){0}));
  return format("[%s]", draft_text(draft, polynomial_term(draft->scene.terms, whole)));
}

// The element at `offset` bytes from the base, as C names it.
static const char *element_text(const Draft *draft, const Access *access, Term *offset) {
  const Type *type = access->reach.base->type->element;
  const Var *object = reach_provenance(&draft->scene, access->reach)->object;
  if (!type->size || draft->row_tables.count || lvalue_root(access->expr)->operands.count > 2 + (object != NULL))
    return loc_text(access->loc);
  Polynomial rest = polynomial_of(offset, NULL);
  const char *first = subscript_text(draft, type, &rest);
  const char *text = format("%s%s", base_name(draft, access), object && object->type->kind != TYPE_ARRAY ? "" : first);
  while (type != access->expr->type && !type_is_scalar(type)) {
    const Field *inside = NULL;
    Wide at = rest.count ? LAST(rest).coefficient : 0;
    FOR_EACH(field, type->fields) // adjacent bit-fields share their bytes
      if (field->offset <= at && at < field->offset + field->size &&
          (!inside || (access->expr->kind == EXPR_FIELD && access->expr->field == field)))
        inside = field;
    if (type->kind != TYPE_ARRAY && (!inside || polynomial_degree(rest)))
      return loc_text(access->loc);
    type = inside ? inside->type : type->element;
    rest = polynomial_add(rest, inside ? -inside->offset : 0, polynomial_single(1, (Terms){0}));
    text = inside ? format("%s%s%s", text, inside->name ? "." : "", inside->name ? inside->name : "")
                  : format("%s%s", text, subscript_text(draft, type, &rest));
  }
  return text;
}

static const char *circumstances(const Draft *draft, const Witness *witness) {
  Strings values = {0};
  for (int i = 0; i < witness->atoms.count; i++)
    if (witness->atoms.items[i]->depth == 0 && witness->atoms.items[i]->kind != TERM_WRAP)
      PUSH(values, format("%s = %s", draft_text(draft, witness->atoms.items[i]), term_text(witness->values.items[i])));
  return values.count ? format(", when %s", string_join(values, ", ")) : "";
}

static const char *or_unmark(const Draft *draft, const char *advice) {
  return draft->source->marking == LOOP_MARKED ? format("remove the pragma, or %s", advice) : advice;
}

static const char *verb(const Access *access) { return access->is_write ? "writes" : "reads"; }

static bool can_blame(const Draft *draft) { return !draft->found && !draft_is_fused(draft); }

static bool refuse_collision(Draft *draft, const Dependence *dependence, const Witness *witness) {
  int later = witness->iterations[1] > witness->iterations[0];
  const Access *accesses[] = {dependence->first, dependence->second};
  const Access *sink = accesses[later], *source = accesses[!later], *write = source->is_write ? source : sink;
  const char *name = base_name(draft, sink);
  Remark error = {.kind = REMARK_ERROR,
                  .loc = write->loc,
                  .subject = name,
                  .text = format("iterations of this loop depend on each other through '%s'", name),
                  .advice =
                      source->is_write && sink->is_write
                          ? or_unmark(draft, "give each iteration its own elements")
                          : or_unmark(draft, format("read from a copy of '%s' if its old values are meant", name))};
  const char *element = sink->expr && !sink->is_argument
                            ? element_text(draft, sink, with_values(witness->offset, witness))
                            : format("bytes of '%s'", name);
  remark_add_note(&error, (write == source ? sink : source)->loc,
                  format("%s %s %s, which %s %s%s", iteration_text(draft, witness->iterations[later], witness),
                         verb(sink), element, iteration_text(draft, witness->iterations[!later], witness), verb(source),
                         circumstances(draft, witness)));
  return draft_refuse(draft, error);
}

bool refuse_dependence(Draft *draft, const Dependence *dependence) {
  const Witness *witness =
      dependence->kind == DEPENDENCE_CERTAIN && can_blame(draft) ? dependence_witness(draft->facts, dependence) : NULL;
  if (witness)
    return refuse_collision(draft, dependence, witness);
  const Access *write = dependence->first->is_write ? dependence->first : dependence->second;
  const Access *other = write == dependence->first ? dependence->second : dependence->first;
  const char *name = base_name(draft, write);
  Remark why = {
      .loc = write->loc,
      .subject = name,
      .text = format("iterations of this loop may depend on each other through '%s'", name),
      .advice = format("add 'independent' to the pragma if they never do, or 'private(%s[0:length])' if it is scratch",
                       name)};
  if (dependence->rows_overlap)
    why.text = format("the rows of '%s' that different iterations touch overlap", name);
  remark_add_note(&why, other->loc,
                  format("one iteration may %s here what another writes", other->is_write ? "write" : "read"));
  return draft_refuse(draft, why);
}

bool refuse_scratch(Draft *draft, const Access *write) {
  const char *name = base_name(draft, write);
  return draft_refuse(draft,
                      (Remark){.loc = write->loc,
                               .subject = name,
                               .text = format("all iterations write '%s', and prange cannot tell that each reads only "
                                              "what it wrote, or what is left at the end",
                                              name),
                               .advice = format("if it is scratch, add 'private(%s[0:length])' to the pragma", name)});
}

bool refuse_carried(Draft *draft, const Role *role) {
  const Facts *facts = draft->facts;
  const char *name = draft_name(draft, role->carried->var);
  const Assignment *write = NULL;
  const ExposedRead *read = NULL;
  FOR_EACH_REF(assignment, facts->assignments)
    if (assignment->var == role->carried->var && (!write || !always_runs(draft, write->context)))
      write = assignment;
  FOR_EACH_REF(exposed, facts->exposed_reads)
    if (exposed->value == role->carried->incoming && (!read || !always_runs(draft, read->context)))
      read = exposed;
  bool is_certain = can_blame(draft) && write && read && always_runs(draft, write->context) &&
                    always_runs(draft, read->context) && facts->loop->trips->range.greatest > 1;
  Remark why = {
      .kind = is_certain ? REMARK_ERROR : REMARK_WARNING,
      .loc = write ? write->stmt->loc : draft->source->loc,
      .subject = name,
      .text = format("iterations of this loop %sdepend on each other through '%s'", is_certain ? "" : "may ", name),
      .advice = or_unmark(draft, format("set '%s' before each iteration reads it; if its update is associative, "
                                        "the clause 'reduce' can say so",
                                        name))};
  Witness none = {0};
  Loc at = read && read->expr->loc.file ? read->expr->loc : why.loc;
  if (is_certain)
    remark_add_note(
        &why, at,
        format("%s reads %s, which %s writes", iteration_text(draft, 1, &none), name, iteration_text(draft, 0, &none)));
  else
    remark_add_note(&why, at, format("an iteration may read the '%s' that an earlier one left", name));
  return draft_refuse(draft, why);
}

bool refuse_late_value(Draft *draft, const Var *var) {
  const char *name = draft_name(draft, var);
  if (draft_is_fused(draft))
    return draft_refuse(draft, (Remark){.text = format("it needs the final value of '%s'", name)});
  return draft_refuse(draft,
                      (Remark){.text = format("'%s' cannot be read before the loop, which may never touch it", name),
                               .advice = "keep it in a local variable during the loop"});
}

bool refuse_strict(Draft *draft, const char *name) {
  return draft_refuse(
      draft, (Remark){.text = format("--fp=strict keeps the floating-point accumulation into '%s' in order", name),
                      .advice = "--fp=reproducible allows it, and gives the same bits at every thread count"});
}

bool refuse_unbounded(Draft *draft, const Access *access, const char *cause) {
  const char *name = base_name(draft, access);
  if (!access->size)
    return draft_refuse(
        draft, (Remark){.loc = access->loc,
                        .subject = name,
                        .text = format("a call may touch any part of '%s', and so what another iteration writes", name),
                        .advice = "add 'independent' to the pragma if it does not; if the arrays differ, 'restrict' or "
                                  "'extent' can say so"});
  return draft_refuse(
      draft,
      (Remark){.loc = access->loc,
               .subject = name,
               .text = format("what the loop touches of '%s' cannot be checked beforehand, because it depends on %s",
                              name, cause),
               .advice = format("add 'independent' to the pragma if no iteration touches what another writes, or "
                                "'private(%s[0:length])' if it is scratch",
                                name)});
}
