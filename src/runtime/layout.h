/* All that the recorder shares with the rest of anyprof: the layout of a recording, which
 * anyprof-recording(5) describes, and the names by which a run is set up. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

#define RECORDER_MAGIC "\177anyprof"

/* A file is named HOST-PID-IMAGE[.rankN].RUN.anyprof, where IMAGE counts the process's execs. */
#define RECORDER_SUFFIX ".anyprof"
#define RECORDER_RANK_PREFIX ".rank"

#define RECORDER_FOLDER_VARIABLE "ANYPROF_RECORD_FOLDER"
#define RECORDER_RUN_VARIABLE "ANYPROF_RECORD_RUN"
#define RECORDER_FREQUENCY_VARIABLE "ANYPROF_RECORD_FREQUENCY"
/* If set, that frequency is only the default. */
#define RECORDER_USUAL_RATE_VARIABLE "ANYPROF_RECORD_USUAL_RATE"
/* If set, no thread is added to watch the others, so only CPU time is recorded. */
#define RECORDER_CPU_ONLY_VARIABLE "ANYPROF_RECORD_CPU_ONLY"
/* "PID:OWN:CHILDREN": the nanoseconds of CPU time that the first process and its children had used
 * before it was recorded. */
#define RECORDER_CLOCK_VARIABLE "ANYPROF_RECORD_CLOCK"
/* The first that holds a number is the rank. Slurm's is last, since mpirun inherits it. */
#define RECORDER_RANK_VARIABLES                                                            \
    "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", \
        "SLURM_PROCID"
/* The size of the job, for each of those in turn. */
#define RECORDER_RANK_COUNT_VARIABLES                                                              \
    "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "PMI_SIZE", \
        "SLURM_STEP_NUM_TASKS"

enum {
    RECORDER_VERSION = 2,
    RECORDER_MAX_FREQUENCY = 10000,
    RECORDER_MAX_DEPTH = 512,
    RECORDER_MAX_MODULES = 16383,
    RECORDER_MAX_THREADS = 65535,
    RECORDER_ALIGNMENT = 8,
    RECORDER_SLICE_UNIT = 10000000, /* In nanoseconds. */
};

#define RECORDER_NO_RANK UINT32_MAX

enum {
    RECORDER_EXITED = 1,       /* The process reached the end of exit(). */
    RECORDER_INSTRUMENTED = 2, /* The program was linked with -pg. */
    RECORDER_TICK_LIMITED = 4, /* A thread was refused a clock faster than the kernel's tick. */
    RECORDER_INCOMPLETE = 8,   /* The file could not grow, and recording stopped. */
    RECORDER_REPLACED = 16,    /* The first process called exec, and no file follows this one. */
    RECORDER_WATCHED = 32,     /* Time off the CPU is recorded too. */
    RECORDER_LOST_CHILD = 64,  /* A program was started without the recorder's environment. */
    RECORDER_KNOWS_CHILDREN =
        128,                     /* The first process ended in order, so children_time is whole. */
    RECORDER_FROM_OUTSIDE = 256, /* With perf events, and not by the preloaded library. */
    RECORDER_UNEVEN = 512,       /* Much of the time is of threads that were slowed to the tick. */
    RECORDER_USUAL_RATE = 1024,  /* No frequency was asked for, so busy threads are slowed too. */
    /* The watcher could not run, and the process has not ended in order, so waiting is missing. */
    RECORDER_UNWATCHED = 2048,
    RECORDER_OUTLIVED = 4096, /* Recording ended with the command, and a child of it ran on. */
};

/* Integers are little-endian, and times are nanoseconds. */
typedef struct {
    char magic[8];
    uint32_t version, header_size;
    uint64_t size; /* Where the records end. */
    uint32_t flags;
    uint32_t machine; /* ELF's e_machine. */
    uint32_t process_id, rank;
    uint32_t frequency, tick_frequency;
    uint64_t first_clock, last_clock; /* The process's CPU clock. */
    uint64_t sampled_time;            /* The sum over all samples of CPU time. */
    uint64_t paused_time;             /* Under moncontrol(0), or ours as a thread ends. */
    uint64_t partial_time;            /* In samples whose stack could not be followed to its end. */
    char host[72];
    uint64_t children_time; /* Of the first process's descendants, as last read. */

    /* Version 1 ends here, or before children_time. */
    uint64_t identity;
    uint64_t start_date; /* Since 1970. */
    uint64_t elapsed;
    uint64_t watcher_time; /* What the recorder's own thread added to the CPU clock. */
    uint32_t rank_count;
    uint32_t longest_slice; /* In units of RECORDER_SLICE_UNIT; 0 if samples have no times. */
    /* Once the file is large, stacks are taken only every 2 to the power of this many periods. */
    uint32_t thinning;
    uint32_t lost_samples; /* That the kernel dropped, for all processes, with perf events. */
    char command[256];
} RecorderHeader;

/* The header's size takes in a record only once that is whole, so the file is valid at every
 * moment. */
typedef enum {
    RECORD_PADDING, /* One word. */
    RECORD_MODULE,
    RECORD_FRAME,
    RECORD_PLAIN_SAMPLE, /* Version 1's: a frame, and its CPU time in all threads. */
    RECORD_ARC,
    RECORD_THREAD,
    RECORD_SAMPLE,
} RecordKind;

enum { MODULE_IS_PROGRAM = 1, MODULE_IS_RECORDER = 2 };

typedef enum { SPENT_ON_CPU, SPENT_WAITING, SPENT_RUNNABLE, SPENT_KINDS } Spent;

/* Modules, frames and threads are each numbered from 1 in file order; 0 stands for none. */
typedef struct {
    _Alignas(RECORDER_ALIGNMENT) uint8_t kind;
    uint8_t flags;
    uint16_t module;
    uint32_t link;
} RecordHead;

/* `link` is the record's size. The build id follows, and then the path with its NUL. */
typedef struct {
    RecordHead head;
    uint64_t start, end;
    uint64_t slide; /* The run-time address less the link address. */
    uint64_t build_id_size;
} ModuleRecord;

enum {
    FRAME_IS_INNERMOST = 1,
    /* These have no address. */
    FRAME_IS_START_UP = 2,  /* exec and the dynamic linker. */
    FRAME_IS_UNSAMPLED = 4, /* Time that the clocks show, and no stack was seen for. */
};

/* A return address, or with that flag the next instruction. `link` is the next caller's frame. */
typedef struct {
    RecordHead head;
    uint64_t address;
} FrameRecord;

/* `link` is the thread's id, or 0 if the record stands for several threads. */
typedef struct {
    RecordHead head;
    char name[16];
} ThreadRecord;

/* The time is one stretch from the start of its slice on, which may run through many. */
enum { SAMPLE_IS_SPAN = 0x80 };

/* `flags` is a Spent, `module` the thread and `link` the innermost frame. */
typedef struct {
    RecordHead head;
    uint64_t time;
    uint32_t count;
    uint32_t slice; /* When that began, in units of RECORDER_SLICE_UNIT from the start. */
} SampleRecord;

/* `module` is the callee's and `link` the caller's. */
typedef struct {
    RecordHead head;
    uint64_t from, to;
    uint64_t count;
} ArcRecord;

static inline uint64_t cpu_time_in(const struct rusage *used)
{
    return (uint64_t)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) * 1000;
}

/* The CPU time of all descendants that have been waited for. It runs on through exec. */
static inline uint64_t children_clock(void)
{
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return cpu_time_in(&used);
}
