// transforms/gpu/pads.c: pads whose sizes only run time knows are joined into one array of records in shared memory.
// Their distances are then constant, so the CUDA compiler sees that they are apart, and keeps elements in registers.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"
#include "transforms/gpu/support.h"

enum { LARGEST_JOINED = 3000 }; // bytes of a thread: any GPU's shared memory holds a warp's

Pad *pad_new(Kernel *kernel, const char *name, const Expr *bytes) {
  Pad *pad = MAKE(Pad, .name = name, .memory = var_new("memory", type_bytes()), .pitch = var_new("pitch", type_int()),
                  .bytes = bytes, .align = 1);
  PUSH(kernel->pads, pad);
  return pad;
}

static void set_pitch(Nest *nest, const Pad *pad, int neighbours) {
  const Expr *pitch = expr_int(type_int(), WARP_SIZE * neighbours);
  stmt_substitute(nest->body, pad->pitch, pitch);
  FOR_EACH(callee, called_functions(nest->body))
    if (stmt_mentions(callee->body, pad->pitch))
      stmt_substitute(callee->body, pad->pitch, pitch);
}

static Pads pads_to_join(const Kernel *kernel) {
  Pads pads = {0};
  FOR_EACH(pad, kernel->pads) {
    if (pad->needs_shared)
      return (Pads){0};
    if (pad->lane_bytes && pad->bytes->kind != EXPR_INT &&
        (!pads.count || pad->lane_bytes == pads.items[0]->lane_bytes))
      PUSH(pads, pad);
  }
  return pads;
}

void join_pads(Nest *nest) {
  Kernel *kernel = nest->kernel;
  Pads members = pads_to_join(kernel), others = {0};
  if (members.count < 2)
    return;
  FOR_EACH(pad, kernel->pads)
    if (!CONTAINS(members, pad))
      PUSH(others, pad);
  kernel->pads = others;

  int64_t size = members.items[0]->lane_bytes;
  Pad *joined = pad_new(kernel, NULL, NULL);
  const Expr *longest = expr_long(size), *total = expr_long(0);
  Strings names = {0};
  for (int i = 0; i < members.count; i++) {
    const Pad *pad = members.items[i];
    kernel_assume(kernel, expr_binary(OP_LESS_EQUAL, expr_cast(type_size(), pad->bytes),
                                      expr_int(type_size(), LARGEST_JOINED / members.count)));
    longest = library_call("prange_max", type_long(), EXPRS(longest, pad->bytes));
    total = expr_binary(OP_ADD, total, pad->bytes);
    set_pitch(nest, pad, members.count);
    stmt_substitute(nest->body, pad->memory, expr_offset(expr_var(joined->memory), expr_long(i * WARP_SIZE * size)));
    PUSH(names, pad->name);
  }
  const Expr *whole_elements = expr_binary(OP_AND, expr_binary(OP_ADD, longest, expr_long(size - 1)), expr_long(-size));
  joined->name = string_join(names, "', '");
  joined->bytes = expr_binary(OP_MULTIPLY, whole_elements, expr_long(members.count));
  joined->align = joined->lane_bytes = size;
  joined->needs_shared = true;
  kernel_assume(kernel, expr_binary(OP_LESS_EQUAL, joined->bytes, expr_binary(OP_MULTIPLY, total, expr_long(2))));
}

void settle_pads(Nest *nest) {
  FOR_EACH(pad, nest->kernel->pads)
    set_pitch(nest, pad, 1);
}
