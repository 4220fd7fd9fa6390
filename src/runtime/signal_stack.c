#include "runtime/signal_stack.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

/* The program's handlers may come to run on ours. Only the pages that they use take memory. */
enum { OWN_SIZE = 256 << 10, ENOUGH_FOR_BOTH = 32 << 10 };

static THREAD_LOCAL stack_t own, programs;

static long set_real_stack(const stack_t *stack, stack_t *old)
{
    return SYSTEM_CALL(sigaltstack, stack, old);
}

static bool is_large(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= ENOUGH_FOR_BOTH;
}

void signal_stack_install(SignalStack *stack)
{
    if (!stack->memory && (stack->memory = map_memory(OWN_SIZE)))
        SYSTEM_CALL(mprotect, stack->memory, page_size, PROT_NONE);
    if (!stack->memory || own.ss_sp || set_real_stack(NULL, &programs) < 0)
        return;
    own = (stack_t){.ss_sp = stack->memory + page_size, .ss_size = OWN_SIZE - page_size};
    if (!is_large(&programs))
        set_real_stack(&own, NULL);
}

void signal_stack_remove(SignalStack *stack)
{
    stack_t real = {0};
    set_real_stack(NULL, &real);
    /* A thread that ends inside a handler cannot leave its stack, so no other may have it. */
    if (own.ss_sp && real.ss_sp == own.ss_sp && set_real_stack(&programs, NULL) < 0)
        stack->memory = NULL;
    own.ss_sp = NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    SECTION;
    stack_t before = {0};
    long result = set_real_stack(stack, &before); /* The kernel judges the request. */
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    if (own.ss_sp && before.ss_sp == own.ss_sp)
        before =
            (stack_t){programs.ss_sp, programs.ss_flags & SS_DISABLE ? SS_DISABLE : before.ss_flags,
                      programs.ss_size};
    if (stack && own.ss_sp && set_real_stack(NULL, &programs) == 0 && !is_large(&programs))
        set_real_stack(&own, NULL);
    if (old)
        *old = before;
    return 0;
}
