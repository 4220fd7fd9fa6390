#include "runtime/calls.h"

#include "runtime/eh_frame.h"
#include "runtime/machine.h"
#include "runtime/modules.h"
#include "runtime/store.h"
#include "runtime/threads.h"

/* Threads take whole cache lines of counters, so that they do not contend. */
enum { CACHE_LINE = 64, ARCS_PER_BLOCK = 8 };

_Static_assert(offsetof(ArcRecord, count) == ARC_COUNT, "the offset for the assembler is wrong");

int64_t calls_epoch;
THREAD_LOCAL Table *calls_table;

/* An arc takes up to 300 bytes, with the tables that were outgrown. */
enum { ARCS_OF_ANY_THREAD = 200, MOST_OWN_ARCS = 80000 };

static Calls shared;
static Lock shared_lock;
static uint64_t own_arc_count; /* Beyond what any thread may have. */

void calls_advance_epoch(void)
{
    ADD(calls_epoch, 1);
}

void calls_set_paused(bool paused)
{
    if (paused)
        __atomic_fetch_or(&calls_epoch, INT64_MIN, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(&calls_epoch, INT64_MAX, __ATOMIC_SEQ_CST);
}

bool calls_are_paused(void)
{
    return LOAD(calls_epoch) < 0;
}

void calls_reset(void)
{
    calls_table = NULL;
    shared = (Calls){0};
    own_arc_count = 0;
    shared_lock = (Lock){0};
}

/* A count of 0 makes a record that is not yet in use harmless. */
static ArcRecord *take_record(Calls *calls)
{
    if (calls->next == calls->end) {
        LOCKED;
        ArcRecord *block = store_reserve(ARCS_PER_BLOCK * sizeof *block, CACHE_LINE);
        if (!block)
            return NULL;
        for (size_t i = 0; i < ARCS_PER_BLOCK; i++)
            block[i].head.kind = RECORD_ARC;
        store_commit();
        calls->next = block;
        calls->end = block + ARCS_PER_BLOCK;
    }
    return calls->next++;
}

/* The two words that find a slot, and the function that a hook of the gmon library names. */
typedef struct {
    uintptr_t from, to, function;
} Call;

/* GCC calls that hook in inlined functions too, with the call site of the function around them,
 * whose own hook comes first. */
static bool is_in_inlined_copy(Call call, const Module *module)
{
    enum { LONGEST_PROLOGUE = 128 };
    FrameEntry around;
    if (!eh_frame_find(module, call.to, &around))
        return false;
    if (call.to - around.start >
        (uintptr_t)LONGEST_PROLOGUE * (around.start == call.function ? 4 : 1))
        return true;
    uintptr_t hook = call_ending_at(call.to, (const uint8_t *)call.to - 8);
    for (uintptr_t at = around.start + 8; at + 4 < call.to; at++)
        if (call_ending_at(at, (const uint8_t *)at - 8) == hook)
            return true;
    return false;
}

static ArcRecord describe(Call call, const Module **caller, const Module **callee)
{
    *callee = module_at(call.to);
    if (call.function && *callee && is_in_inlined_copy(call, *callee)) {
        call = (Call){call.to, call.function, 0};
        *callee = module_at(call.to);
    }
    *caller = module_at(call.from - 1);
    return (ArcRecord){
        {RECORD_ARC, 0, module_number(*callee), module_number(*caller)}, call.from, call.to, 0};
}

static Slot *find_slot(const Calls *calls, Call call, RecordHead head)
{
    for (Slot *slot = NULL; (slot = table_find(calls->table, call.from, call.to, slot));) {
        const ArcRecord *arc = slot->record;
        if (arc->head.module == head.module && arc->head.link == head.link)
            return slot;
    }
    return NULL;
}

static Slot *add_slot(Calls *calls, Call call, const ArcRecord *arc)
{
    ArcRecord *record = take_record(calls);
    if (!record)
        return NULL;
    *record = *arc;
    return table_add(&calls->table, (Slot){call.from, call.to, 0, record});
}

static Slot *find_or_add(Calls *own, Call call, const ArcRecord *arc)
{
    Slot *slot = own ? find_slot(own, call, arc->head) : NULL;
    if (slot)
        return slot;
    if (own && ((!own->table || own->table->count < ARCS_OF_ANY_THREAD) ||
                ADD(own_arc_count, 1) < MOST_OWN_ARCS))
        return add_slot(own, call, arc);
    HOLDING(shared_lock);
    slot = find_slot(&shared, call, arc->head);
    return slot ? slot : add_slot(&shared, call, arc);
}

static bool is_permanent(const Module *module)
{
    return module && module->flags;
}

static void count_call(void *argument)
{
    const Call *call = argument;
    Thread *thread = thread_current();
    /* In this order, a dlclose that starts later is sure to advance past the epoch read here. */
    uint64_t epoch = (uint64_t)__atomic_load_n(&calls_epoch, __ATOMIC_SEQ_CST) & INT64_MAX;
    bool is_settled = !modules_are_unloading();
    const Module *caller, *callee;
    ArcRecord arc = describe(*call, &caller, &callee);
    Slot *slot = find_or_add(thread ? &thread->calls : NULL, *call, &arc);
    calls_table = thread ? thread->calls.table : NULL;
    if (!slot)
        return;
    ADD(((ArcRecord *)slot->record)->count, 1);
    if (is_settled || (is_permanent(caller) && is_permanent(callee)))
        STORE(slot->tag, epoch);
}

static ArcRecord *valid_record(Table *table, Call call)
{
    for (Slot *slot = NULL; (slot = table_find(table, call.from, call.to, slot));)
        if (LOAD(slot->tag) == (uint64_t)LOAD(calls_epoch))
            return slot->record;
    return NULL;
}

static void count_without_own_slot(Call call)
{
    ArcRecord *arc = valid_record(LOAD(shared.table), call);
    if (arc)
        __atomic_fetch_add(&arc->count, 1, __ATOMIC_RELAXED);
    if (arc || inside_recorder)
        return;
    SECTION;
    if (store_is_usable())
        thread_work(count_call, &call);
    else if (store_has_failed()) /* Otherwise every further call would come this way. */
        calls_set_paused(true);
}

void count_call_slowly(uintptr_t from, uintptr_t to)
{
    count_without_own_slot((Call){from, to, 0});
}

/* The gmon library looks for this by name. */
EXPORT void anyprof_count_call(void *function, void *site, void *hook);
void anyprof_count_call(void *function, void *site, void *hook)
{
    Call call = {(uintptr_t)site, (uintptr_t)hook, (uintptr_t)function};
    if (LOAD(calls_epoch) <= 0)
        return;
    ArcRecord *arc = valid_record(calls_table, call);
    if (arc)
        count_one(&arc->count);
    else
        count_without_own_slot(call);
}
