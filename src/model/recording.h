/* What one process recorded, by run-time address, whatever the format. It knows nothing of
 * symbols, and holds no pointer into the file that it was read from. */
#pragma once

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "model/clock.h"
#include "model/target.h"

typedef struct {
    uint32_t index;
    uint64_t count;
    bool is_lower_bound; /* It is full, or has evidently wrapped. */
} Bin;

typedef struct {
    uint64_t low, high;
    uint32_t bin_count;
    /* profil()'s 16.16 scale where the writer used one that differs from the true ratio of
     * bins to bytes; 0 for bins of equal width. */
    uint32_t scale;
    double rate;     /* Ticks per unit; 0 if the file says so. */
    ARRAY(Bin) bins; /* The bins that are not zero, by rising index. */
} Histogram;

/* An address may name its mapping, as index + 1, since after dlclose the address alone is
 * ambiguous. With ANY_MAPPING it is found by address. */
enum { ANY_MAPPING = 0 };

/* The caller of an arc from code that the recording does not identify. */
#define OUTSIDE_CALLER UINT64_MAX

typedef struct {
    uint64_t from; /* The return address, rounded down to Recording.site_rounding. */
    uint64_t to;   /* In the callee: usually just after its call to mcount. */
    uint64_t count;
    uint16_t from_mapping, to_mapping; /* MAPPING_LIMIT lets them be this small. */
    uint32_t thread;                   /* As in Trace. */
} Arc;

typedef struct {
    uint64_t address, count;
} BlockCount;

/* Some reports walk each sample's whole stack. Known writers stop at 512 frames or sooner. */
enum { DEEPEST_STACK = 4096 };

typedef struct {
    uint64_t address;
    uint32_t mapping;
    uint32_t caller;  /* The index of the next frame outwards, or NO_INDEX. */
    bool is_doubtful; /* It may be junk: it counts only if the code there calls the next frame. */
    bool is_interrupted; /* The address is a byte into an instruction that entered the kernel. */
} Frame;

/* Ticks at one exact address, which is frames[leaf]. Its callers are return addresses, and other
 * traces may share them. */
typedef struct {
    uint64_t ticks;
    uint32_t leaf;
    uint32_t thread; /* 1 + its index among the recording's threads; 0 if unknown. */
    uint32_t clock;  /* 1 + its index among `other_clocks`; 0 for CPU time at `rate`. */
    uint32_t time;   /* Milliseconds from the process's start, if `time_step`. */
    uint32_t count;  /* Of samples, under a clock that is SAMPLED_UNEVENLY. */
    bool is_span;    /* It is one stretch of time from `time` on, however many slices that takes. */
} Trace;

typedef struct {
    uint64_t id;
    const char *name; /* As last set; NULL if not recorded. */
} RecordedThread;

typedef enum {
    PLACED_BY_SLIDE,       /* `anchor` is the run-time address less the link address. */
    PLACED_BY_BASE,        /* `anchor` is the run-time address of the first loaded segment. */
    PLACED_BY_FILE_OFFSET, /* `anchor` is the offset in the file that is mapped at `start`. */
} Placement;

/* A module, or a part of one, that the process had loaded. Addresses that no mapping covers are
 * the executable's. */
typedef struct {
    const char *path;
    Bytes build_id;      /* Empty if not recorded. */
    uint64_t start, end; /* Run-time addresses; both 0 if not recorded. */
    Placement placement;
    uint64_t anchor;
    bool is_program;    /* Known to be the executable. */
    bool is_profiler;   /* The profiler's own library, whose time is overhead. */
    bool may_lack_file; /* The system keeps it in no file that could be read, so none is missed. */
    bool has_no_file;   /* Code that was generated, or of which nothing is known. */
    bool is_kernel;
} Mapping;

/* How far the histogram's bounds tell which executable it belongs to. */
typedef enum {
    BOUNDS_FREE,         /* Not at all. */
    BOUNDS_ETEXT,        /* It ends at etext rounded up, unless the writer is an embedded one. */
    BOUNDS_TEXT_SECTION, /* The first is the __text section, widened to multiples of 4. */
    BOUNDS_TEXT_PAGES,   /* It is a library's executable segments, widened to whole pages. */
} Bounds;

/* Seconds of CPU time; 0 if not recorded. */
typedef struct {
    double used; /* By the kernel's clock, less `paused`. */
    double sampled;
    double family;       /* Of a run's first process and all its descendants, `paused` included. */
    double paused;       /* With the recorder's own thread. */
    bool has_lost_child; /* A program was started that could not be recorded. */
    bool knows_family;
} CpuTime;

typedef struct {
    const char *format; /* As in the table of formats. */
    Target target;      /* What the file shows of it. */
    Bounds bounds;
    Bytes build_id_start; /* Of an executable that has no mapping; empty if not recorded. */

    const char *unit; /* NULL stands for "seconds". */
    char unit_letter;
    double rate;               /* Of the traces; each histogram has its own. */
    double requested_rate;     /* 0 if not recorded. */
    ARRAY(Clock) other_clocks; /* Every other metric that was recorded, even with no trace. */
    uint32_t time_step;        /* The longest slice of time, in milliseconds; 0 with no times. */
    bool is_sliced;            /* Each time is the start of its slice already. */
    ARRAY(RecordedThread) threads;
    ARRAY(Histogram) histograms;
    ARRAY(Trace) traces;
    ARRAY(Frame) frames;
    bool has_stacks;
    CpuTime cpu;

    ARRAY(Arc) arcs;
    bool counts_calls;       /* The format has arcs, though this file may hold none. */
    bool has_exact_counts;   /* None wraps, is lost in a thread, or is inherited over a fork. */
    bool counts_all_modules; /* And not only the program, or one library. */
    const char *lost_calls; /* A further sentence on how this writer can lose all calls, or NULL. */
    bool may_choose_range;  /* Its writer lets the program say what the histogram covers. */
    unsigned site_rounding; /* In bytes; 1 for exact return addresses. */
    bool arcs_at_entries;   /* `to` is the callee's first byte. */
    bool arcs_may_be_exchanged; /* The writer may have swapped the ends; fit decides. */

    ARRAY(BlockCount) blocks;
    ARRAY(Mapping) mappings;
    const char *unmapped_cause; /* Completes "probably ...", for samples that no mapping covers. */

    /* As --file-info shows them. */
    uint32_t version;
    size_t histogram_records, arc_records, block_records;

    bool is_one_of_many; /* Its file has other processes, so what is said of it is said of all. */
    const char *host;    /* NULL if not recorded. */
    bool has_rank;
    uint32_t rank, process_id; /* A process id of 0 is unknown. */
    const char *command;       /* The program's name as it was started; NULL if not recorded. */
    uint32_t rank_count;       /* The size of its job; 0 if not recorded. */
    uint64_t start_date;       /* In nanoseconds since 1970; 0 if not recorded. */
    uint64_t elapsed;          /* In nanoseconds; 0 if not recorded. */
    /* The same in every copy of this process's file, and in no other; 0 if it holds no such. */
    uint64_t identity;

    Diagnostics diagnostics; /* Messages leave out the file's name. */
    Arena arena;
} Recording;

/* The first address of bin `index`, as the writer mapped it; `index` may be bin_count. */
uint64_t histogram_bin_start(const Histogram *histogram, uint64_t index);
/* The scale that profil() was given by a writer who sized the bins as glibc does, or else 0. */
uint32_t histogram_glibc_scale(const Histogram *histogram);

/* How much time may be in no sample by chance. */
double cpu_time_slack(double sampled, double rate);

void recording_free(Recording *recording);
