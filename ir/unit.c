#include "ir/unit.h"

bool pass_is_enabled(const Unit *unit, const char *name) { return !strings_contain(unit->settings.disabled, name); }

Remark *remark_add(Remarks *remarks, Remark remark) {
  Remark *added = arena_copy(&remark, sizeof remark);
  PUSH(*remarks, added);
  return added;
}

void remark_add_note(Remark *remark, Loc loc, const char *text) { PUSH(remark->notes, (Note){loc, text}); }

void loop_refuse(SourceLoop *loop, const Remark *why) {
  Remark *recorded = remark_add(&loop->remarks, *why);
  bool is_pragma_error = why->kind == REMARK_ERROR && !why->subject;
  if (loop->marking != LOOP_MARKED && !is_pragma_error)
    recorded->kind = REMARK_SERIAL;
  else if (why->kind != REMARK_ERROR)
    recorded->kind = REMARK_WARNING;
  if (loop->status == LOOP_ERROR)
    return;
  loop->status = recorded->kind == REMARK_ERROR ? LOOP_ERROR : LOOP_SERIAL;
  loop->reason = why->text;
}

bool loop_has_remark(const SourceLoop *loop, const Remark *wanted) {
  FOR_EACH(remark, loop->remarks)
    if (remark->kind == wanted->kind && string_equal(remark->text ? remark->text : "", wanted->text))
      return true;
  return false;
}
