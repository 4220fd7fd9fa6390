#include "report/labels.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "names/invented.h"
#include "names/short_names.h"

/* Returns whether each text is equal to another. NULL equals nothing. */
static bool *find_repeats(const char *const *texts, size_t count)
{
    bool *is_repeated = allocate(count, sizeof *is_repeated);
    CLEANUP(hash_free) HashIndex index = {0};
    for (size_t i = 0; i < count; i++) {
        if (!texts[i])
            continue;
        uint32_t hash = hash_bytes(texts[i], strlen(texts[i]));
        HashProbe probe = hash_probe(&index, hash);
        for (uint32_t at; !is_repeated[i] && hash_next(&probe, &at);)
            if (texts[at] && text_equal(texts[at], texts[i]))
                is_repeated[at] = is_repeated[i] = true;
        if (!is_repeated[i])
            hash_insert(&index, hash, i);
    }
    return is_repeated;
}

const char *qualified_name(Arena *arena, const char *name, const char *qualifier)
{
    return qualifier ? arena_format(arena, "%s [%s]", name, text_printable(arena, qualifier))
                     : name;
}

const char **function_qualifiers(Arena *arena, const Profile *profile)
{
    const Function *functions = profile->functions.items;
    size_t count = profile->functions.count;
    AUTO_FREE const char **texts = allocate(count, sizeof *texts);
    for (size_t i = 0; i < count; i++)
        texts[i] = functions[i].is_used ? functions[i].name : NULL;
    AUTO_FREE bool *shares_name = find_repeats(texts, count);

    for (size_t i = 0; i < count; i++) {
        const char *module = profile->modules.items[functions[i].module].path;
        /* A global's file is looked up only for some reports, but a snapshot always has it. */
        bool has_file =
            functions[i].file && (functions[i].is_local || functions[i].address == NO_ADDRESS);
        texts[i] = !shares_name[i] ? NULL : has_file ? functions[i].file : module;
    }
    const char **qualifiers = shorten_paths(texts, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = shares_name[i] ? qualified_name(arena, functions[i].name, qualifiers[i]) : NULL;
    AUTO_FREE bool *shares_place = find_repeats(texts, count);

    for (size_t i = 0; i < count; i++) {
        if (!shares_place[i])
            continue;
        const char *place = qualifiers[i] ? qualifiers[i] : "";
        qualifiers[i] = functions[i].address == NO_ADDRESS
                            ? arena_format(arena, "%s#%zu", place, i + 1)
                            : arena_format(arena, "%s:0x%" PRIx64, place, functions[i].address);
        texts[i] = qualified_name(arena, functions[i].name, qualifiers[i]);
    }
    /* Two builds of a module can have one path. */
    AUTO_FREE bool *shares_address = find_repeats(texts, count);
    for (size_t i = 0; i < count; i++)
        if (shares_address[i])
            qualifiers[i] = arena_format(arena, "%s#%zu", qualifiers[i], i + 1);
    return qualifiers;
}

const char **short_labels(Arena *arena, const Profile *profile, const uint32_t *functions,
                          size_t count)
{
    AUTO_FREE const char **qualifiers = function_qualifiers(arena, profile);
    AUTO_FREE const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = profile->functions.items[functions[i]].name;
    const char **labels = shorten_names(arena, names, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = qualified_name(arena, labels[i], qualifiers[functions[i]]);
    return labels;
}

/* The named function that leads to the most time in one without a name. */
typedef struct {
    uint32_t function, count; /* The latter is of all that lead there. */
    double weight;
} Entrance;

typedef struct {
    const Profile *profile;
    uint32_t *named;     /* By stack: its innermost function that has a name. */
    Entrance *entrances; /* By function. */
    PairMap ways;
    ARRAY(double) weights; /* One for each of those. */
} Entering;

static void enter(Entering *entering, uint32_t location, uint32_t stack, double weight)
{
    uint32_t function = function_at(entering->profile, location);
    uint32_t caller = stack == NO_INDEX ? NO_INDEX : entering->named[stack];
    if (caller == NO_INDEX || !entering->profile->functions.items[function].is_invented)
        return;
    Entrance *entrance = &entering->entrances[function];
    uint32_t *way = pair_map_slot(&entering->ways, function, caller);
    if (*way == NO_INDEX) {
        *way = (uint32_t)entering->weights.count;
        ARRAY_PUSH(&entering->weights, 0);
        entrance->count++;
    }
    double sum = entering->weights.items[*way] += weight;
    if (entrance->count == 1 || sum > entrance->weight)
        *entrance = (Entrance){caller, entrance->count, sum};
}

static Entrance *find_entrances(const Profile *profile)
{
    AUTO_FREE uint32_t *named = allocate_indexes(profile->stacks.count);
    Entering entering = {.profile = profile,
                         .named = named,
                         .entrances = allocate(profile->functions.count, sizeof(Entrance))};
    for (size_t i = 0; i < profile->stacks.count; i++) {
        Stack frame = profile->stacks.items[i];
        uint32_t function = function_at(profile, frame.location);
        if (!profile->functions.items[function].is_invented)
            named[i] = function;
        else if (frame.caller != NO_INDEX)
            named[i] = named[frame.caller];
        enter(&entering, frame.location, frame.caller, 0);
    }
    FOR_EACH (sample, &profile->samples)
        enter(&entering, sample->location, sample->stack, (double)sample_weight(profile, sample));
    pair_map_free(&entering.ways);
    ARRAY_FREE(&entering.weights);
    return entering.entrances;
}

const char **row_labels(Arena *arena, const Profile *profile, const uint32_t *functions,
                        size_t count)
{
    AUTO_FREE Entrance *entrances = NULL;
    AUTO_ARRAY IndexArray all = {0}, unnamed = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&all, functions[i]);
    for (size_t i = 0; i < count; i++) {
        if (!symbol_is_unnamed_code(profile->functions.items[functions[i]].symbol))
            continue;
        entrances = entrances ? entrances : find_entrances(profile);
        if (entrances[functions[i]].count) {
            ARRAY_PUSH(&unnamed, (uint32_t)i);
            ARRAY_PUSH(&all, entrances[functions[i]].function);
        }
    }
    const char **labels = short_labels(arena, profile, all.items, all.count);
    const char **caller = labels + count;
    FOR_EACH (row, &unnamed)
        labels[*row] = arena_format(arena, "%s" UNDER_MARK "%s%s", labels[*row], *caller++,
                                    entrances[functions[*row]].count > 1 ? " and others" : "");
    return labels;
}

const char *module_place(Arena *arena, const char *path)
{
    return *path == '[' || *path == '<' ? path : arena_format(arena, "(%s)", path);
}

const char **process_labels(Arena *arena, const Profile *profile)
{
    size_t count = profile->processes.count;
    AUTO_FREE const char **names = allocate(count, sizeof *names);
    bool has_hosts = false;
    for (size_t i = 0; i < count; i++) {
        names[i] = profile->processes.items[i].name;
        has_hosts |= profile->processes.items[i].host != profile->processes.items->host;
    }
    const char **labels = shorten_paths(names, count);
    for (size_t i = 0; i < count; i++) {
        const Process *process = &profile->processes.items[i];
        if (process->command)
            labels[i] = process->name;
        else if (process->has_rank)
            labels[i] = arena_format(arena, "rank %" PRIu32 " %s", process->rank, labels[i]);
        if (process->host && has_hosts)
            labels[i] = arena_format(arena, "%s on %s", labels[i], process->host);
        labels[i] = text_printable(arena, labels[i]);
    }
    AUTO_FREE bool *is_repeated = find_repeats(labels, count);
    for (size_t i = 0; i < count; i++)
        if (is_repeated[i])
            labels[i] = arena_format(arena, "%s [#%zu]", labels[i], i + 1);
    return labels;
}

const char *metric_title(const char *metric)
{
    static const char *const titles[][2] = {{METRIC_CPU, "CPU time"},
                                            {METRIC_WAIT, "waiting time"},
                                            {METRIC_WALL, "wall time"},
                                            {METRIC_RUNNABLE, "time waiting for a CPU"}};
    for (size_t i = 0; i < LENGTH_OF(titles); i++)
        if (text_equal(metric, titles[i][0]))
            return titles[i][1];
    return metric;
}

int metric_decimals(const Metric *metric)
{
    if (metric_counts_events(metric))
        return 0;
    return (int)fmin(fmax(round(log10(metric->rate)), 2),
                     metric->clock.sampling == SAMPLED_AT_RATE ? 9 : 4);
}

const char *inclusive_method(const Graph *graph)
{
    if (!graph->is_measured)
        return "estimated from call counts";
    return graph->has_stacks ? "measured from stacks" : "measured call by call";
}
