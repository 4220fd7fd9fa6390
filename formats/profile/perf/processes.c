#include "formats/profile/perf/processes.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/perf/naming.h"
#include "formats/profile/reader.h"

enum { DEEPEST_UNWINDING = 1024, MOST_WORK = 1 << 30 };

/* In the place of a mapping's index. */
#define NOWHERE NO_INDEX

static PerfProcess *start_process(PerfProcesses *all, uint32_t id)
{
    PerfProcess *process = allocate(1, sizeof *process);
    *process = (PerfProcess){.id = id, .index = (uint32_t)all->list.count, .program = NO_INDEX};
    *pair_map_slot(&all->by_id, id, 0) = (uint32_t)all->list.count;
    ARRAY_PUSH(&all->list, process);
    return process;
}

static PerfProcess *process_with(PerfProcesses *all, uint32_t id)
{
    uint32_t index = pair_map_get(&all->by_id, id, 0);
    return index == NO_INDEX ? start_process(all, id) : all->list.items[index];
}

static const char *thread_name(const PerfProcesses *all, uint32_t thread)
{
    uint32_t name = pair_map_get(&all->thread_names, thread, 0);
    return name == NO_INDEX ? NULL : all->names.strings.items[name];
}

static bool has_no_file(const char *path)
{
    return text_starts_with(path, "//") || text_starts_with(path, "/memfd:") ||
           text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage") ||
           text_equal(path, "[heap]") || text_starts_with(path, "[stack") ||
           text_starts_with(path, "[anon");
}

static uint32_t add_known_mapping(PerfProcesses *all, Mapping mapping)
{
    uint32_t path = string_set_add(&all->names, mapping.path);
    uint64_t key = identity_add(identity_add(identity_add(path, mapping.end), mapping.anchor),
                                hash_bytes(mapping.build_id.data, mapping.build_id.size));
    uint32_t *index = pair_map_slot(&all->known_mappings, mapping.start, key);
    if (*index != NO_INDEX)
        return *index;
    mapping.path = all->names.strings.items[path];
    if (mapping.build_id.size)
        mapping.build_id.data = (const uint8_t *)arena_copy(
            &all->names.arena, (const char *)mapping.build_id.data, mapping.build_id.size);
    ARRAY_PUSH(&all->mappings, (PerfMapping){.mapping = mapping});
    return *index = (uint32_t)all->mappings.count - 1;
}

/* A program is never unloaded, so this is a copy of its code that takes the original's place, as
 * on huge pages. */
static bool replaces_program(const PerfProcess *process, const Mapping *mapping)
{
    const MappedRange *range = code_map_find(process->map, mapping->start);
    return range && range->mapping == process->program && mapping->end <= range->end;
}

bool perf_processes_map(PerfProcesses *all, uint32_t id, Mapping mapping, Error *error)
{
    if (mapping.is_kernel) {
        all->kernel = 1 + add_known_mapping(all, mapping);
        return true;
    }
    PerfProcess *process = process_with(all, id);
    all->latest_process = NULL;
    if ((mapping.has_no_file = has_no_file(mapping.path)))
        mapping.path = "[anonymous]";
    if (mapping.has_no_file && replaces_program(process, &mapping))
        return true;
    uint32_t index = add_known_mapping(all, mapping);
    if (process->program == NO_INDEX && perf_path_is_program(mapping.path))
        process->program = index;
    all->work += mapping.start < mapping.end
                     ? code_map_add(&process->map, (MappedRange){mapping.start, mapping.end, index})
                     : 0;
    return all->work < MOST_WORK ||
           FAIL(error, "its mappings change more often than the limit allows; it must be damaged");
}

void perf_processes_fork(PerfProcesses *all, PerfTask parent, PerfTask child)
{
    uint32_t name = pair_map_get(&all->thread_names, parent.thread, 0);
    if (name != NO_INDEX)
        *pair_map_slot(&all->thread_names, child.thread, 0) = name;
    if (child.process == parent.process)
        return;
    const PerfProcess *old = process_with(all, parent.process);
    PerfProcess *new = start_process(all, child.process);
    new->command = old->command;
    new->program = old->program;
    new->map = code_map_share(old->map);
}

void perf_processes_name(PerfProcesses *all, PerfTask task, const char *name, bool is_exec)
{
    PerfProcess *process =
        is_exec ? start_process(all, task.process) : process_with(all, task.process);
    *pair_map_slot(&all->thread_names, task.thread, 0) = string_set_add(&all->names, name);
    name = thread_name(all, task.thread);
    uint32_t thread = pair_map_get(&process->threads, task.thread, 0);
    if (thread < process->recording.threads.count)
        process->recording.threads.items[thread].name = name;
    if (task.thread == task.process && (!process->command || !process->recording.threads.count))
        process->command = name;
}

