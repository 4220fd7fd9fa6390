/* The compiler's hooks. Each thread counts in a table of its own, so none waits and none loses a
 * call. A table only ever gains arcs, each by one atomic step, so a signal handler may count in the
 * middle of a count, and the exiting thread may read while others run. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/gmon/gmon.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PUSH(head, item)           \
    do                             \
        (item)->next = LOAD(head); \
    while (!__sync_bool_compare_and_swap(&(head), (item)->next, (item)))

/* Only the pages in use take memory. */
enum { BUCKETS = 1 << 18, ARCS_PER_BLOCK = 4000 };

typedef struct Block {
    struct Block *next;
    size_t taken;
    GmonArc arcs[ARCS_PER_BLOCK];
} Block;

typedef struct Table {
    GmonArc *buckets[BUCKETS];
    Block *blocks;
    struct Table *next;
    int is_idle; /* Its thread has ended, and the next new one carries on in it. */
} Table;

static _Thread_local Table *own_table __attribute__((tls_model("initial-exec")));
static Table *tables;
static pthread_key_t thread_end;
static bool sees_thread_ends, lacks_memory;
static unsigned long arcs_made;
static GmonRecorder *recorder;

static void release_table(void *table)
{
    own_table = NULL;
    __atomic_store_n(&((Table *)table)->is_idle, 1, __ATOMIC_RELEASE);
}

void anyprof_gmon_start_counts(void)
{
    __atomic_store_n(&sees_thread_ends, pthread_key_create(&thread_end, release_table) == 0,
                     __ATOMIC_RELEASE);
}

void anyprof_gmon_forget_counts(void)
{
    own_table = tables = NULL;
    arcs_made = 0;
}

static Table *take_table(void)
{
    Table *table = LOAD(tables);
    while (table && !(LOAD(table->is_idle) && __sync_bool_compare_and_swap(&table->is_idle, 1, 0)))
        table = table->next;
    if (!table) {
        if (!(table = gmon_allocate(sizeof *table)))
            return NULL;
        PUSH(tables, table);
    }
    own_table = table;
    if (LOAD(sees_thread_ends))
        pthread_setspecific(thread_end, table);
    return table;
}

static GmonArc *take_arc(Table *table)
{
    for (;;) {
        Block *block = LOAD(table->blocks);
        size_t index = block ? __sync_fetch_and_add(&block->taken, 1) : ARCS_PER_BLOCK;
        if (index < ARCS_PER_BLOCK)
            return &block->arcs[index];
        if (!(block = gmon_allocate(sizeof *block)))
            return NULL;
        PUSH(table->blocks, block);
    }
}

/* Near addresses stay near, so that a small program touches few pages. */
static GmonArc **bucket_of(Table *table, uintptr_t site, uintptr_t hook)
{
    return &table->buckets[(site + 2 * hook) / 4 % BUCKETS];
}

static bool count_known(Table *table, uintptr_t site, uintptr_t hook)
{
    for (GmonArc *arc = *bucket_of(table, site, hook); arc; arc = arc->next) {
        if (__builtin_expect(arc->site == site && arc->hook == hook, 1)) {
            arc->count++;
            return true;
        }
    }
    return false;
}

__attribute__((noinline)) static void anyprof_gmon_count_new(void *function, void *site,
                                                             uintptr_t hook)
{
    GmonRecorder *other = anyprof_gmon_start();
    if (other) {
        __atomic_store_n(&recorder, other, __ATOMIC_RELAXED);
        other(function, site, (void *)hook);
        return;
    }
    Table *table = own_table ? own_table : take_table();
    if (table && count_known(table, (uintptr_t)site, hook))
        return;
    GmonArc *arc = table ? take_arc(table) : NULL;
    if (!arc) {
        __atomic_store_n(&lacks_memory, true, __ATOMIC_RELAXED);
        return;
    }
    arc->site = (uintptr_t)site;
    arc->hook = hook;
    arc->function = (uintptr_t)function;
    arc->count = 1;
    __atomic_store_n(&arc->order, __sync_add_and_fetch(&arcs_made, 1), __ATOMIC_RELEASE);
    PUSH(*bucket_of(table, arc->site, hook), arc);
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) void __cyg_profile_func_enter(void *function, void *site);
__attribute__((visibility("default"))) void __cyg_profile_func_exit(void *function, void *site);

void __cyg_profile_func_enter(void *function, void *site)
{
    uintptr_t hook = (uintptr_t)__builtin_return_address(0);
    Table *table = own_table;
    if (__builtin_expect(table && count_known(table, (uintptr_t)site, hook), 1))
        return;
    GmonRecorder *other = __atomic_load_n(&recorder, __ATOMIC_RELAXED);
    if (other)
        other(function, site, (void *)hook);
    else
        anyprof_gmon_count_new(function, site, hook);
}

void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function, (void)site;
}
/* NOLINTEND(bugprone-reserved-identifier) */

GmonArc *anyprof_gmon_copy_arcs(size_t *count)
{
    unsigned long last = LOAD(arcs_made);
    GmonArc *copies = LOAD(lacks_memory) ? NULL : calloc(last + 1, sizeof *copies);
    *count = 0;
    for (Table *table = LOAD(tables); copies && table; table = table->next) {
        for (Block *block = LOAD(table->blocks); block; block = block->next) {
            size_t taken = LOAD(block->taken);
            for (size_t i = 0; i < taken && i < ARCS_PER_BLOCK; i++) {
                unsigned long order = LOAD(block->arcs[i].order);
                if (order && order <= last)
                    copies[(*count)++] = block->arcs[i];
            }
        }
    }
    return copies;
}
