#include "analysis/compare/trials.h"

#include <math.h>

#include "analysis/select/narrow.h"
#include "base/numbers.h"
#include "base/text.h"
#include "names/clones.h"
#include "names/match_names.h"

/* What one of a profile's functions adds to the comparison. */
typedef struct {
    uint32_t identity; /* NO_INDEX if it is unused or overhead. */
    bool is_piece, is_uncounted;
    double time, calls, self_calls;
    double entries; /* Calls from any other symbol, which is what a process's figures count. */
} Part;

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

static Part *identify_functions(Trials *trials, const Profile *profile)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_FREE Identity *modules = allocate(profile->modules.count, sizeof *modules);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const Module *module = &profile->modules.items[i];
        modules[i] = identity_in_module(trials, module);
        trials->lacks_modules |= module->is_program && !module->arch;
    }
    Part *parts = allocate(profile->functions.count, sizeof *parts);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        parts[i].identity = NO_INDEX;
        if (!function->is_used || profile_is_overhead(profile, function))
            continue;
        Origin origin = name_origin(&scratch, function->name);
        Identity identity = modules[function->module];
        identity.name = string_set_intern(&trials->strings, origin.name);
        identity.file = string_set_intern(&trials->strings, function->file);
        parts[i] = (Part){.identity = add_identity(trials, identity),
                          .is_piece = origin.is_piece,
                          .is_uncounted = !identity.has_counts};
    }
    return parts;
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
static void separate_files(Trials *trials, const Profile *profile, const Part *parts)
{
    CLEANUP(pair_map_free) PairMap first_by_tail = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        /* A piece may begin with inlined code, and so seem to be from another file. */
        if (parts[i].identity == NO_INDEX || parts[i].is_piece)
            continue;
        Identity *identity = &trials->identities.items[parts[i].identity];
        uint64_t module = profile->functions.items[i].module;
        uint64_t tail = NO_INDEX;
        for (unsigned depth = 1;; depth++) {
            uint32_t *first = pair_map_slot(&first_by_tail, (uintptr_t)identity->stable_name,
                                            module << 32 | tail);
            if (*first == NO_INDEX)
                *first = parts[i].identity;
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
static void notice_repeated_symbols(Trials *trials, const Profile *profile, const Part *parts)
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
        const uint32_t pair[] = {parts[first].identity, parts[i].identity};
        for (size_t j = 0; j < LENGTH_OF(pair); j++)
            if (pair[j] != NO_INDEX)
                deepen(&trials->identities.items[pair[j]], 1);
    }
}

static void notice_clones(Trials *trials, const Profile *profile, const TrialSource *source)
{
    const char *clone = NULL;
    FOR_EACH (function, &profile->functions)
        if (!clone && function->is_used && profile->modules.items[function->module].is_program &&
            name_has_clone_suffix(function->symbol, CLONE_HIDDEN_BY_GNU))
            clone = function->symbol;
    if (source->is_text && !clone && !trials->text_without_clones)
        trials->text_without_clones = string_set_intern(&trials->strings, source->name);
    if (!source->is_text && !trials->clone)
        trials->clone = string_set_intern(&trials->strings, clone);
}

