#include "analysis/attribute/binding.h"

#include <inttypes.h>

#include "arch/calls.h"
#include "base/numbers.h"
#include "base/search.h"
#include "base/text.h"

enum { UNKNOWN_PAGE = 4096 };

static bool is_hidden(const Symbol *symbol, const BindingOptions *options)
{
    return symbol->name && symbol->is_local && !symbol->is_stub &&
           (options->hides_statics || (options->hides_labels && !symbol->is_function));
}

static bool is_real(const Symbol *symbol)
{
    return symbol->name && !symbol->is_stub;
}

static void choose_owners(Binding *binding, Module *module)
{
    const Image *image = binding->image;
    uint32_t latest = NO_INDEX;
    FOR_EACH (extent, &image->extents) {
        const Symbol *symbol = &image->symbols.items[extent->symbol];
        if (extent->low != symbol->address)
            continue;
        /* As in GNU gprof, a symbol list is taken as it stands. */
        bool hides = !image->has_symbol_list && is_hidden(symbol, binding->options);
        binding->symbols[extent->symbol].owner = hides ? latest : extent->symbol;
        if (hides || !is_real(symbol))
            continue;
        latest = extent->symbol;
        module->symbol_count += module->is_program;
        if (!binding->options->omits_unused) /* Only numbering needs it, and names are far apart. */
            module->plain_symbol_count += module->is_program && *symbol->name != '_';
    }
}

static Function unknown_function(Binding *binding, uint64_t address)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *name = arena_format(&scratch, "<unknown 0x%" PRIx64 ">", address);
    return (Function){.symbol = profile_text(binding->profile, name),
                      .address = address,
                      .module = binding->module,
                      .is_invented = true};
}

static Function function_for(Binding *binding, const Symbol *symbol)
{
    if (!symbol->name)
        return unknown_function(binding, symbol->address);
    return (Function){.symbol = symbol->name,
                      .aliases =
                          binding->options->omits_aliases
                              ? NULL
                              : image_aliases(binding->image, symbol, &binding->profile->arena),
                      .address = symbol->address,
                      .module = binding->module,
                      .is_local = symbol->is_local && !symbol->is_stub,
                      .is_invented = symbol->is_stub};
}

static uint32_t symbol_function(Binding *binding, uint32_t symbol)
{
    Profile *profile = binding->profile;
    uint32_t *index = &binding->symbols[symbol].function;
    if (*index != NO_INDEX)
        return *index;
    Function function = function_for(binding, &binding->image->symbols.items[symbol]);
    if (profile->functions.count != binding->sole_source_at)
        return *index = profile_function(profile, function);
    ARRAY_PUSH(&profile->functions, function); /* It cannot be there yet, so no search is made. */
    return *index = binding->sole_source_at++;
}

void binding_add_all_functions(Binding *binding)
{
    const Image *image = binding->image;
    FOR_EACH (extent, &image->extents)
        if (binding->symbols[extent->symbol].owner == extent->symbol &&
            is_real(&image->symbols.items[extent->symbol]))
            symbol_function(binding, extent->symbol);
}

Binding *binding_create(Profile *profile, const BindingOptions *options, Image *image,
                        Module module)
{
    Binding *binding = allocate(1, sizeof *binding);
    *binding = (Binding){.profile = profile, .options = options, .image = image, .whole = NO_INDEX};
    if (image) {
        binding->symbols = reallocate(NULL, image->symbols.count, sizeof *binding->symbols);
        for (size_t i = 0; i < image->symbols.count; i++)
            binding->symbols[i] = (BoundSymbol){NO_INDEX, NO_INDEX, NO_INDEX, false};
        choose_owners(binding, &module);
        module.address_step = 1;
    }
    size_t known_modules = profile->modules.count;
    binding->module = profile_module(profile, module);
    binding->sole_source_at =
        binding->module == known_modules ? (uint32_t)profile->functions.count : NO_INDEX;
    if (image && module.is_program) {
        ARRAY_RESERVE(&profile->functions, image->extents.count);
        if (!options->omits_unused)
            binding_add_all_functions(binding);
    }
    return binding;
}

void binding_destroy(Binding *binding)
{
    free(binding->symbols);
    ARRAY_FREE(&binding->runs);
    ARRAY_FREE(&binding->regions);
    pair_map_free(&binding->region_at);
    free(binding);
}

Extent binding_region(const Binding *binding, uint64_t address)
{
    return binding->image ? image_region_at(binding->image, address)
                          : (Extent){0, UINT64_MAX, NO_INDEX};
}

static uint32_t whole_module(Binding *binding)
{
    if (binding->whole == NO_INDEX) {
        Profile *profile = binding->profile;
        const char *path = profile->modules.items[binding->module].path;
        const char *name =
            *path == '<' ? path
            : *path == '[' && text_ends_with(path, "]") && strchr(path, ' ')
                ? arena_format(&profile->arena, "<%.*s>", (int)strlen(path) - 2, path + 1)
                : arena_format(&profile->arena, "<%s>", path_base(path));
        binding->whole = profile_function(
            profile, (Function){.symbol = name, .module = binding->module, .is_invented = true});
    }
    return binding->whole;
}

uint32_t binding_function(Binding *binding, Extent region)
{
    if (!binding->image)
        return whole_module(binding);
    uint32_t owner = region.symbol == NO_INDEX ? NO_INDEX : binding->symbols[region.symbol].owner;
    if (owner == NO_INDEX)
        return profile_function(binding->profile, unknown_function(binding, region.low));
    binding->symbols[owner].is_touched = true;
    return symbol_function(binding, owner);
}

