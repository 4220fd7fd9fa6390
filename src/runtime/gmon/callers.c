/* Finds each call's true caller. GCC also calls the hook for a function that it has inlined, and
 * then passes the return address of the function that holds the copy. Taken at its word, that would
 * skip a level. The caller of such a copy is where the hook itself was called. */
#include <stdlib.h>

#include "runtime/gmon/gmon.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_site_and_age(const void *left, const void *right)
{
    const GmonArc *a = left, *b = right;
    return a->site != b->site ? ORDER(a->site, b->site) : ORDER(a->order, b->order);
}

static int by_hook_and_age(const void *left, const void *right)
{
    const GmonArc *a = left, *b = right;
    return a->hook != b->hook ? ORDER(a->hook, b->hook) : ORDER(a->order, b->order);
}

static int by_site_and_function(const void *left, const void *right)
{
    const GmonArc *a = left, *b = right;
    return a->site != b->site ? ORDER(a->site, b->site) : ORDER(a->function, b->function);
}

static uintptr_t first_instruction(uintptr_t function)
{
#if defined __arm__
    return function & ~(uintptr_t)1; /* The Thumb bit. */
#elif defined __powerpc64__ && _CALL_ELF != 2
    return *(const uintptr_t *)function; /* A descriptor. */
#else
    return function;
#endif
}

/* The first hook to run after a call is the callee's own. That finds the entry of a clone, such as
 * f.constprop.0, which passes the address of f. Such arcs get the order 0. */
static void mark_first_after_each_call(const GmonProgram *program, GmonArc *arcs, size_t count)
{
    qsort(arcs, count, sizeof *arcs, by_site_and_age);
    for (size_t i = 0; i < count; i++)
        if ((!i || arcs[i].site != arcs[i - 1].site) && gmon_is_in_program(program, arcs[i].site))
            arcs[i].order = 0;
}

/* Otherwise a function's own hook is the first one after its address. */
static void move_inlined_calls(GmonArc *arcs, size_t count)
{
    qsort(arcs, count, sizeof *arcs, by_hook_and_age);
    uintptr_t previous = 0;
    bool is_own = false;
    for (GmonArc *arc = arcs; arc < arcs + count; arc++) {
        if (arc->hook != previous)
            is_own = !arc->order || (previous <= arc->function && arc->function < arc->hook);
        previous = arc->hook;
        if (!is_own)
            arc->site = arc->hook;
    }
}

size_t anyprof_gmon_settle_arcs(const GmonProgram *program, GmonArc *arcs, size_t count,
                                bool began_in_a_call)
{
    for (size_t i = 0; i < count; i++)
        arcs[i].function = first_instruction(arcs[i].function);
    if (!began_in_a_call)
        mark_first_after_each_call(program, arcs, count);
    move_inlined_calls(arcs, count);
    for (size_t i = 0; i < count; i++)
        if (!gmon_is_in_program(program, arcs[i].site - 1))
            arcs[i].site = 0;
    qsort(arcs, count, sizeof *arcs, by_site_and_function);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && by_site_and_function(&arcs[kept - 1], &arcs[i]) == 0)
            arcs[kept - 1].count += arcs[i].count;
        else if (gmon_is_in_program(program, arcs[i].function))
            arcs[kept++] = arcs[i];
    }
    return kept;
}