const Image *perf_processes_image(PerfProcesses *all, const Mapping *mapping)
{
    ModuleQuery query = {.mapping = mapping, .target = &all->target};
    return mapping->has_no_file || !all->finder.find
               ? NULL
               : all->finder.find(all->finder.context, &query, &(Error){0});
}

typedef struct {
    PerfProcesses *all;
    const PerfProcess *process;
} Searching;

static bool find_code(void *context, uint64_t address, CodePlace *place)
{
    const Searching *searching = context;
    const MappedRange *range = code_map_find(searching->process->map, address);
    if (!range)
        return false;
    PerfMapping *known = &searching->all->mappings.items[range->mapping];
    if (!known->was_sought) {
        known->was_sought = true;
        known->image = perf_processes_image(searching->all, &known->mapping);
        known->offset = known->image ? mapping_offset(&known->mapping, known->image) : 0;
    }
    *place = (CodePlace){known->image, address - known->offset, *known->mapping.path == '['};
    return true;
}

/* Returns the mapping as a Frame names it, or 0 past the limit. */
static uint32_t own_mapping(PerfProcesses *all, PerfProcess *process, uint32_t index, Error *error)
{
    static const Mapping unknown = {.path = "[unknown]", .end = 1, .has_no_file = true};
    uint32_t *own = pair_map_slot(&process->mappings, index, 0);
    if (*own != NO_INDEX)
        return *own;
    Mapping mapping = index == NOWHERE ? unknown : all->mappings.items[index].mapping;
    mapping.is_program = index != NOWHERE && process->program != NO_INDEX &&
                         mapping.path == all->mappings.items[process->program].mapping.path;
    return *own = add_mapping(&process->recording, mapping, error)
                      ? (uint32_t)process->recording.mappings.count
                      : 0;
}

static uint32_t mapping_at(PerfProcesses *all, const PerfProcess *process, uint64_t address,
                           bool is_in_kernel)
{
    if (!is_in_kernel) {
        const MappedRange *range = code_map_find(process->map, address);
        return range ? range->mapping : NOWHERE;
    }
    const Mapping *kernel = all->kernel ? &all->mappings.items[all->kernel - 1].mapping : NULL;
    if (kernel && (!kernel->anchor || (address >= kernel->start && address < kernel->end)))
        return all->kernel - 1;
    return add_known_mapping(
        all, (Mapping){.path = kernel ? "[kernel modules]" : PERF_KERNEL, .end = 1});
}

static void gather_addresses(PerfProcesses *all, const PerfProcess *process, const PerfHit *hit)
{
    all->addresses.count = 0;
    for (size_t i = 0;
         i < SMALLER(hit->user ? hit->kernel_depth : hit->depth, (size_t)DEEPEST_UNWINDING); i++)
        ARRAY_PUSH(&all->addresses, hit->addresses[i]);
    if (hit->user) {
        all->unwound++;
        all->partly_unwound += !unwind_stack(&all->unwinder, hit->user,
                                             (CodeFinder){find_code, &(Searching){all, process}},
                                             2 * (size_t)DEEPEST_UNWINDING, &all->addresses);
    }
    if (!all->addresses.count)
        ARRAY_PUSH(&all->addresses, hit->depth ? hit->addresses[0] : 0);
}

/* All addresses in no mapping are as one. */
static bool is_same_frame(const Frame *a, const Frame *b, bool is_mapped)
{
    return (a->address == b->address || !is_mapped) && a->caller == b->caller &&
           a->mapping == b->mapping;
}

/* As in profile_stack, a frame that comes next after its caller is not in the index. */
static uint32_t frame_index(PerfProcess *process, Frame frame, bool is_mapped)
{
    const Frame *frames = process->recording.frames.items;
    uint32_t count = (uint32_t)process->recording.frames.count, next = frame.caller + 1;
    if (next < count && is_same_frame(&frames[next], &frame, is_mapped))
        return next;
    if (next != count) {
        uint32_t hash = hash_pair(is_mapped ? frame.address : 0, frame.caller);
        HashProbe probe = hash_probe(&process->frames, hash);
        for (uint32_t at; hash_next(&probe, &at);)
            if (is_same_frame(&frames[at], &frame, is_mapped))
                return at;
        hash_insert(&process->frames, hash, count);
    }
    ARRAY_PUSH(&process->recording.frames, frame);
    return count;
}

/* Cuts the latest stack down to the callers that this one shares with it. */
static size_t keep_shared_callers(PerfProcesses *all, const PerfProcess *process, size_t inner)
{
    size_t depth = all->addresses.count, shared = 0;
    size_t most = all->latest_process == process && depth > inner
                      ? SMALLER(all->latest_stack.count, depth - inner)
                      : 0;
    while (shared < most &&
           all->latest_stack.items[shared].address == all->addresses.items[depth - 1 - shared])
        shared++;
    all->latest_process = process;
    return all->latest_stack.count = shared;
}

