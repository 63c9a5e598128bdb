// transforms/gpu/pointers.h: where the pointers of a kernel come from, and so which addresses they can hold.
// Pointers that flow into each other form a group, whatever the order of the statements. Most groups hold the device's
// addresses, and cost nothing. A group whose values can be seen (stored, converted, compared across arrays) or come
// from memory keeps the host's addresses instead, and every access through it is translated.
#pragma once
#include "ir/gpu.h"

typedef struct PointerGroup {
  struct PointerGroup *parent;
  Vars bases;        // of the sweep's footprints
  int other_hosts;   // host pointers with no footprint here
  int private_roots; // variables, tables and scratch buffers
  bool is_compared, is_seen;
} PointerGroup;

typedef struct Pointers Pointers;

// `code` is a kernel's, and all its callees must be the kernel's own copies if they use pointers.
Pointers *pointers_analyse(const Sweep *sweep, Stmt *code, Vars results);
const PointerGroup *pointers_group(Pointers *pointers, const Expr *pointer);

bool group_keeps_host_addresses(const PointerGroup *group);
bool group_is_private(const PointerGroup *group); // surely
bool group_is_shared(const PointerGroup *group);  // surely
bool group_is_read_only(const Sweep *sweep, const PointerGroup *group);

// Sets the kernel's `rebased` and `translates`, and translates the accesses that need it.
void pointers_apply(Pointers *pointers, Kernel *kernel);
