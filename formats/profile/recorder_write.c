#include "formats/profile/recorder_write.h"

#include <stdio.h>

#include "base/numbers.h"
#include "runtime/layout.h"

enum { ELF_X86_64 = 62, ELF_AARCH64 = 183, SLICE_MILLISECONDS = RECORDER_SLICE_UNIT / 1000000 };

static void put_module(const Mapping *mapping, Output *out)
{
    size_t path_size = strlen(mapping->path) + 1,
           size = sizeof(ModuleRecord) + mapping->build_id.size + path_size;
    ModuleRecord record = {{RECORD_MODULE, mapping->is_program ? MODULE_IS_PROGRAM : 0, 0,
                            (uint32_t)round_up(size, RECORDER_ALIGNMENT)},
                           mapping->start,
                           mapping->end,
                           mapping->anchor,
                           mapping->build_id.size};
    put_bytes(out, &record, sizeof record);
    put_bytes(out, mapping->build_id.data, mapping->build_id.size);
    put_bytes(out, mapping->path, path_size);
    put_repeated(out, '\0', record.head.link - size);
}

/* Past the greatest depth, a frame goes beside its caller. */
static void put_frames(const Recording *recording, Output *out)
{
    AUTO_FREE uint32_t *depths = allocate(recording->frames.count, sizeof *depths);
    AUTO_FREE uint32_t *links = allocate(recording->frames.count, sizeof *links);
    for (size_t i = 0; i < recording->frames.count; i++) {
        const Frame *frame = &recording->frames.items[i];
        bool has_caller = frame->caller != NO_INDEX,
             is_too_deep = has_caller && depths[frame->caller] == RECORDER_MAX_DEPTH;
        links[i] = is_too_deep ? links[frame->caller] : frame->caller + 1;
        depths[i] = has_caller ? depths[frame->caller] + !is_too_deep : 1;
        put_bytes(
            out,
            &(FrameRecord){{RECORD_FRAME, 0, (uint16_t)frame->mapping, links[i]}, frame->address},
            sizeof(FrameRecord));
    }
}

static void put_records(const Recording *recording, RecorderHeader *header, Output *out)
{
    FOR_EACH (mapping, &recording->mappings)
        put_module(mapping, out);
    put_frames(recording, out);
    for (size_t i = 0; i < SMALLER(recording->threads.count, (size_t)RECORDER_MAX_THREADS); i++) {
        const RecordedThread *thread = &recording->threads.items[i];
        ThreadRecord record = {
            {RECORD_THREAD, 0, 0, i + 1 < RECORDER_MAX_THREADS ? (uint32_t)thread->id : 0}, ""};
        snprintf(record.name, sizeof record.name, "%s", thread->name ? thread->name : "");
        put_bytes(out, &record, sizeof record);
    }
    FOR_EACH (trace, &recording->traces) {
        SampleRecord record = {{RECORD_SAMPLE, SPENT_ON_CPU,
                                (uint16_t)SMALLER(trace->thread, RECORDER_MAX_THREADS),
                                trace->leaf + 1},
                               trace->ticks,
                               trace->count,
                               trace->time / SLICE_MILLISECONDS};
        put_bytes(out, &record, sizeof record);
        header->sampled_time += trace->ticks;
    }
}

void recorder_write(const Recording *recording, Shortfall shortfall, Output *out)
{
    RecorderHeader header = {
        .version = RECORDER_VERSION,
        .header_size = sizeof header,
        .flags = RECORDER_FROM_OUTSIDE | (shortfall.was_outlived ? RECORDER_OUTLIVED : 0),
        .machine = recording->target.machine == MACHINE_X86 ? ELF_X86_64 : ELF_AARCH64,
        .process_id = recording->process_id,
        .rank = recording->has_rank ? recording->rank : RECORDER_NO_RANK,
        .frequency = (uint32_t)recording->rate,
        .tick_frequency = (uint32_t)recording->rate,
        .last_clock = (uint64_t)(recording->cpu.used * 1e9),
        .partial_time = shortfall.partial_time,
        .identity = recording->identity,
        .start_date = recording->start_date,
        .elapsed = recording->elapsed,
        .lost_samples = (uint32_t)SMALLER(shortfall.lost_samples, UINT32_MAX),
        .longest_slice = (recording->time_step + SLICE_MILLISECONDS - 1) / SLICE_MILLISECONDS};
    memcpy(header.magic, RECORDER_MAGIC, sizeof header.magic);
    snprintf(header.host, sizeof header.host, "%s", recording->host);
    snprintf(header.command, sizeof header.command, "%s", recording->command);
    CLEANUP(output_free) Output records = {0};
    put_records(recording, &header, &records);
    header.size = sizeof header + records.length;
    put_bytes(out, &header, sizeof header);
    output_drain(out, &records);
}
