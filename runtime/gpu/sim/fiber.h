// runtime/gpu/sim/fiber.h: stacks that take turns on one thread.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

typedef struct Fiber {
  const void *stack; // its lowest address
  size_t stack_size;
#ifdef __x86_64__
  void *stack_pointer;
#else
  ucontext_t context;
#endif
} Fiber;

// The fiber will call `main`, which must not return. A zeroed Fiber stands for the thread's own stack.
void prange_fiber_create(Fiber *fiber, void (*main)(void));
void prange_fiber_arrive(void); // `main` calls this first
void prange_fiber_switch(Fiber *from, Fiber *to);
bool prange_fiber_is_in_moved_frame(
    long address); // AddressSanitizer keeps some of the running fiber's frames elsewhere
