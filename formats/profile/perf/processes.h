/* Follows the processes that perf events tell of, live or from a file, and makes a recording of
 * each one that is sampled. Memory follows the number of distinct stacks. */
#pragma once

#include "formats/profile/perf/code_map.h"
#include "formats/unwind/unwind.h"
#include "model/module_finder.h"
#include "model/slices.h"

typedef struct {
    uint32_t id, index;
    const char *command;
    CodeMap *map;
    uint32_t program; /* A mapping, or NO_INDEX. */
    Recording recording;
    PairMap mappings, threads; /* Into the recording's. */
    HashIndex frames;          /* Likewise. */
} PerfProcess;

typedef struct {
    Mapping mapping;
    bool was_sought;
    const Image *image;
    uint64_t offset;
} PerfMapping;

/* One frame of the latest sample's stack. */
typedef struct {
    uint64_t address;
    uint32_t frame;
} PerfStep;

/* Fill in the first three, and perhaps `slices.wanted`; the rest starts zeroed. */
typedef struct {
    ModuleFinder finder;
    Target target;
    bool keeps_times;

    ARRAY(PerfProcess *) list; /* A process that calls exec is followed by another. */
    ARRAY(PerfMapping) mappings;
    PairMap by_id, thread_names, known_mappings;
    StringSet names;
    uint32_t kernel; /* 1 + its mapping, once there is one. */
    bool has_time;
    uint64_t first_time;
    Slices slices; /* A sample's location is a frame, and its stack is the index of its process. */
    /* The next sample mostly has the same outer frames. They are the user's, from the root on. */
    const PerfProcess *latest_process;
    ARRAY(PerfStep) latest_stack;
    uint64_t unwound, partly_unwound; /* Samples. */
    size_t work;                      /* Spent on moving mappings. */
    Unwinder unwinder;
    AddressArray addresses;
} PerfProcesses;

typedef struct {
    uint32_t process, thread;
} PerfTask;

typedef struct {
    PerfTask task;
    uint32_t clock; /* As in Trace. */
    uint64_t time, weight;
    /* From the innermost on. The first `kernel_depth` are the kernel's. */
    const uint64_t *addresses;
    size_t depth, kernel_depth;
    const UserState *user; /* If not NULL, the frames that follow those are found from it. */
} PerfHit;

/* Each fails only at a limit. */
bool perf_processes_map(PerfProcesses *all, uint32_t process, Mapping mapping, Error *error);
bool perf_processes_hit(PerfProcesses *all, const PerfHit *hit, Error *error);
void perf_processes_fork(PerfProcesses *all, PerfTask parent, PerfTask child);
void perf_processes_name(PerfProcesses *all, PerfTask task, const char *name, bool is_exec);

/* Frees what only further samples would need. */
void perf_processes_end(PerfProcesses *all);
/* Completes a process's recording but for its clocks. NULL if it has no sample. */
Recording *perf_process_recording(PerfProcesses *all, PerfProcess *process);
/* The file of a mapping, or NULL. */
const Image *perf_processes_image(PerfProcesses *all, const Mapping *mapping);
void perf_processes_free(PerfProcesses *all);
