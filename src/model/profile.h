/* What any number of processes did, by location: the one model that every input becomes and every
 * report reads. It knows nothing of files and formats.
 *
 * builder.h is the way in. Items refer to each other by index. All figures are integers, so that
 * sums do not depend on their order. A zeroed profile is empty and ready for use. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "model/clock.h"
#include "model/sample.h"
#include "model/track.h"
#include "names/demangle.h"

/* The address of a function whose source, such as a saved text report, gives none. */
#define NO_ADDRESS UINT64_MAX

/* The symbol of an invented function that stands for callers which the input does not name. Its
 * calls count for their callees, but it has no part in the call graph. */
#define UNKNOWN_CALLER "<unknown caller>"
/* The path of a program that the input does not name. */
#define UNKNOWN_PROGRAM "<program>"

typedef struct {
    const char *path;
    const char *format, *arch, *build_id; /* Each NULL if unknown. */
    bool is_program;                      /* The executable rather than a library. */
    bool is_profiler;                     /* All its time is overhead. */
    bool counts_calls;                    /* At least a part of it was compiled with -pg. */
    /* A program's functions, and those of them with no leading underscore. gprof numbers its
     * entries among all of them, so a snapshot that leaves the unused ones out needs these. */
    uint32_t symbol_count, plain_symbol_count;
    /* A sample was taken within this many bytes from its address: 1, or a histogram's widest bin.
     * It is 0 if some input does not say. */
    uint32_t address_step;
} Module;

typedef struct {
    const char *symbol;
    const char *name;    /* Demangled and printable; set by profile_name_functions. */
    const char *file;    /* NULL if unknown or not looked up. */
    const char *aliases; /* Its other symbols, with ALIAS_SEPARATOR between; NULL for none. */
    uint64_t address;
    uint32_t module;
    uint32_t line; /* 0 if unknown. */
    /* From a snapshot: 1 + its position among its program's symbols, ordered by leading
     * underscore and then by name. Otherwise 0. */
    uint32_t symbol_rank;
    uint32_t namesake;   /* Numbers, from 0, those with no address that share a symbol and file. */
    uint32_t early_name; /* 1 + its place in the list given to profile_name_early, or 0. */
    bool is_local;
    bool is_invented;    /* A stub or unknown code: no symbol, so symbol_count leaves it out. */
    bool is_used;        /* Something refers to it; set by profile_finish. */
    bool is_only_caller; /* Narrowing left its time out; it stays only to lead to what was kept. */
    bool has_lost_time;  /* A counter in it filled up or wrapped, so its time is a lower bound. */
    bool lacks_mcount;   /* Its code is seen not to count its calls, though its module's does. */
    bool has_unknown_calls; /* A selection kept an unknown part of them. */
} Function;

static inline bool function_lacks_counts(const Function *function)
{
    return function->lacks_mcount || function->has_unknown_calls;
}

/* A source line, as one link of a chain of inlined calls. */
typedef struct {
    const char *inlined; /* The symbol of the inlined function; NULL in the outermost link. */
    const char *name;    /* `inlined`, demangled; set by profile_name_functions. */
    const char *file;    /* NULL if unknown. */
    uint32_t line;
    uint32_t caller; /* The line that it was inlined at, always a lower index; or NO_INDEX. */
} SourceLine;

typedef struct {
    uint64_t address; /* A link address in the function's module. */
    uint32_t function;
    uint32_t source;     /* The innermost SourceLine; NO_INDEX if unknown or not looked up. */
    uint64_t line_start; /* Where this stretch of code with the same source begins. */
} Location;

/* The callers of a sample, as a tree. */
typedef struct {
    uint32_t location; /* Within the call instruction. */
    uint32_t caller;   /* The next Stack outwards, always a lower index; or NO_INDEX. */
} Stack;

typedef struct {
    uint32_t site;   /* A location. */
    uint32_t callee; /* A function. */
    uint64_t count;  /* Over all tracks; 0 for a call that was only found in the code. */
} Call;

/* One track's part of a call's count. */
typedef struct {
    uint32_t call, track;
    uint64_t count;
} TrackCall;

/* The inclusive weight of a call, where an input measured it without keeping stacks. */
typedef struct {
    uint32_t call, track, clock;
    uint64_t weight;
} CallCost;

typedef struct {
    uint32_t location;
    uint64_t count;
} Block;

/* What the builder may add up at once, since nothing will ask for it apart. */
typedef struct {
    bool tracks, times;
} Pooling;

/* Finds items while the profile is being built. Each table catches up with its array on use. */
typedef struct {
    HashIndex modules, functions, sources, locations, stacks, clocks, tracks, calls, call_costs,
        blocks;
    uint32_t stacks_seen;
    bool all_are_new; /* What is being added is known to be distinct, and is not looked for. */
    HashIndex samples;
    size_t sealed_samples; /* Those before this are of finished processes, and in no table. */
    PairMap identities;
    size_t identified; /* Processes. */
} ProfileIndex;

typedef struct EarlyNames EarlyNames;

/* The metric that reports show. They count in ticks, each the worth of a typical sample. */
typedef struct {
    const char *name, *unit;
    char letter;
    Clock clock;       /* Of the weights that sample_weight gives. */
    double rate, tick; /* Ticks per unit, and the weight of one. */
    bool is_exact;     /* It has no sampling noise. */
    bool lacks_counts; /* The number of samples, and so the noise, is unknown. */
} Metric;

