/* What any number of processes did, by location: the one model that every input becomes and every
 * report reads. It knows nothing of files and formats.
 *
 * Items refer to each other by index. All figures are integers, so that sums do not depend on
 * their order. A zeroed profile is empty and ready for use. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "model/clock.h"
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
} Module;

typedef struct {
    const char *symbol;
    const char *name; /* Demangled and printable; set by profile_name_functions. */
    const char *file; /* NULL if unknown or not looked up. */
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
} Function;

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
    uint32_t location;
    uint32_t stack; /* NO_INDEX if it has no callers, or they are unknown. */
    double rate;    /* Ticks per unit of time. */
    uint64_t ticks;
} Sample;

typedef struct {
    uint32_t site;   /* A location. */
    uint32_t callee; /* A function. */
    uint64_t count;  /* 0 for a call that was only found in the code. */
} Call;

typedef struct {
    uint32_t location;
    uint64_t count;
} Block;

/* One function's part in one process. `calls` leaves out its calls to itself. */
typedef struct {
    uint32_t function;
    uint64_t ticks, calls;
} Figure;

typedef struct {
    const char *name;
    const char *host; /* NULL if unknown. */
    uint32_t rank;    /* NO_INDEX if unknown. */
    double rate;
    uint64_t ticks;
    ARRAY(Figure) figures; /* By function; only those with ticks or calls. */
} Process;

/* Finds items while the profile is being built. Each table catches up with its array on use. */
typedef struct {
    HashIndex modules, functions, sources, locations, stacks, samples, calls, blocks;
} ProfileIndex;

typedef struct Naming Naming;

typedef struct {
    const char *unit; /* Usually "seconds". NULL until an input has time. */
    char unit_letter;
    double rate;       /* The highest of any process: the ticks that reports count in. */
    double bin_width;  /* The widest, in bytes; 0 where addresses are exact. */
    bool has_time;     /* Some input had a histogram or samples, though perhaps no tick. */
    bool has_stacks;   /* Some input had stacks. */
    bool lacks_stacks; /* Some input had ticks without them. */
    bool counts_calls; /* Some input is of a kind that counts calls. */

    ARRAY(Module) modules;
    ARRAY(Function) functions;
    ARRAY(SourceLine) sources;
    ARRAY(Location) locations;
    ARRAY(Stack) stacks;
    ARRAY(Sample) samples;
    ARRAY(Call) calls; /* In order of first appearance, which decides ties in the call graph. */
    ARRAY(Block) blocks;
    ARRAY(Process) processes;

    ProfileIndex index;
    Naming *early_naming;
    StringSet strings;
    const char *latest_text; /* Of those. */
    Arena arena;
} Profile;

/* The profile's one copy of the text, made printable. NULL stays NULL. */
const char *profile_text(Profile *profile, const char *text);

/* These return the index of the equal item, which they add if there is none. They keep a
 * function's symbol as the pointer given, and copy all other text. */

/* Modules are equal by build id or, lacking one, by architecture, symbol count and path;
 * for a program, the last part of the path. */
uint32_t profile_module(Profile *profile, Module module);
/* Functions are equal by module, address and symbol; without an address, by file and namesake. */
uint32_t profile_function(Profile *profile, Function function);
uint32_t profile_source(Profile *profile, SourceLine source);
/* Locations are equal by function, address and source. */
uint32_t profile_location(Profile *profile, Location location);
uint32_t profile_stack(Profile *profile, Stack stack);

/* These add the figure to that of the equal item, and return its index. */
uint32_t profile_add_sample(Profile *profile, Sample sample);
uint32_t profile_add_call(Profile *profile, Call call);
uint32_t profile_add_block(Profile *profile, Block block);

/* Notes an input's unit and rate. It is an error if the unit differs from earlier inputs'. */
bool profile_add_clock(Profile *profile, const char *unit, char letter, double rate, Error *error);

/* Adds everything in `other`, and takes its processes from it. If the units differ it fails and
 * changes nothing. */
bool profile_merge(Profile *profile, Profile *other, Error *error);

/* Removes the locations and sources with no sample, call or count. Indexes held are void. */
void profile_drop_idle_code(Profile *profile);

/* Puts everything in an order that does not depend on the order of the inputs, and marks the
 * functions in use. Calls keep their order unless `sorts_calls`. Indexes held from before are
 * void. It fails if a sum has passed 64 bits. */
bool profile_finish(Profile *profile, bool sorts_calls, Error *error);

/* Starts to demangle these functions on other threads, for profile_name_functions to collect.
 * Only the first call does anything. */
void profile_name_early(Profile *profile, const IndexArray *functions, DemangleStyle style);
void profile_cancel_naming(Profile *profile);

/* Names the functions that have no name yet. Unless `names_unused`, an unused function's name is
 * its symbol. */
void profile_name_functions(Profile *profile, DemangleStyle style, bool names_unused);

/* Converts ticks at `rate` to ticks at the profile's rate. */
uint64_t profile_ticks(const Profile *profile, uint64_t ticks, double rate);
/* Converts ticks at `rate` to the profile's unit. */
static inline double ticks_to_time(uint64_t ticks, double rate)
{
    return ticks ? (double)ticks / TICK / rate : 0;
}

/* Whether inclusive time comes from stacks, rather than being estimated from call counts. */
static inline bool profile_is_measured(const Profile *profile)
{
    return profile->has_stacks && !profile->lacks_stacks;
}

/* Whether its time is the profiler's own: mcount, its helpers, or the recorder's library. */
bool profile_is_overhead(const Profile *profile, const Function *function);

/* The module that names the whole profile, or NULL. Of several programs, such as a shell and what
 * it ran, it is the one whose stacks hold the most time. */
const Module *profile_main_module(const Profile *profile);

bool function_is_unknown_caller(const Function *function);
/* Whether any call is from a known place. */
bool profile_names_callers(const Profile *profile);

void profile_drop_index(Profile *profile);
void profile_free(Profile *profile);
