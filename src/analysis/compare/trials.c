#include "analysis/compare/trials.h"

#include <math.h>

#include "analysis/graph/split.h"
#include "base/numbers.h"
#include "base/text.h"
#include "names/clones.h"
#include "names/invented.h"
#include "names/match_names.h"

/* What one of a profile's functions adds to the comparison. */
typedef struct {
    uint32_t identity; /* NO_INDEX if it is unused or overhead. */
    bool is_piece, is_uncounted;
    double time, calls, self_calls;
    double entries; /* Calls from any other symbol, which is what a process's figures count. */
} Contribution;

static uint32_t add_identity(Trials *trials, Identity identity)
{
    uint64_t file = identity.file ? string_set_find(&trials->strings, identity.file) : NO_INDEX;
    uint64_t module = string_set_find(&trials->strings, identity.module);
    uint64_t name = string_set_find(&trials->strings, identity.name);
    uint32_t *slot =
        pair_map_slot(&trials->identity_index, name << 1 | !identity.library, file << 32 | module);
    if (*slot == NO_INDEX) {
        CLEANUP(arena_free) Arena scratch = {0};
        identity.stable_name =
            string_set_intern(&trials->strings, name_without_serials(&scratch, identity.name));
        *slot = (uint32_t)trials->identities.count;
        ARRAY_PUSH(&trials->identities, identity);
    }
    trials->identities.items[*slot].has_counts |= identity.has_counts;
    return *slot;
}

static Identity identity_in_module(Trials *trials, const Module *module)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *library = module->is_program ? NULL : library_stem(&scratch, module->path);
    return (Identity){.module = string_set_intern(&trials->strings, path_base(module->path)),
                      .library = string_set_intern(&trials->strings, library),
                      .has_counts = module->counts_calls};
}

static Contribution *identify_functions(Trials *trials, const Profile *profile)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_FREE Identity *modules = allocate(profile->modules.count, sizeof *modules);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const Module *module = &profile->modules.items[i];
        modules[i] = identity_in_module(trials, module);
        trials->lacks_modules |= module->is_program && !module->arch;
    }
    Contribution *shares = allocate(profile->functions.count, sizeof *shares);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        shares[i].identity = NO_INDEX;
        if (!function->is_used || profile_is_overhead(profile, function))
            continue;
        /* The name of unnamed code has that of its file, which may differ between the sides. */
        Origin origin = name_origin(
            &scratch, symbol_is_unnamed_code(function->symbol) ? function->symbol : function->name);
        Identity identity = modules[function->module];
        identity.has_counts &= !function_lacks_counts(function);
        identity.name = string_set_intern(&trials->strings, origin.name);
        identity.file = string_set_intern(&trials->strings, function->file);
        shares[i] = (Contribution){.identity = add_identity(trials, identity),
                                   .is_piece = origin.is_piece,
                                   .is_uncounted = !identity.has_counts};
    }
    return shares;
}

/* How many of their last components tell two paths apart; 0 if they are one path. */
static unsigned distinguishing_depth(const char *a, const char *b)
{
    if (!a || !b || a == b)
        return a != b;
    unsigned depth = 1;
    while (text_equal(path_tail(a, depth), path_tail(b, depth)))
        depth++;
    return depth;
}

static void deepen(Identity *identity, unsigned depth)
{
    identity->file_depth = LARGER(identity->file_depth, depth);
}

/* Each function is held against the first namesake whose path ends alike, to any depth. */
static void separate_files(Trials *trials, const Profile *profile, const Contribution *shares)
{
    CLEANUP(pair_map_free) PairMap first_by_tail = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        /* A piece may begin with inlined code, and so seem to be from another file. */
        if (shares[i].identity == NO_INDEX || shares[i].is_piece)
            continue;
        Identity *identity = &trials->identities.items[shares[i].identity];
        uint64_t module = profile->functions.items[i].module;
        uint64_t tail = NO_INDEX;
        for (unsigned depth = 1;; depth++) {
            uint32_t *first = pair_map_slot(&first_by_tail, (uintptr_t)identity->stable_name,
                                            module << 32 | tail);
            if (*first == NO_INDEX)
                *first = shares[i].identity;
            const char *other = trials->identities.items[*first].file;
            deepen(identity, distinguishing_depth(identity->file, other));
            if (!identity->file ||
                (depth > 1 && path_tail(identity->file, depth - 1) == identity->file))
                break;
            tail = string_set_add(&trials->strings, path_tail(identity->file, depth));
        }
    }
}

