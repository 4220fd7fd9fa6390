#include "model/activity.h"

#include "base/text.h"

/* Whose code a function is. The first three are those of the activities. */
typedef enum {
    CODE_MPI = ACTIVITY_MPI,
    CODE_OPENMP = ACTIVITY_OPENMP,
    CODE_TBB = ACTIVITY_TBB,
    CODE_OTHER,   /* The program's, or that of any other library. */
    CODE_SYSTEM,  /* The C library and the dynamic linker. */
    CODE_WAITING, /* Their functions that a pool of threads idles in, and the kernel. */
    CODE_YIELD,   /* Never work, even where frame pointers skip the run-time that called it. */
} Code;

/* A name is that of a file up to a dot or dash, or any start of it if it ends with a star. */
static bool is_library(const char *path, const char *const *names)
{
    const char *file = path_base(path);
    for (; *names; names++) {
        size_t length = strcspn(*names, "*");
        if (strncmp(file, *names, length) == 0 && ((*names)[length] || strchr(".-", file[length])))
            return true;
    }
    return false;
}

#define IS_LIBRARY(path, ...) is_library(path, (const char *const[]){__VA_ARGS__, NULL})

bool library_is_openmp(const char *path)
{
    return IS_LIBRARY(path, "libgomp", "libomp", "libiomp5", "libnvomp");
}

static bool is_mpi(const char *path)
{
    return IS_LIBRARY(path, "libmpi", "libmpi_*", "libmpich*", "libmpifort", "libmpicxx");
}

/* They have threads of their own, and short stacks end in them. */
static bool serves_mpi(const char *path)
{
    return IS_LIBRARY(path, "libopen-pal", "libopen-rte", "mca_*", "libmca_*", "libpmi", "libpmi2",
                      "libpmix", "libucp", "libucs", "libuct", "libuct_*", "libucc", "libfabric",
                      "libpsm2", "libibverbs", "libmlx5");
}

static Code module_code(const Module *module, bool has_mpi)
{
    const char *path = module->path;
    if (module->is_program)
        return CODE_OTHER;
    if (is_mpi(path) || (has_mpi && serves_mpi(path)))
        return CODE_MPI;
    if (library_is_openmp(path))
        return CODE_OPENMP;
    if (IS_LIBRARY(path, "libtbb", "libtbb_debug", "libtbbbind*"))
        return CODE_TBB;
    if (module->is_profiler || text_ends_with(path, ".ko") ||
        IS_LIBRARY(path, "[kernel*", "vmlinux", "[vdso*", "[unknown*", "[heap*", "[stack*",
                   "[not sampled*", "libsystem_kernel", "libanyprof"))
        return CODE_WAITING;
    return IS_LIBRARY(path, "libc", "libpthread", "ld", "libsystem_*") ? CODE_SYSTEM : CODE_OTHER;
}

bool module_is_system(const Module *module)
{
    return module_code(module, false) >= CODE_SYSTEM;
}

static bool holds_any(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
}

static Code system_code(const char *symbol)
{
    static const char *const entries[] = {"_start", "start_thread", "_pthread_start", NULL};
    static const char *const waits[] = {"pthread_", "futex", "syscall",   "sleep",  "sem_",
                                        "lll_",     "time",  "getrusage", "sched_", NULL};
    if (text_is_one_of(symbol, entries))
        return CODE_OTHER;
    if (text_ends_with(symbol, "sched_yield"))
        return CODE_YIELD;
    return holds_any(symbol, waits) ? CODE_WAITING : CODE_SYSTEM;
}

/* Its spin loops are C++, such as kmp_flag_64<..>::wait. */
static bool is_of_libomp(const char *symbol)
{
    const char *name =
        text_starts_with(symbol, "_Z") ? symbol + 2 + strspn(symbol + 2, "NKL0123456789") : symbol;
    return text_starts_with(name + strspn(name, "_"), "kmp_");
}

/* For a run-time that is linked statically. */
static Code code_by_name(const char *symbol)
{
    if (text_starts_with(symbol + (*symbol == 'P'), "MPI_"))
        return CODE_MPI;
    if (text_starts_with(symbol, "GOMP_") || text_starts_with(symbol, "gomp_") ||
        is_of_libomp(symbol))
        return CODE_OPENMP;
    return text_starts_with(symbol, "_ZN3tbb6detail2r1") ? CODE_TBB : CODE_OTHER;
}

typedef struct {
    const Profile *profile;
    uint8_t *codes; /* By function. */
    /* By module. What MPI calls in a module that uses it is a callback; any other is its helper. */
    bool *uses_mpi, *holds_mpi;
} Sorting;