/* Returns the innermost frame, or NO_INDEX past a limit. */
static uint32_t add_frames(PerfProcesses *all, PerfProcess *process, size_t kernel_depth,
                           Error *error)
{
    size_t shared = keep_shared_callers(all, process, kernel_depth + 1);
    uint32_t caller = shared ? ARRAY_LAST(&all->latest_stack)->frame : NO_INDEX;
    for (size_t i = all->addresses.count - shared; i-- > 0;) {
        /* The kernel was entered at an instruction, where a caller's address is after one. */
        bool is_interrupted = i && i == kernel_depth;
        uint64_t address = all->addresses.items[i] + is_interrupted;
        uint32_t known = mapping_at(all, process, address - (i > 0), i < kernel_depth);
        /* A chain of frame pointers ends in junk. */
        if (known != NOWHERE || !i || caller != NO_INDEX) {
            uint32_t mapping = own_mapping(all, process, known, error);
            if (!mapping)
                return NO_INDEX;
            caller = frame_index(process, (Frame){address, mapping, caller, false, is_interrupted},
                                 known != NOWHERE);
        }
        if (i > kernel_depth)
            ARRAY_PUSH(&all->latest_stack, (PerfStep){address, caller});
    }
    return caller;
}

static uint32_t thread_number(PerfProcesses *all, PerfProcess *process, uint32_t id)
{
    uint32_t *index = pair_map_slot(&process->threads, id, 0);
    if (*index == NO_INDEX) {
        *index = (uint32_t)process->recording.threads.count;
        ARRAY_PUSH(&process->recording.threads, (RecordedThread){id, thread_name(all, id)});
    }
    return *index + 1;
}

static uint32_t milliseconds_into_run(PerfProcesses *all, uint64_t time)
{
    if (!all->has_time)
        all->first_time = time;
    all->has_time = true;
    return (uint32_t)SMALLER((time - SMALLER(time, all->first_time)) / 1000000, UINT32_MAX);
}

bool perf_processes_hit(PerfProcesses *all, const PerfHit *hit, Error *error)
{
    PerfProcess *process = process_with(all, hit->task.process);
    gather_addresses(all, process, hit);
    uint32_t leaf = add_frames(all, process, hit->kernel_depth, error);
    uint32_t time = hit->time ? milliseconds_into_run(all, hit->time) : 0;
    if (leaf == NO_INDEX)
        return false;
    slices_add(&all->slices,
               (Sample){leaf, process->index, thread_number(all, process, hit->task.thread),
                        hit->clock, all->keeps_times ? time : 0, 1, hit->weight});
    return true;
}

static void share_out_samples(PerfProcesses *all)
{
    AUTO_ARRAY SampleArray sums = slices_take(&all->slices);
    FOR_EACH (sum, &sums)
        ARRAY_PUSH(&all->list.items[sum->stack]->recording.traces,
                   (Trace){sum->weight, sum->location, sum->track, sum->clock, sum->time,
                           sum->count, false});
}

void perf_processes_end(PerfProcesses *all)
{
    FOR_EACH (process, &all->list)
        hash_free(&(*process)->frames);
    share_out_samples(all);
}

Recording *perf_process_recording(PerfProcesses *all, PerfProcess *process)
{
    Recording *recording = &process->recording;
    share_out_samples(all);
    if (!recording->traces.count)
        return NULL;
    if (process->program != NO_INDEX)
        own_mapping(all, process, process->program, &(Error){0});
    recording->format = "perf";
    recording->target = all->target;
    recording->process_id = process->id;
    recording->command = process->command ? process->command : recording->threads.items->name;
    recording->command = recording->command ? recording->command
                         : process->id      ? "process"
                                            : "swapper";
    recording->time_step = all->has_time ? slices_step(&all->slices) : 0;
    recording->is_sliced = true;
    return recording;
}

void perf_processes_free(PerfProcesses *all)
{
    FOR_EACH (each, &all->list) {
        PerfProcess *process = *each;
        code_map_release(process->map);
        recording_free(&process->recording);
        pair_map_free(&process->mappings);
        hash_free(&process->frames);
        pair_map_free(&process->threads);
        free(process);
    }
    ARRAY_FREE(&all->list);
    ARRAY_FREE(&all->mappings);
    pair_map_free(&all->by_id);
    pair_map_free(&all->thread_names);
    pair_map_free(&all->known_mappings);
    string_set_free(&all->names);
    unwinder_free(&all->unwinder);
    ARRAY_FREE(&all->addresses);
    ARRAY_FREE(&all->latest_stack);
    slices_free(&all->slices);
}
