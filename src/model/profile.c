#include "model/profile.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "model/image.h"

const char *profile_text(Profile *profile, const char *text)
{
    if (!text)
        return NULL;
    /* A function's lines name the same file over and over. */
    if (profile->latest_text && text_equal(text, profile->latest_text))
        return profile->latest_text;
    CLEANUP(arena_free) Arena scratch = {0};
    profile->latest_text = string_set_intern(&profile->strings, text_printable(&scratch, text));
    return profile->latest_text;
}

/* Defines find_or_add_<field>, which returns the index of the item of profile-><field> that is
 * equal to `key`, or else of `key` once appended. It needs hash_<field> and same_<field>. */
#define DEFINE_FIND_OR_ADD(Type, field)                                                          \
    static uint32_t find_or_add_##field(Profile *profile, const Type *key)                       \
    {                                                                                            \
        HashIndex *index = &profile->index.field;                                                \
        while (index->count < profile->field.count)                                              \
            hash_insert(index, hash_##field(&profile->field.items[index->count]), index->count); \
        HashProbe probe = hash_probe(index, hash_##field(key));                                  \
        for (uint32_t at; hash_next(&probe, &at);)                                               \
            if (same_##field(&profile->field.items[at], key))                                    \
                return at;                                                                       \
        ARRAY_PUSH(&profile->field, *key);                                                       \
        return (uint32_t)profile->field.count - 1;                                               \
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

uint32_t profile_function(Profile *profile, Function function)
{
    function.file = profile_text(profile, function.file);
    uint32_t index = find_or_add_functions(profile, &function);
    Function *known = &profile->functions.items[index];
    if (has_better_source(&function, known)) {
        known->file = function.file;
        known->line = function.line;
    }
    known->is_local |= function.is_local;
    known->is_invented &= function.is_invented;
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

static bool same_stacks(const Stack *a, const Stack *b)
{
    return a->location == b->location && a->caller == b->caller;
}

DEFINE_FIND_OR_ADD(Stack, stacks)

uint32_t profile_stack(Profile *profile, Stack stack)
{
    return find_or_add_stacks(profile, &stack);
}

static uint32_t hash_samples(const Sample *sample)
{
    uint64_t rate;
    memcpy(&rate, &sample->rate, sizeof rate);
    return hash_pair((uint64_t)sample->location << 32 | sample->stack, rate);
}

static bool same_samples(const Sample *a, const Sample *b)
{
    return a->location == b->location && a->stack == b->stack && a->rate == b->rate;
}

DEFINE_FIND_OR_ADD(Sample, samples)

uint32_t profile_add_sample(Profile *profile, Sample sample)
{
    Sample key = {sample.location, sample.stack, sample.rate, 0};
    uint32_t index = find_or_add_samples(profile, &key);
    profile->samples.items[index].ticks =
        saturating_add(profile->samples.items[index].ticks, sample.ticks);
    return index;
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

static uint32_t hash_blocks(const Block *block)
{
    return hash_pair(block->location, 0);
}

static bool same_blocks(const Block *a, const Block *b)
{
    return a->location == b->location;
}

DEFINE_FIND_OR_ADD(Block, blocks)

uint32_t profile_add_block(Profile *profile, Block block)
{
    uint32_t index = find_or_add_blocks(profile, &(Block){block.location, 0});
    profile->blocks.items[index].count =
        saturating_add(profile->blocks.items[index].count, block.count);
    return index;
}

bool profile_add_clock(Profile *profile, const char *unit, char letter, double rate, Error *error)
{
    unit = profile_text(profile, unit);
    if (profile->unit && profile->unit != unit)
        return FAIL(error, "counts %s, which cannot be added to the %s of the profiles before it",
                    unit, profile->unit);
    profile->unit = unit;
    letter = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    profile->unit_letter = (char)LARGER(profile->unit_letter, letter);
    profile->rate = fmax(profile->rate, rate);
    profile->has_time = true;
    return true;
}

uint64_t profile_ticks(const Profile *profile, uint64_t ticks, double rate)
{
    if (rate == profile->rate || !ticks)
        return ticks;
    double scaled = round((double)ticks * (profile->rate / rate));
    return scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}

bool profile_is_overhead(const Profile *profile, const Function *function)
{
    return profile->modules.items[function->module].is_profiler || name_is_overhead(function->symbol);
}

bool function_is_unknown_caller(const Function *function)
{
    return function->is_invented && text_equal(function->symbol, UNKNOWN_CALLER);
}

bool profile_names_callers(const Profile *profile)
{
    const Function *functions = profile->functions.items;
    FOR_EACH (call, &profile->calls)
        if (!function_is_unknown_caller(&functions[profile->locations.items[call->site].function]))
            return true;
    return false;
}

void profile_drop_index(Profile *profile)
{
    hash_free(&profile->index.modules);
    hash_free(&profile->index.functions);
    hash_free(&profile->index.sources);
    hash_free(&profile->index.locations);
    hash_free(&profile->index.stacks);
    hash_free(&profile->index.samples);
    hash_free(&profile->index.calls);
    hash_free(&profile->index.blocks);
}

void profile_free(Profile *profile)
{
    profile_cancel_naming(profile);
    FOR_EACH (process, &profile->processes)
        ARRAY_FREE(&process->figures);
    ARRAY_FREE(&profile->modules);
    ARRAY_FREE(&profile->functions);
    ARRAY_FREE(&profile->sources);
    ARRAY_FREE(&profile->locations);
    ARRAY_FREE(&profile->stacks);
    ARRAY_FREE(&profile->samples);
    ARRAY_FREE(&profile->calls);
    ARRAY_FREE(&profile->blocks);
    ARRAY_FREE(&profile->processes);
    profile_drop_index(profile);
    string_set_free(&profile->strings);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}
