// runtime/gpu/sim/fiber.c: the context switch. swapcontext makes a system call each time, so x86-64 has its own.
#include "runtime/gpu/sim/fiber.h"
#include "runtime/cpu/support.h"
#include <sys/mman.h>

enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 64 << 10 }; // a GPU thread may have 512 KiB

// AddressSanitizer must be told of each change of stack, if the program has it.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak, visibility("default"))) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak, visibility("default"))) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
__attribute__((weak, visibility("default"))) void *__asan_get_current_fake_stack(void);
__attribute__((weak, visibility("default"))) void *__asan_addr_is_in_fake_stack(void *, void *, void **, void **);
// NOLINTEND(bugprone-reserved-identifier)

#ifdef __x86_64__
enum { SAVED_REGISTERS = 6 };

void prange_swap_stacks(void **save, void *restore);
__asm__(".pushsection .text\n"
        ".type prange_swap_stacks, @function\n"
        "prange_swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

// The stack looks as if `main` were about to be entered from a caller at address 0, where debuggers stop.
static void prepare(Fiber *fiber, char *stack, void (*main)(void)) {
  void **top = (void **)(stack + STACK_BYTES) - 2;
  *top = (void *)main;
  fiber->stack_pointer = (void *)(top - SAVED_REGISTERS);
}

static void swap(Fiber *from, Fiber *to) { prange_swap_stacks(&from->stack_pointer, to->stack_pointer); }
#else
static void prepare(Fiber *fiber, char *stack, void (*main)(void)) {
  getcontext(&fiber->context);
  fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  makecontext(&fiber->context, main, 0);
}

static void swap(Fiber *from, Fiber *to) { swapcontext(&from->context, &to->context); }
#endif

void prange_fiber_create(Fiber *fiber, void (*main)(void)) {
  char *memory =
      mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0)
    prange_fail(NULL, "the simulator has no memory for a thread's stack");
  *fiber = (Fiber){.stack = memory + GUARD_BYTES, .stack_size = STACK_BYTES};
  prepare(fiber, memory + GUARD_BYTES, main);
}

bool prange_fiber_is_in_moved_frame(long address) {
  return __asan_addr_is_in_fake_stack &&
         __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)address, NULL, NULL);
}

static Fiber *leaving;

static void finish_switch(void *saved) {
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(saved, &leaving->stack, &leaving->stack_size);
}

void prange_fiber_arrive(void) { finish_switch(NULL); }

void prange_fiber_switch(Fiber *from, Fiber *to) {
  void *saved = NULL;
  leaving = from;
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(&saved, to->stack, to->stack_size);
  swap(from, to);
  finish_switch(saved);
}