/* A symbol that occurs twice shows a namesake even if that one never ran or has no file. */
static void notice_repeated_symbols(Trials *trials, const Profile *profile,
                                    const Contribution *shares)
{
    CLEANUP(hash_free) HashIndex seen = {0};
    const Function *functions = profile->functions.items;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        uint32_t hash = hash_bytes(functions[i].symbol, strlen(functions[i].symbol));
        uint32_t first = NO_INDEX;
        HashProbe probe = hash_probe(&seen, hash);
        for (uint32_t at; first == NO_INDEX && hash_next(&probe, &at);)
            if (functions[at].module == functions[i].module &&
                text_equal(functions[at].symbol, functions[i].symbol))
                first = at;
        if (first == NO_INDEX) {
            hash_insert(&seen, hash, i);
            continue;
        }
        const uint32_t pair[] = {shares[first].identity, shares[i].identity};
        for (size_t j = 0; j < LENGTH_OF(pair); j++)
            if (pair[j] != NO_INDEX)
                deepen(&trials->identities.items[pair[j]], 1);
    }
}

/* Clones on one side may be hidden on the other. */
static void remember_clones(Trials *trials, const Profile *profile, const TrialSource *source)
{
    if (profile->may_hide_clones && !trials->text_without_clones)
        trials->text_without_clones = string_set_intern(&trials->strings, source->name);
    FOR_EACH (function, &profile->functions)
        if (!trials->clone && !source->is_text && function->is_used &&
            profile->modules.items[function->module].is_program &&
            name_has_clone_suffix(function->symbol, CLONE_HIDDEN_BY_GNU))
            trials->clone = string_set_intern(&trials->strings, function->symbol);
}

static SeenModule *seen_module(Trials *trials, const char *name)
{
    FOR_EACH (known, &trials->modules)
        if (known->name == name)
            return known;
    ARRAY_PUSH(&trials->modules, (SeenModule){.name = name});
    return ARRAY_LAST(&trials->modules);
}

static void remember_modules(Trials *trials, const Profile *profile, const Contribution *shares,
                             const char *trial)
{
    /* A file of names may state no architecture, and have a few rows without a name. */
    AUTO_FREE bool *has_names = allocate(profile->modules.count, sizeof *has_names);
    FOR_EACH (function, &profile->functions)
        has_names[function->module] |= !function->is_invented;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (shares[i].identity == NO_INDEX || shares[i].time == 0)
            continue;
        const char *library = trials->identities.items[shares[i].identity].library;
        SeenModule *seen = seen_module(
            trials, library ? library : string_set_intern(&trials->strings, "the program"));
        bool is_whole =
            !has_names[function->module] && !profile->modules.items[function->module].arch;
        const char **first = is_whole ? &seen->unnamed_in : &seen->named_in;
        *first = *first ? *first : trial;
    }
}

static void add_up_shares(const Profile *profile, Contribution *shares)
{
    const Location *locations = profile->locations.items;
    FOR_EACH (sample, &profile->samples) /* As weights for now, which add up exactly. */
        shares[locations[sample->location].function].time += (double)sample_weight(profile, sample);
    for (size_t i = 0; i < profile->functions.count; i++)
        shares[i].time = shares[i].time / profile->metric.clock.tick / profile->metric.clock.rate;
    FOR_EACH (call, &profile->calls) {
        const Contribution *caller = &shares[locations[call->site].function];
        Contribution *callee = &shares[call->callee];
        double count = (double)call->count;
        if (caller != callee)
            callee->entries += count;
        if (caller->identity != callee->identity)
            callee->calls += count;
        else if (!callee->is_piece || caller->is_piece)
            callee->self_calls += count;
    }
}