static uint32_t add_sources(Profile *profile, const LineSpan *span)
{
    uint32_t source = NO_INDEX;
    for (size_t i = span->depth; i-- > 0;) {
        const LineFrame *frame = &span->frames[i];
        source = profile_source(profile, (SourceLine){.inlined = frame->inlined,
                                                      .file = frame->file,
                                                      .line = frame->line,
                                                      .caller = source});
    }
    return source;
}

/* Reads a region's lines whole, since a run's start can only be found from the front. */
static void read_runs(Binding *binding, Extent region)
{
    LineSource *lines = binding->image->lines;
    size_t first = binding->runs.count;
    LineSpan span;
    for (uint64_t at = region.low; at < region.high; at = LARGER(span.end, at + 1)) {
        lines->find(lines, at, FIND_INLINING, &span);
        uint32_t source = add_sources(binding->profile, &span);
        if (binding->runs.count == first || ARRAY_LAST(&binding->runs)->source != source)
            ARRAY_PUSH(&binding->runs, (LineRun){at, source});
    }
    ARRAY_PUSH(&binding->regions, (RegionRuns){(uint32_t)first, (uint32_t)binding->runs.count});
}

static LineRun find_run(Binding *binding, Extent region, uint64_t address, uint64_t *end)
{
    *end = region.high;
    if (binding->options->lines < LINES_OF_LOCATIONS || !binding->image || !binding->image->lines ||
        address >= region.high || !image_code_section_at(binding->image, address))
        return (LineRun){region.low, NO_INDEX};
    uint32_t *known = pair_map_slot(&binding->region_at, region.low, 0);
    if (*known == NO_INDEX) {
        *known = (uint32_t)binding->regions.count;
        read_runs(binding, region);
    }
    RegionRuns own = binding->regions.items[*known];
    const LineRun *runs = &binding->runs.items[own.first];
    size_t later = own.end - own.first - 1,
           at = COUNT_LEADING(i, later, runs[i + 1].start <= address);
    if (at < later)
        *end = runs[at + 1].start;
    return runs[at];
}

static uint32_t whole_symbol(Binding *binding, Extent region)
{
    uint32_t *location = &binding->symbols[region.symbol].location;
    if (*location == NO_INDEX) {
        Location start = {region.low, binding_function(binding, region), NO_INDEX, region.low};
        *location = (uint32_t)binding->profile->locations.count;
        ARRAY_PUSH(&binding->profile->locations, start);
    }
    return *location;
}

uint32_t binding_location(Binding *binding, Extent region, uint64_t address, uint64_t *end)
{
    if (binding->options->lines < LINES_OF_LOCATIONS && region.symbol != NO_INDEX) {
        if (end)
            *end = region.high;
        return whole_symbol(binding, region);
    }
    /* Outside the sections a gap has no start worth naming, so the address's page stands in. */
    if (binding->image && region.symbol == NO_INDEX &&
        !image_code_section_at(binding->image, address))
        region.low = LARGER(region.low, round_down(address, UNKNOWN_PAGE));
    uint64_t run_end;
    LineRun run = find_run(binding, region, address, end ? end : &run_end);
    return profile_location(binding->profile,
                            (Location){.address = binding->image ? address : 0,
                                       .function = binding_function(binding, region),
                                       .source = run.source,
                                       .line_start = run.start});
}

static void describe_function(Binding *binding, Function *function)
{
    LineSource *lines = binding->image->lines;
    LineSpan span;
    /* With -pg the first instruction is the function's own; elsewhere it may be inlined code. */
    LineQuery query = !binding->image->calls_mcount                 ? FIND_INLINING
                      : binding->options->lines == LINES_OF_STATICS ? FIND_FILE
                                                                    : FIND_LINE;
    lines->find(lines, function->address, query, &span);
    if (span.depth && span.frames[span.depth - 1].file) {
        function->file = profile_text(binding->profile, span.frames[span.depth - 1].file);
        function->line = span.frames[span.depth - 1].line;
    }
}

static void add_every_line(Binding *binding, Extent region)
{
    for (uint64_t at = region.low; at < region.high;)
        binding_location(binding, region, at, &at);
}

static void mark_code_without_mcount(Binding *binding)
{
    AUTO_FREE bool *was_counted = allocate(binding->profile->functions.count, sizeof *was_counted);
    FOR_EACH (call, &binding->profile->calls)
        was_counted[call->callee] |= call->count > 0;
    FOR_EACH (extent, &binding->image->extents) {
        const BoundSymbol *bound = &binding->symbols[extent->symbol];
        if (bound->is_touched && !was_counted[bound->function] &&
            symbol_lacks_mcount(binding->image, *extent))
            binding->profile->functions.items[bound->function].lacks_mcount = true;
    }
}

void binding_finish(Binding *binding)
{
    const BindingOptions *options = binding->options;
    /* gprof's layout has no such mark, and is spared reading the code. */
    if (binding->image && options->style != DEMANGLE_AS_GNU &&
        binding->profile->modules.items[binding->module].counts_calls)
        mark_code_without_mcount(binding);
    if (!binding->image || !binding->image->lines || options->lines == LINES_NONE)
        return;
    FOR_EACH (extent, &binding->image->extents) {
        uint32_t index = binding->symbols[extent->symbol].function;
        if (index == NO_INDEX ||
            !(binding->symbols[extent->symbol].is_touched || options->describes_unused))
            continue;
        Function *function = &binding->profile->functions.items[index];
        if (function->is_local || options->lines >= LINES_OF_FUNCTIONS)
            describe_function(binding, function);
        if (options->lines == LINES_OF_ALL_CODE && function->file)
            add_every_line(binding, *extent);
    }
}
