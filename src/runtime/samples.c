#include "runtime/samples.h"

#include <string.h>
#include <sys/prctl.h>

#include "runtime/proc_files.h"
#include "runtime/store.h"

enum { MOST_SLICES = 1024, RECORDS_PER_THINNING = 1 << 17, MOST_THINNING = 30 };
enum { MOST_BRIEF_THREADS = 4096 };

static uint32_t thread_count, sample_count;
static ThreadEntry further_threads;

static uint32_t slice_length(uint64_t when)
{
    uint32_t length = 1;
    while (when / RECORDER_SLICE_UNIT / length >= MOST_SLICES)
        length *= 2;
    return length;
}

void samples_note_time(uint64_t when)
{
    if (slice_length(when) > LOAD(store_header()->longest_slice))
        STORE(store_header()->longest_slice, slice_length(when));
}

void samples_refresh_name(const ThreadEntry *thread)
{
    ThreadRecord *record = LOAD(thread->record);
    char name[sizeof record->name + 1] = "";
    if (!record)
        return;
    if (thread->id == SYSTEM_CALL(gettid)) {
        SYSTEM_CALL(prctl, PR_GET_NAME, name);
    } else {
        size_t length = read_thread_file(thread->id, "comm", name, sizeof name);
        if (!length)
            return;
        name[length - 1] = '\0';
    }
    if (memcmp(record->name, name, sizeof record->name) != 0)
        memcpy(record->name, name, sizeof record->name);
}

static bool add_thread_record(ThreadEntry *thread)
{
    ThreadRecord *record = store_reserve(sizeof *record, RECORDER_ALIGNMENT);
    if (!record)
        return false;
    record->head = (RecordHead){RECORD_THREAD, 0, 0, thread->id};
    STORE(thread->record, thread->id ? record : NULL);
    samples_refresh_name(thread);
    store_commit();
    thread->number = (uint16_t)++thread_count;
    return true;
}

/* One number is kept for all the threads that find no other. */
static bool number_thread(ThreadEntry *thread)
{
    if (thread->number)
        return true;
    if (thread_count < RECORDER_MAX_THREADS - 1)
        return add_thread_record(thread);
    if (!further_threads.number && !add_thread_record(&further_threads))
        return false;
    thread->number = further_threads.number;
    return true;
}

static SampleRecord *append(ThreadEntry *thread, Portion portion, uint8_t flags, uint32_t slice)
{
    LOCKED;
    SampleRecord *record = portion.frame && number_thread(thread)
                               ? store_reserve(sizeof *record, RECORDER_ALIGNMENT)
                               : NULL;
    if (!record)
        return NULL;
    *record = (SampleRecord){
        {RECORD_SAMPLE, flags, thread->number, portion.frame}, portion.time, portion.count, slice};
    samples_note_time(portion.when);
    store_commit();
    if (++sample_count % RECORDS_PER_THINNING == 0 && store_header()->thinning < MOST_THINNING)
        ADD(store_header()->thinning, 1);
    return record;
}

static SampleRecord *add_to_recent(ThreadEntry *thread, SampleRecord **recent, Portion portion)
{
    uint32_t length = slice_length(portion.when);
    uint32_t slice = (uint32_t)(portion.when / RECORDER_SLICE_UNIT / length * length);
    SampleRecord *record = LOAD(*recent);
    if (record && record->head.link == portion.frame && record->head.flags == portion.spent &&
        record->slice == slice) {
        ADD(record->time, portion.time);
        ADD(record->count, portion.count);
    } else {
        record = append(thread, portion, (uint8_t)portion.spent, slice);
        STORE(*recent, record);
    }
    if (record && portion.spent == SPENT_ON_CPU)
        ADD(store_header()->sampled_time, portion.time);
    return record;
}

SampleRecord *samples_add(ThreadEntry *thread, SampleCache *cache, Portion portion)
{
    size_t slot = (portion.frame + 43 * portion.spent) % COUNT_OF(cache->recent);
    return add_to_recent(thread, &cache->recent[slot], portion);
}

SampleRecord *samples_add_last(ThreadEntry *thread, SharedSamples *shared, Portion portion)
{
    if (thread->number || LOAD(thread_count) < MOST_BRIEF_THREADS)
        return add_to_recent(thread, &(SampleRecord *){NULL}, portion);
    return add_to_recent(&further_threads, &shared->recent[portion.spent], portion);
}

SampleRecord *samples_add_span(ThreadEntry *thread, Portion portion)
{
    return append(thread, portion, (uint8_t)(portion.spent | SAMPLE_IS_SPAN),
                  (uint32_t)(portion.when / RECORDER_SLICE_UNIT));
}

void samples_reset(void)
{
    thread_count = sample_count = 0;
    further_threads = (ThreadEntry){0};
}