/* With no arcs to go by, a piece is taken to be entered from its origin, if that was called. */
static void discount_pieces(const Trials *trials, const Profile *profile, Contribution *shares)
{
    AUTO_FREE bool *is_called = allocate(trials->identities.count, sizeof *is_called);
    const Contribution *end = shares + profile->functions.count;
    for (const Contribution *share = shares; share < end; share++)
        if (share->identity != NO_INDEX && !share->is_piece && share->calls > 0)
            is_called[share->identity] = true;
    for (Contribution *share = shares; share < end; share++)
        if (share->is_piece && is_called[share->identity])
            share->calls = 0;
}

static void observe(Trial *trial, Observation observation)
{
    if (observation.identity == NO_INDEX)
        return;
    ARRAY_PUSH(&trial->observations, observation);
    trial->time += observation.time;
    trial->samples += observation.time * trial->rate;
}

static void observe_sum(Trial *trial, const Profile *profile, const Contribution *shares)
{
    for (const Contribution *share = shares; share < shares + profile->functions.count; share++)
        observe(trial, (Observation){share->identity, share->time, share->calls, share->self_calls,
                                     share->is_uncounted});
}

/* A process's calls are split as the sum's are. That is exact for repeats. */
static void observe_process(Trial *trial, const Split *split, size_t process,
                            const Contribution *shares)
{
    FOR_EACH (figure, &split->parts.items[process].figures) {
        const Contribution *share = &shares[figure->function];
        double weight = share->entries > 0 ? (double)figure->calls / share->entries
                                           : 1 / (double)split->parts.count;
        observe(trial,
                (Observation){share->identity, profile_amount(split->profile, figure->weight),
                              round(weight * share->calls), round(weight * share->self_calls),
                              share->is_uncounted});
    }
}

/* The coarsest clock sets the sampling noise. */
static double coarser_rate(const Profile *profile, uint32_t index, double rate)
{
    const Clock *clock = &profile->clocks.items[index];
    return clock->scale > 0 && clock->sampling == SAMPLED_AT_RATE ? fmin(rate, clock->rate) : rate;
}

/* Where the input does not say how many samples it has, none is taken to be less than the least. */
static double assumed_rate(const Profile *profile)
{
    uint64_t least = UINT64_MAX;
    FOR_EACH (sample, &profile->samples)
        least = SMALLER(least, sample_weight(profile, sample));
    return profile->samples.count ? 1 / profile_amount(profile, LARGER(least, 1)) : INFINITY;
}

static Trial whole_trial(Trials *trials, const Profile *profile, const TrialSource *source)
{
    size_t processes = profile->processes.count;
    Trial trial = {.name = string_set_intern(&trials->strings, source->name),
                   .selection = string_set_intern(&trials->strings, profile->selection),
                   .side = source->side,
                   .processes = source->is_text && processes == 1 ? 0 : processes,
                   .rate = profile->metric.lacks_counts
                               ? fmin(profile->metric.rate, assumed_rate(profile))
                               : profile->metric.rate,
                   .is_exact = profile->metric.is_exact,
                   .elapsed = profile->selection ? 0 : profile_elapsed(profile),
                   .has_time = profile_has_time(profile),
                   .has_samples = source->had_samples,
                   .has_calls = source->had_calls && profile->counts_calls};
    FOR_EACH (sample, &profile->samples)
        trial.rate = coarser_rate(profile, sample->clock, trial.rate);
    FOR_EACH (function, &profile->functions)
        if (function->has_unknown_calls && function->is_used && !trial.divided)
            trial.divided = string_set_intern(&trials->strings, function->name);
    return trial;
}

