#include "formats/profile/perf/rounds.h"

#include "base/numbers.h"
#include "base/sort.h"

bool perf_rounds_add(PerfRounds *rounds, const PerfRecord *record, Bytes bytes, uint64_t time,
                     Error *error)
{
    if (!time || time == UINT64_MAX)
        return rounds->deliver(rounds->context, record, error);
    size_t size = rounds->bytes[rounds->round].count + rounds->held.count * sizeof(HeldRecord);
    if (size + bytes.size > PERF_LARGEST_ROUND && !perf_rounds_end(rounds, error))
        return false;
    __typeof__(&rounds->bytes[0]) store = &rounds->bytes[rounds->round];
    ARRAY_PUSH(&rounds->held,
               (HeldRecord){time, record->body.origin, (uint32_t)store->count, rounds->round});
    ARRAY_RESERVE(store, bytes.size);
    memcpy(store->items + store->count, bytes.data, bytes.size);
    store->count += bytes.size;
    rounds->newest = LARGER(rounds->newest, time);
    return true;
}

bool perf_rounds_end(PerfRounds *rounds, Error *error)
{
    ARRAY_SORT_BY(&rounds->held, time);
    size_t kept = 0;
    FOR_EACH (held, &rounds->held) {
        if (held->time > rounds->newest_before) {
            rounds->held.items[kept++] = *held;
            continue;
        }
        Bytes rest = {rounds->bytes[held->round].items + held->at,
                      rounds->bytes[held->round].count - held->at};
        PerfRecord record = perf_record_at(rest, rounds->big_endian, held->origin);
        if (!rounds->deliver(rounds->context, &record, error))
            return false;
    }
    rounds->held.count = kept;
    rounds->newest_before = rounds->newest;
    rounds->round = !rounds->round;
    rounds->bytes[rounds->round].count = 0;
    return true;
}

void perf_rounds_free(PerfRounds *rounds)
{
    ARRAY_FREE(&rounds->held);
    ARRAY_FREE(&rounds->bytes[0]);
    ARRAY_FREE(&rounds->bytes[1]);
}