static void add_up_parts(const Profile *profile, Part *parts)
{
    const Location *locations = profile->locations.items;
    FOR_EACH (sample, &profile->samples) /* In ticks for now, which add up exactly. */
        parts[locations[sample->location].function].time +=
            (double)profile_ticks(profile, sample->ticks, sample->rate);
    for (size_t i = 0; i < profile->functions.count; i++)
        parts[i].time = parts[i].time / TICK / profile->rate;
    FOR_EACH (call, &profile->calls) {
        const Part *caller = &parts[locations[call->site].function];
        Part *callee = &parts[call->callee];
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
static void discount_pieces(const Trials *trials, const Profile *profile, Part *parts)
{
    AUTO_FREE bool *is_called = allocate(trials->identities.count, sizeof *is_called);
    const Part *end = parts + profile->functions.count;
    for (const Part *part = parts; part < end; part++)
        if (part->identity != NO_INDEX && !part->is_piece && part->calls > 0)
            is_called[part->identity] = true;
    for (Part *part = parts; part < end; part++)
        if (part->is_piece && is_called[part->identity])
            part->calls = 0;
}

static void observe(Trial *trial, Observation observation)
{
    if (observation.identity == NO_INDEX)
        return;
    ARRAY_PUSH(&trial->observations, observation);
    trial->time += observation.time;
    trial->samples += observation.time * trial->rate;
}

static void observe_sum(Trial *trial, const Profile *profile, const Part *parts)
{
    for (const Part *part = parts; part < parts + profile->functions.count; part++)
        observe(trial, (Observation){part->identity, part->time, part->calls, part->self_calls,
                                     part->is_uncounted});
}

/* A process keeps no arcs, so its calls are split as the sum's are. That is exact for repeats. */
static void observe_process(Trial *trial, const Process *process, const Part *parts,
                            size_t processes)
{
    FOR_EACH (figure, &process->figures) {
        const Part *part = &parts[figure->function];
        double weight =
            part->entries > 0 ? (double)figure->calls / part->entries : 1 / (double)processes;
        observe(trial, (Observation){part->identity, ticks_to_time(figure->ticks, process->rate),
                                     round(weight * part->calls), round(weight * part->self_calls),
                                     part->is_uncounted});
    }
}

static void start_sum(Trials *trials, const Profile *profile, const TrialSource *source)
{
    size_t processes = profile->processes.count;
    Trial trial = {.name = string_set_intern(&trials->strings, source->name),
                   .side = source->side,
                   .processes = source->is_text && processes == 1 ? 0 : processes,
                   .rate = profile->rate,
                   .has_time = profile->has_time};
    FOR_EACH (sample, &profile->samples) { /* The coarsest clock sets the sampling noise. */
        trial.rate = SMALLER(trial.rate, sample->rate);
        trial.has_samples |= sample->ticks > 0;
    }
    FOR_EACH (call, &profile->calls)
        trial.has_calls |= call->count > 0;
    ARRAY_PUSH(&trials->list, trial);
}

static void start_process(Trials *trials, const Profile *profile, const TrialSource *source,
                          const Process *process)
{
    AUTO_FREE char *name = format_string("%s (%s)", source->name, path_base(process->name));
    Trial trial = {.name = string_set_intern(&trials->strings, name),
                   .side = source->side,
                   .processes = 1,
                   .rate = process->rate,
                   .has_time = profile->has_time && process->rate > 0,
                   .has_samples = process->ticks > 0};
    FOR_EACH (figure, &process->figures)
        trial.has_calls |= figure->calls > 0;
    ARRAY_PUSH(&trials->list, trial);
}

static bool agree_on_unit(Trials *trials, const Profile *profile, const char *name, Error *error)
{
    if (!profile->has_time)
        return true;
    if (!trials->unit) {
        trials->unit = string_set_intern(&trials->strings, profile->unit);
        trials->unit_source = string_set_intern(&trials->strings, name);
    }
    return text_equal(trials->unit, profile->unit) ||
           FAIL(error, "%s is measured in %s and %s in %s; compare profiles of one unit",
                trials->unit_source, trials->unit, name, profile->unit);
}

bool trials_add(Trials *trials, Profile *profile, const TrialSource *source,
                Diagnostics *diagnostics, Error *error)
{
    size_t first = trials->list.count, processes = profile->processes.count;
    bool splits = source->splits_processes && processes > 1;
    for (size_t i = 0; splits && i < processes; i++)
        start_process(trials, profile, source, &profile->processes.items[i]);
    if (!splits)
        start_sum(trials, profile, source);
    if (!agree_on_unit(trials, profile, source->name, error) ||
        !profile_narrow(profile, source->focus, source->ignore, diagnostics, error))
        return false;

    AUTO_FREE Part *parts = identify_functions(trials, profile);
    separate_files(trials, profile, parts);
    notice_repeated_symbols(trials, profile, parts);
    notice_clones(trials, profile, source);
    add_up_parts(profile, parts);
    trials->lacks_self_calls |= source->lacks_callers;
    if (source->lacks_callers)
        discount_pieces(trials, profile, parts);
    Trial *started = &trials->list.items[first];
    for (size_t i = 0; splits && i < processes; i++)
        observe_process(&started[i], &profile->processes.items[i], parts, processes);
    if (!splits)
        observe_sum(started, profile, parts);
    return true;
}

void trials_free(Trials *trials)
{
    FOR_EACH (trial, &trials->list)
        ARRAY_FREE(&trial->observations);
    ARRAY_FREE(&trials->list);
    ARRAY_FREE(&trials->identities);
    pair_map_free(&trials->identity_index);
    string_set_free(&trials->strings);
}