static Trial process_trial(Trials *trials, Trial whole, const Split *split, size_t index)
{
    const Profile *profile = split->profile;
    const Process *process = &profile->processes.items[index];
    AUTO_FREE char *name = format_string("%s (%s)", whole.name, path_base(process->name));
    bool is_cut = profile->selection, has_calls = is_cut;
    FOR_EACH (figure, &split->parts.items[index].figures)
        has_calls |= figure->calls > 0;
    Trial trial = whole;
    trial.name = string_set_intern(&trials->strings, name);
    trial.processes = 1;
    trial.elapsed = is_cut ? 0 : (double)process->elapsed / 1e9;
    trial.rate = profile->metric.rate;
    FOR_EACH (clock, &process->clocks)
        trial.rate = coarser_rate(profile, *clock, trial.rate);
    trial.has_time = process->clocks.count;
    trial.has_samples &= is_cut || split->parts.items[index].weight > 0;
    trial.has_calls &= has_calls;
    return trial;
}

static bool agree_on_metric(Trials *trials, const Profile *profile, const char *name, Error *error)
{
    const Metric *metric = &profile->metric;
    if (!profile_has_time(profile))
        return true;
    if (!trials->unit) {
        trials->metric = string_set_intern(&trials->strings, metric->name);
        trials->unit = string_set_intern(&trials->strings, metric->unit);
        trials->unit_source = string_set_intern(&trials->strings, name);
    }
    if (!text_equal(trials->unit, metric->unit))
        return FAIL(error, "%s is measured in %s and %s in %s; compare profiles of one unit",
                    trials->unit_source, trials->unit, name, metric->unit);
    return text_equal(trials->metric, metric->name) ||
           FAIL(error, "%s measures %s and %s measures %s; choose one that both have with --metric",
                trials->unit_source, trials->metric, name, metric->name);
}

static bool add_processes(Trials *trials, Trial whole, const Profile *profile,
                          const Contribution *shares, Error *error)
{
    SplitOptions options = {.has_calls = true};
    if (!split_check(profile, options, error))
        return FAIL_WITHIN(error, "%s", whole.name);
    CLEANUP(split_free) Split split = split_make(profile, options);
    for (size_t i = 0; i < split.parts.count; i++) {
        ARRAY_PUSH(&trials->list, process_trial(trials, whole, &split, i));
        observe_process(ARRAY_LAST(&trials->list), &split, i, shares);
    }
    return true;
}

static void add_paths(SidePaths *paths, const Profile *profile, const TrialSource *source,
                      const Contribution *shares)
{
    AUTO_FREE PathRole *roles = allocate(profile->functions.count, sizeof *roles);
    for (size_t i = 0; i < profile->functions.count; i++)
        roles[i] = (PathRole){shares[i].identity, shares[i].is_piece};
    side_paths_add(paths, profile, roles, source->side,
                   source->splits_processes ? LARGER(profile->processes.count, 1) : 1);
}

bool trials_add(Trials *trials, const Profile *profile, const TrialSource *source, Error *error)
{
    if (!agree_on_metric(trials, profile, source->name, error))
        return false;
    Trial whole = whole_trial(trials, profile, source);
    AUTO_FREE Contribution *shares = identify_functions(trials, profile);
    separate_files(trials, profile, shares);
    notice_repeated_symbols(trials, profile, shares);
    add_up_shares(profile, shares);
    remember_clones(trials, profile, source);
    remember_modules(trials, profile, shares, whole.name);
    trials->lacks_self_calls |= source->lacks_callers;
    if (source->lacks_callers)
        discount_pieces(trials, profile, shares);
    if (trials->paths)
        add_paths(trials->paths, profile, source, shares);
    if (source->splits_processes && profile->processes.count > 1)
        return add_processes(trials, whole, profile, shares, error);
    observe_sum(&whole, profile, shares);
    ARRAY_PUSH(&trials->list, whole);
    return true;
}

void trials_free(Trials *trials)
{
    FOR_EACH (trial, &trials->list)
        ARRAY_FREE(&trial->observations);
    ARRAY_FREE(&trials->list);
    ARRAY_FREE(&trials->identities);
    ARRAY_FREE(&trials->modules);
    pair_map_free(&trials->identity_index);
    string_set_free(&trials->strings);
}
