#include "model/builder.h"

#include "base/numbers.h"
#include "base/text.h"

const char *profile_text(Profile *profile, const char *text)
{
    if (!text)
        return NULL;
    /* A function's lines name the same file over and over. */
    if (profile->latest_text && text_equal(text, profile->latest_text))
        return profile->latest_text;
    profile->latest_text = string_set_intern(&profile->strings, text);
    return profile->latest_text;
}

/* Defines find_or_add_<field>, which returns the index of the item of profile-><field> that is
 * equal to `key`, or else of `key` once appended. It needs hash_<field> and same_<field>. */
#define DEFINE_FIND_OR_ADD(Type, field)                                               \
    static uint32_t find_or_add_##field(Profile *profile, const Type *key)            \
    {                                                                                 \
        if (!profile->index.all_are_new) {                                            \
            HashIndex *index = &profile->index.field;                                 \
            while (index->count < profile->field.count)                               \
                hash_insert(index, hash_##field(&profile->field.items[index->count]), \
                            index->count);                                            \
            HashProbe probe = hash_probe(index, hash_##field(key));                   \
            for (uint32_t at; hash_next(&probe, &at);)                                \
                if (same_##field(&profile->field.items[at], key))                     \
                    return at;                                                        \
        }                                                                             \
        ARRAY_PUSH(&profile->field, *key);                                            \
        return (uint32_t)profile->field.count - 1;                                    \
    }

static uint32_t hash_modules(const Module *module)
{
    if (module->build_id || !module->symbol_count)
        return hash_pair((uintptr_t)(module->build_id ? module->build_id : module->path),
                         (uintptr_t)module->arch);
    const char *name = path_base(module->path);
    return hash_pair(hash_bytes(name, strlen(name)), module->symbol_count);
}

static bool same_modules(const Module *a, const Module *b)
{
    if (a->build_id || b->build_id)
        return a->build_id == b->build_id && a->arch == b->arch;
    if (a->arch != b->arch || a->symbol_count != b->symbol_count)
        return false;
    /* Each node of a cluster may know the program by another path. */
    return a->symbol_count ? text_equal(path_base(a->path), path_base(b->path))
                           : a->path == b->path;
}

DEFINE_FIND_OR_ADD(Module, modules)

uint32_t profile_module(Profile *profile, Module module)
{
    module.path = profile_text(profile, module.path);
    module.format = profile_text(profile, module.format);
    module.arch = profile_text(profile, module.arch);
    module.build_id = profile_text(profile, module.build_id);
    uint32_t index = find_or_add_modules(profile, &module);
    Module *known = &profile->modules.items[index];
    /* One build may be known by several paths; the choice must not depend on their order. */
    if (text_compare(module.path, known->path) < 0)
        known->path = module.path;
    if (text_compare(module.format, known->format) > 0)
        known->format = module.format;
    known->arch = known->arch ? known->arch : module.arch;
    known->is_program |= module.is_program;
    known->is_profiler |= module.is_profiler;
    known->counts_calls |= module.counts_calls;
    known->address_step = known->address_step && module.address_step
                              ? LARGER(known->address_step, module.address_step)
                              : 0;
    known->symbol_count = LARGER(known->symbol_count, module.symbol_count);
    known->plain_symbol_count = LARGER(known->plain_symbol_count, module.plain_symbol_count);
    return index;
}

static uint32_t hash_functions(const Function *function)
{
    bool has_address = function->address != NO_ADDRESS;
    return hash_pair(function->module,
                     has_address
                         ? function->address
                         : hash_bytes(function->symbol, strlen(function->symbol)) +
                               (uint64_t)hash_pair((uintptr_t)function->file, function->namesake));
}

static bool same_functions(const Function *a, const Function *b)
{
    return a->module == b->module && a->address == b->address && text_equal(a->symbol, b->symbol) &&
           (a->address != NO_ADDRESS || (a->file == b->file && a->namesake == b->namesake));
}

DEFINE_FIND_OR_ADD(Function, functions)

/* Where inputs disagree on a function's source, the choice must not depend on their order. */
static bool has_better_source(const Function *function, const Function *known)
{
    if (function->file == known->file)
        return function->line && (!known->line || function->line < known->line);
    return function->file && (!known->file || strcmp(function->file, known->file) < 0);
}

/* No file is that long, and a snapshot cannot hold the number. */
static uint32_t possible_line(uint32_t line)
{
    return line == UINT32_MAX ? 0 : line;
}

uint32_t profile_function(Profile *profile, Function function)
{
    function.line = possible_line(function.line);
    function.file = profile_text(profile, function.file);
    uint32_t index = find_or_add_functions(profile, &function);
    Function *known = &profile->functions.items[index];
    if (has_better_source(&function, known)) {
        known->file = function.file;
        known->line = function.line;
    }
    if (text_compare(function.aliases, known->aliases) > 0)
        known->aliases = function.aliases;
    known->lacks_mcount |= function.lacks_mcount;
    known->has_unknown_calls |= function.has_unknown_calls;
    known->is_local |= function.is_local;
    known->is_invented &= function.is_invented;
    known->has_lost_time |= function.has_lost_time;
    known->symbol_rank = LARGER(known->symbol_rank, function.symbol_rank);
    return index;
}

/* The strings are the profile's own, so their addresses identify them. */
static uint32_t hash_sources(const SourceLine *source)
{
    return hash_pair(hash_pair((uintptr_t)source->inlined, (uintptr_t)source->file),
                     (uint64_t)source->line << 32 | source->caller);
}

static bool same_sources(const SourceLine *a, const SourceLine *b)
{
    return a->inlined == b->inlined && a->file == b->file && a->line == b->line &&
           a->caller == b->caller;
}

DEFINE_FIND_OR_ADD(SourceLine, sources)

uint32_t profile_source(Profile *profile, SourceLine source)
{
    source.line = possible_line(source.line);
    source.inlined = profile_text(profile, source.inlined);
    source.file = profile_text(profile, source.file);
    return find_or_add_sources(profile, &source);
}

static uint32_t hash_locations(const Location *location)
{
    return hash_pair(location->address, (uint64_t)location->source << 32 | location->function);
}

static bool same_locations(const Location *a, const Location *b)
{
    return a->address == b->address && a->function == b->function && a->source == b->source;
}

DEFINE_FIND_OR_ADD(Location, locations)

uint32_t profile_location(Profile *profile, Location location)
{
    return find_or_add_locations(profile, &location);
}

static uint32_t hash_stacks(const Stack *stack)
{
    return hash_pair(stack->location, stack->caller);
}

/* New stacks come in chains, each frame next after its caller. Those need no place in the index. */
uint32_t profile_stack(Profile *profile, Stack stack)
{
    const Stack *stacks = profile->stacks.items;
    uint32_t count = (uint32_t)profile->stacks.count, next = stack.caller + 1;
    if (next < count && stacks[next].location == stack.location &&
        stacks[next].caller == stack.caller)
        return next;
    if (next != count) {
        HashIndex *index = &profile->index.stacks;
        for (uint32_t *at = &profile->index.stacks_seen; *at < count; ++*at)
            if (stacks[*at].caller + 1 != *at)
                hash_insert(index, hash_stacks(&stacks[*at]), *at);
        HashProbe probe = hash_probe(index, hash_stacks(&stack));
        for (uint32_t at; hash_next(&probe, &at);)
            if (stacks[at].location == stack.location && stacks[at].caller == stack.caller)
                return at;
    }
    ARRAY_PUSH(&profile->stacks, stack);
    return count;
}

static uint32_t hash_clocks(const Clock *clock)
{
    uint64_t rate;
    memcpy(&rate, &clock->rate, sizeof rate);
    return hash_pair((uintptr_t)clock->metric, rate);
}

static bool same_clocks(const Clock *a, const Clock *b)
{
    return a->metric == b->metric && a->unit == b->unit && a->sampling == b->sampling &&
           a->rate == b->rate && a->tick == b->tick && a->letter == b->letter;
}

DEFINE_FIND_OR_ADD(Clock, clocks)

/* Users give a metric's name as they see it printed. */
static const char *word_to_type(Profile *profile, const char *text)
{
    CLEANUP(arena_free) Arena scratch = {0};
    return text ? profile_text(profile, text_printable(&scratch, text)) : NULL;
}

uint32_t profile_clock(Profile *profile, uint32_t process, Clock clock)
{
    clock.metric = word_to_type(profile, clock.metric);
    clock.unit = word_to_type(profile, clock.unit);
    char letter = (char)(clock.letter ? clock.letter : *clock.unit);
    clock.letter = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    uint32_t index = find_or_add_clocks(profile, &clock);
    if (process == NO_INDEX)
        return index;
    IndexArray *own = &profile->processes.items[process].clocks;
    FOR_EACH (known, own)
        if (*known == index)
            return index;
    ARRAY_PUSH(own, index);
    return index;
}

static uint32_t hash_tracks(const Track *track)
{
    return hash_pair((uint64_t)track->process << 32 | track->number,
                     track->id ? track->id : (uintptr_t)track->name);
}

static bool same_tracks(const Track *a, const Track *b)
{
    return a->process == b->process && a->is_thread == b->is_thread && a->id == b->id &&
           a->number == b->number && (a->id || a->name == b->name);
}

DEFINE_FIND_OR_ADD(Track, tracks)

uint32_t profile_track(Profile *profile, Track track)
{
    track.name = profile_text(profile, track.name);
    uint32_t index = find_or_add_tracks(profile, &track);
    if (track.name)
        profile->tracks.items[index].name = track.name;
    return index;
}

void profile_add_sample(Profile *profile, Sample sample)
{
    sample.track = profile->pools.tracks ? NO_INDEX : sample.track;
    sample.time = profile->pools.times ? NO_TIME : sample.time;
    if (profile->clocks.items[sample.clock].sampling != SAMPLED_UNEVENLY)
        sample.count = 0;
    if (profile->index.all_are_new) {
        ARRAY_PUSH(&profile->samples, sample);
        return;
    }
    HashIndex *index = &profile->index.samples;
    for (size_t at; (at = profile->index.sealed_samples + index->count) < profile->samples.count;)
        hash_insert(index, sample_hash(&profile->samples.items[at]), at);
    HashProbe probe = hash_probe(index, sample_hash(&sample));
    for (uint32_t at; hash_next(&probe, &at);) {
        Sample *known = &profile->samples.items[at];
        if (samples_match(known, &sample)) {
            sample_add(known, &sample);
            return;
        }
    }
    ARRAY_PUSH(&profile->samples, sample);
}

void profile_seal_processes(Profile *profile)
{
    if (profile->pools.tracks)
        return;
    hash_free(&profile->index.samples);
    profile->index.sealed_samples = profile->samples.count;
}

void profile_pool(Profile *profile, Pooling pools)
{
    if (pools.tracks == profile->pools.tracks && pools.times == profile->pools.times)
        return;
    AUTO_ARRAY SampleArray apart = profile->samples;
    profile->samples = (SampleArray){0};
    profile_drop_index(profile);
    profile->pools = pools;
    FOR_EACH (sample, &apart)
        profile_add_sample(profile, *sample);
    if (pools.tracks)
        ARRAY_FREE(&profile->track_calls);
}

static uint32_t hash_calls(const Call *call)
{
    return hash_pair(call->site, call->callee);
}

static bool same_calls(const Call *a, const Call *b)
{
    return a->site == b->site && a->callee == b->callee;
}

DEFINE_FIND_OR_ADD(Call, calls)

uint32_t profile_add_call(Profile *profile, Call call)
{
    uint32_t index = find_or_add_calls(profile, &(Call){call.site, call.callee, 0});
    profile->calls.items[index].count =
        saturating_add(profile->calls.items[index].count, call.count);
    return index;
}

void profile_count_call(Profile *profile, TrackCall counted)
{
    Call *call = &profile->calls.items[counted.call];
    call->count = saturating_add(call->count, counted.count);
    if (!profile->pools.tracks && counted.count && counted.track != NO_INDEX)
        ARRAY_PUSH(&profile->track_calls, counted);
}

static uint32_t hash_call_costs(const CallCost *cost)
{
    return hash_pair((uint64_t)cost->call << 32 | cost->track, cost->clock);
}

static bool same_call_costs(const CallCost *a, const CallCost *b)
{
    return a->call == b->call && a->track == b->track && a->clock == b->clock;
}

DEFINE_FIND_OR_ADD(CallCost, call_costs)

void profile_add_call_cost(Profile *profile, CallCost cost)
{
    CallCost key = {cost.call, profile->pools.tracks ? NO_INDEX : cost.track, cost.clock, 0};
    uint32_t index = find_or_add_call_costs(profile, &key);
    CallCost *known = &profile->call_costs.items[index];
    known->weight = saturating_add(known->weight, cost.weight);
}

static uint32_t hash_blocks(const Block *block)
{
    return hash_pair(block->location, 0);
}

static bool same_blocks(const Block *a, const Block *b)
{
    return a->location == b->location;
}

DEFINE_FIND_OR_ADD(Block, blocks)

void profile_add_block(Profile *profile, Block block)
{
    uint32_t index = find_or_add_blocks(profile, &(Block){block.location, 0});
    profile->blocks.items[index].count =
        saturating_add(profile->blocks.items[index].count, block.count);
}

void profile_drop_index(Profile *profile)
{
    ProfileIndex *index = &profile->index;
    HashIndex *const tables[] = {&index->modules,   &index->functions, &index->sources,
                                 &index->locations, &index->stacks,    &index->clocks,
                                 &index->tracks,    &index->calls,     &index->call_costs,
                                 &index->blocks,    &index->samples};
    for (size_t i = 0; i < LENGTH_OF(tables); i++)
        hash_free(tables[i]);
    pair_map_free(&index->identities);
    *index = (ProfileIndex){0};
}
