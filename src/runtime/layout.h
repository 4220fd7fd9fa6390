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
/* "PID:OWN:CHILDREN": the nanoseconds of CPU time that the first process and its children had used
 * before it was recorded. */
#define RECORDER_CLOCK_VARIABLE "ANYPROF_RECORD_CLOCK"
/* The first that holds a number is the rank. Slurm's is last, since mpirun inherits it. */
#define RECORDER_RANK_VARIABLES                                                            \
    "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", \
        "SLURM_PROCID"

enum {
    RECORDER_VERSION = 1,
    RECORDER_MAX_FREQUENCY = 10000,
    RECORDER_MAX_DEPTH = 512,
    RECORDER_MAX_MODULES = 16383,
    RECORDER_ALIGNMENT = 8,
};

#define RECORDER_NO_RANK UINT32_MAX

enum {
    RECORDER_EXITED = 1,       /* The process reached the end of exit(). */
    RECORDER_INSTRUMENTED = 2, /* The program was linked with -pg. */
    RECORDER_TICK_LIMITED = 4, /* A thread was refused a clock faster than the kernel's tick. */
    RECORDER_INCOMPLETE = 8,   /* The file could not grow, and recording stopped. */
    RECORDER_REPLACED = 16,    /* The first process called exec, and no file follows this one. */
};

/* Integers are little-endian, and times are nanoseconds of CPU time. */
typedef struct {
    char magic[8];
    uint32_t version, header_size;
    uint64_t size; /* Where the records end. */
    uint32_t flags;
    uint32_t machine; /* ELF's e_machine. */
    uint32_t process_id, rank;
    uint32_t frequency, tick_frequency;
    uint64_t first_clock, last_clock; /* The process's CPU clock. */
    uint64_t sampled_time;            /* The sum over all samples. */
    uint64_t paused_time;             /* Under moncontrol(0). */
    uint64_t partial_time;            /* In samples whose stack could not be followed to its end. */
    char host[72];
    uint64_t children_time; /* Of the first process's descendants, at its exit. It may be absent. */
} RecorderHeader;

/* A record's first word is written first and its count last, and nothing refers to it until it
 * is whole. A process that is killed at any instruction therefore leaves a valid file. */
typedef enum {
    RECORD_PADDING, /* One word. */
    RECORD_MODULE,
    RECORD_FRAME,
    RECORD_SAMPLE,
    RECORD_ARC,
} RecordKind;

enum { MODULE_IS_PROGRAM = 1, MODULE_IS_RECORDER = 2 };

/* Modules and frames are each numbered from 1 in file order; 0 stands for none. */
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

/* A return address. `link` is the frame of the next caller. */
typedef struct {
    RecordHead head;
    uint64_t address;
} FrameRecord;

typedef struct {
    FrameRecord frame; /* Here the address is that of the interrupted instruction. */
    uint64_t time;
} SampleRecord;

/* `module` is the callee's and `link` the caller's. */
typedef struct {
    RecordHead head;
    uint64_t from, to;
    uint64_t count;
} ArcRecord;

/* The CPU time of all descendants that have been waited for. It runs on through exec. */
static inline uint64_t children_clock(void)
{
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1000;
}