/* Returns whether any function is a run-time's. */
static bool find_codes(Sorting *sorting)
{
    const Profile *profile = sorting->profile;
    bool has_mpi = false, has_runtime = false;
    FOR_EACH (module, &profile->modules)
        has_mpi |= is_mpi(module->path);
    AUTO_FREE uint8_t *of_module = allocate(profile->modules.count, sizeof *of_module);
    for (size_t i = 0; i < profile->modules.count; i++) {
        of_module[i] = module_code(&profile->modules.items[i], has_mpi);
        sorting->uses_mpi[i] = profile->modules.items[i].is_program;
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        Code code = of_module[function->module];
        if (code == CODE_SYSTEM) {
            code = system_code(function->symbol);
        } else if (code == CODE_OTHER && profile_has_stacks(profile)) {
            code = code_by_name(function->symbol);
            sorting->holds_mpi[function->module] |=
                code == CODE_MPI && !strchr(function->symbol, '@');
        }
        sorting->codes[i] = code;
        has_runtime |= code < CODE_OTHER;
    }
    return has_runtime;
}

/* Where a stack stands, from its root to one of its frames. */
typedef struct {
    uint8_t activity;
    bool is_waiting; /* A pool has entered the system, and nothing has been called back since. */
} Standing;

static Standing advance(const Sorting *sorting, Standing caller, uint32_t function)
{
    uint32_t module = sorting->profile->functions.items[function].module;
    Code code = sorting->codes[function];
    const Standing own = {ACTIVITY_OWN, false};
    if (caller.activity == ACTIVITY_MPI)
        return code == CODE_OTHER && sorting->uses_mpi[module] && !sorting->holds_mpi[module]
                   ? own
                   : caller;
    if (code <= CODE_OTHER)
        return code == CODE_OTHER ? own : (Standing){code, false};
    if (caller.activity == ACTIVITY_OWN || caller.activity == ACTIVITY_UNPLACED)
        return code == CODE_YIELD ? (Standing){ACTIVITY_UNPLACED, false} : caller;
    /* A region that ends with a jump to memset or free has left no frame of its own. */
    return code == CODE_SYSTEM && !caller.is_waiting ? own : (Standing){caller.activity, true};
}

static void find_users_of_mpi(Sorting *sorting)
{
    const Profile *profile = sorting->profile;
    const Function *functions = profile->functions.items;
    FOR_EACH (stack, &profile->stacks) {
        uint32_t callee = function_at(profile, stack->location);
        if (stack->caller == NO_INDEX || sorting->codes[callee] != CODE_MPI ||
            code_by_name(functions[callee].symbol) != CODE_MPI)
            continue;
        uint32_t caller = function_at(profile, profile->stacks.items[stack->caller].location);
        sorting->uses_mpi[functions[caller].module] = true;
    }
}

ActivityStep *activity_steps(const Profile *profile)
{
    AUTO_FREE uint8_t *codes = allocate(profile->functions.count, sizeof *codes);
    AUTO_FREE bool *uses_mpi = allocate(profile->modules.count, sizeof *uses_mpi);
    AUTO_FREE bool *holds_mpi = allocate(profile->modules.count, sizeof *holds_mpi);
    Sorting sorting = {profile, codes, uses_mpi, holds_mpi};
    if (!find_codes(&sorting))
        return NULL;
    find_users_of_mpi(&sorting);
    ActivityStep *steps = allocate(profile->functions.count, sizeof *steps);
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        for (unsigned state = 0; state < ACTIVITY_STATES; state++) {
            Standing next =
                advance(&sorting, (Standing){state % ACTIVITY_COUNT, state >= ACTIVITY_COUNT}, i);
            steps[i].next[state] = next.activity + (next.is_waiting ? ACTIVITY_COUNT : 0);
        }
    }
    return steps;
}

/* `states` is by stack. */
static uint8_t state_at(const Profile *profile, const ActivityStep *steps, const uint8_t *states,
                        Stack frame)
{
    uint8_t caller = frame.caller == NO_INDEX ? ACTIVITY_UNPLACED : states[frame.caller];
    return steps[function_at(profile, frame.location)].next[caller];
}

uint8_t *sample_activities(const Profile *profile)
{
    AUTO_FREE ActivityStep *steps = activity_steps(profile);
    if (!steps)
        return NULL;
    AUTO_FREE uint8_t *states = allocate(profile->stacks.count, sizeof *states);
    for (size_t i = 0; i < profile->stacks.count; i++)
        states[i] = state_at(profile, steps, states, profile->stacks.items[i]);
    uint8_t *activities = allocate(profile->samples.count, sizeof *activities);
    bool has_runtime = false;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        activities[i] = state_at(profile, steps, states, (Stack){sample->location, sample->stack}) %
                        ACTIVITY_COUNT;
        has_runtime |= activities[i] != ACTIVITY_OWN && activities[i] != ACTIVITY_UNPLACED;
    }
    if (has_runtime)
        return activities;
    free(activities);
    return NULL;
}

static const struct {
    const char *key, *title;
} activity_names[] = {
    [ACTIVITY_OWN] = {"own", "Own work"},           [ACTIVITY_MPI] = {"mpi", "MPI"},
    [ACTIVITY_OPENMP] = {"openmp", "OpenMP"},       [ACTIVITY_TBB] = {"tbb", "TBB"},
    [ACTIVITY_UNPLACED] = {"unplaced", "Unplaced"},
};

const char *activity_key(Activity activity)
{
    return activity_names[activity].key;
}

const char *activity_title(Activity activity)
{
    return activity_names[activity].title;
}