/* Whether amounts are whole numbers, such as cycles. */
static inline bool metric_counts_events(const Metric *metric)
{
    return metric->clock.rate == 1 && metric->clock.tick == 1;
}

typedef struct {
    Pooling pools; /* To be set before anything is added. */

    /* Each input states these. */
    const char *default_metric; /* For where there is no CPU time; NULL for the first clock's. */
    const char *selection;      /* The options that made it from a larger profile, or NULL. */
    uint64_t start_date;        /* Of the run's first process, as in Process. */
    double bin_width;           /* The widest, in bytes; 0 where addresses are exact. */
    bool has_stacks;            /* Some input had stacks. */
    bool lacks_stacks;          /* Some input had samples without them. */
    bool has_call_costs;        /* Some input measured its calls. */
    bool lacks_call_costs;      /* Some input had samples, but no costs of calls. */
    bool counts_calls;          /* Some input is of a kind that counts calls. */
    bool may_hide_clones; /* Some input may have given a clone's figures to the function before it.
                           */
    bool has_lost_calls;  /* Counts are lower bounds. */

    uint64_t time_grain; /* In milliseconds, once coarsen_times has moved the times; else 0. */

    Metric metric; /* Set by profile_choose_metric. */

    ARRAY(Module) modules;
    ARRAY(Function) functions;
    ARRAY(SourceLine) sources;
    ARRAY(Location) locations;
    ARRAY(Stack) stacks;
    ARRAY(Clock) clocks;
    ARRAY(Process) processes;
    ARRAY(Track) tracks;
    SampleArray samples;       /* Once a metric is chosen, only those of it. */
    SampleArray other_samples; /* Then, those of the others. */
    ARRAY(Call) calls; /* In order of first appearance, which decides ties in the call graph. */
    ARRAY(TrackCall) track_calls; /* One call and track may have several. */
    ARRAY(CallCost) call_costs;
    ARRAY(Block) blocks;

    bool has_repeats; /* The inputs held some process again, which was left out. */

    ProfileIndex index;
    EarlyNames *early_naming;
    StringSet strings;
    const char *latest_text; /* Of those. */
    Arena arena;
} Profile;

/* Starts to demangle these functions on other threads, for profile_name_functions to collect.
 * Only the first call does anything. */
void profile_name_early(Profile *profile, const IndexArray *functions, DemangleStyle style);
void profile_cancel_naming(Profile *profile);

/* Names the functions that have no name yet. Unless `names_unused`, an unused function's name is
 * its symbol. */
void profile_name_functions(Profile *profile, DemangleStyle style, bool names_unused);

bool clock_is_part_of(const Profile *profile, const Clock *clock, const char *metric);

/* Sets `metric`, and moves the samples of the others aside. `name` is NULL for the default. It
 * fails if some process was not measured in it, or if a sum passes 64 bits. */
bool profile_choose_metric(Profile *profile, const char *name, Error *error);

/* Converts a clock's weight to that of the chosen metric. */
uint64_t profile_weight(const Profile *profile, uint32_t clock, uint64_t weight);

static inline uint64_t sample_weight(const Profile *profile, const Sample *sample)
{
    return profile->clocks.items[sample->clock].scale == 1
               ? sample->weight
               : profile_weight(profile, sample->clock, sample->weight);
}

/* Converts such a weight to the metric's unit. */
static inline double profile_amount(const Profile *profile, uint64_t weight)
{
    return clock_amount(&profile->metric.clock, weight);
}

/* How many samples it stands for; NAN if its input does not say. */
double sample_count(const Profile *profile, const Sample *sample);
/* That of its amount, from sampling; NAN if unknown. */
double sample_variance(const Profile *profile, const Sample *sample);

/* Whether some input had a histogram or samples, though perhaps no tick. */
static inline bool profile_has_time(const Profile *profile)
{
    return profile->clocks.count > 0;
}

/* Whether every sample has its stack. */
static inline bool profile_has_stacks(const Profile *profile)
{
    return profile->has_stacks && !profile->lacks_stacks;
}

/* Whether inclusive time comes from stacks or calls' costs, and is not estimated from counts. */
static inline bool profile_is_measured(const Profile *profile)
{
    return profile_has_stacks(profile) || (profile->has_call_costs && !profile->lacks_call_costs);
}

static inline uint32_t function_at(const Profile *profile, uint32_t location)
{
    return profile->locations.items[location].function;
}

static inline uint64_t date_milliseconds(uint64_t date)
{
    return date / 1000000;
}

/* When it started, and when a sample with a track and a time was taken, from the run's start. */
double process_milliseconds(const Profile *profile, const Process *process);
double sample_milliseconds(const Profile *profile, const Sample *sample);

/* The seconds during which some process ran; 0 unless all of them say. */
double profile_elapsed(const Profile *profile);

/* The first process that is pooled, or NULL. */
const Process *profile_pooled_process(const Profile *profile);

/* Whether its time is the profiler's own: mcount, its helpers, or the recorder's library. */
bool profile_is_overhead(const Profile *profile, const Function *function);

/* The module that names the whole profile, or NULL. Of several programs, such as a shell and what
 * it ran, it is the one whose stacks hold the most time. */
const Module *profile_main_module(const Profile *profile);

bool function_is_unknown_caller(const Function *function);
/* Whether any call is from a known place. */
bool profile_names_callers(const Profile *profile);

void process_free(Process *process);
void profile_free(Profile *profile);
