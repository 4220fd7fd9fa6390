#include "model/extents.h"

#include <string.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/demangle.h"

enum { USUAL_ALIGNMENT = 16, WIDEST_ALIGNMENT = 64 };

/* A symbol table is in no order, and every later walk over the code would jump about in it. */
static void sort_by_address(SymbolArray *symbols)
{
    AUTO_FREE uint64_t *addresses = reallocate(NULL, symbols->count, sizeof *addresses);
    for (size_t i = 0; i < symbols->count; i++)
        addresses[i] = symbols->items[i].address;
    AUTO_FREE uint32_t *order = identity_order(symbols->count);
    sort_by_keys(order, symbols->count, addresses);
    Symbol *sorted = reallocate(NULL, symbols->count, sizeof *sorted);
    for (size_t i = 0; i < symbols->count; i++)
        sorted[i] = symbols->items[order[i]];
    free(symbols->items);
    *symbols = (SymbolArray){sorted, symbols->count, symbols->count};
}

static int leading_underscores(const char *name)
{
    return name[0] != '_' ? 0 : name[1] != '_' ? 1 : 2;
}

/* Negative if `a` is the better name for an address, by gprof's rules. */
static int compare_aliases(const Symbol *a, const Symbol *b)
{
    if (!a->name || !b->name)
        return COMPARE(!a->name, !b->name);
    ORDER_BY(COMPARE(a->is_local, b->is_local));
    ORDER_BY(COMPARE(b->is_function, a->is_function));
    return COMPARE(leading_underscores(a->name), leading_underscores(b->name));
}

/* Of a library's public aliases, the one that people write is a part of the others: exp of expf64,
 * MPI_Send of PMPI_Send. In a program, gprof's choice stands. */
static bool is_better_alias(const Image *image, const Symbol *symbol, const Symbol *chosen)
{
    int order = compare_aliases(symbol, chosen);
    if (order || image->kind != IMAGE_LIBRARY || !symbol->name)
        return order < 0;
    return strlen(symbol->name) < strlen(chosen->name) && strstr(chosen->name, symbol->name);
}

/* Keeps the best symbol of each address. `high` is left at `low` where no alias has a size. */
static void choose_among_aliases(Image *image)
{
    const Symbol *symbols = image->symbols.items;
    for (uint32_t i = 0; i < image->symbols.count; i++) {
        const Symbol *symbol = &symbols[i];
        if (!image->extents.count || ARRAY_LAST(&image->extents)->low != symbol->address)
            ARRAY_PUSH(&image->extents, (Extent){symbol->address, symbol->address, i});
        Extent *extent = ARRAY_LAST(&image->extents);
        if (extent->symbol != i && is_better_alias(image, symbol, &symbols[extent->symbol]))
            extent->symbol = i;
        uint64_t end = saturating_add(symbol->address, symbol->size);
        extent->high = LARGER(extent->high, end);
    }
}

/* A label inside a function of known size is a place in it, not another function. */
static void drop_inner_labels(Image *image)
{
    size_t kept = 0;
    uint64_t covered = 0;
    FOR_EACH (extent, &image->extents) {
        const Symbol *symbol = &image->symbols.items[extent->symbol];
        if (extent->low < covered && (!symbol->name || !symbol->is_function))
            continue;
        covered = LARGER(covered, extent->high);
        image->extents.items[kept++] = *extent;
    }
    image->extents.count = kept;
}

/* How far a symbol of unknown size runs. `next` is the next symbol's address, if there is one. */
static uint64_t implied_end(const Image *image, uint64_t low, const uint64_t *next)
{
    if (next && image->has_symbol_list)
        return *next;
    const Section *section = image_code_section_at(image, low);
    if (!section)
        return saturating_add(low, 1);
    uint64_t end = saturating_add(section->address, section->size);
    return next ? SMALLER(end, *next) : end;
}

static void index_extents(Image *image)
{
    const Extent *extents = image->extents.items;
    size_t count = image->extents.count;
    ExtentSteps *steps = &image->steps;
    free(steps->firsts);
    *steps = (ExtentSteps){0};
    if (!count)
        return;
    uint64_t span = extents[count - 1].low - extents->low;
    while (span >> steps->shift > count)
        steps->shift++;
    steps->count = (size_t)(span >> steps->shift) + 1;
    steps->firsts = allocate(steps->count + 1, sizeof *steps->firsts);
    for (size_t step = 0, at = 0; step < steps->count; step++) {
        while (at < count && extents[at].high <= extents->low + ((uint64_t)step << steps->shift))
            at++;
        steps->firsts[step] = (uint32_t)at;
    }
    steps->firsts[steps->count] = (uint32_t)count;
}

static void find_main_code(Image *image)
{
    uint64_t largest = 0;
    FOR_EACH (section, &image->sections) {
        if (section->is_code && section->size > largest) {
            largest = section->size;
            image->main_code = (size_t)(section - image->sections.items) + 1;
        }
    }
}

void image_find_extents(Image *image)
{
    find_main_code(image);
    sort_by_address(&image->symbols);
    ARRAY_FREE(&image->extents);
    ARRAY_RESERVE(&image->extents, image->symbols.count);
    choose_among_aliases(image);
    drop_inner_labels(image);
    AUTO_FREE Extent *starts = image->extents.items;
    size_t count = image->extents.count;
    image->extents.items = NULL;
    ARRAY_FREE(&image->extents);
    ARRAY_RESERVE(&image->extents, count);
    Extent enclosing = {0};
    for (size_t i = 0; i < count; i++) {
        Extent extent = starts[i];
        const uint64_t *next = i + 1 < count ? &starts[i + 1].low : NULL;
        uint64_t limit = next ? *next : UINT64_MAX;
        if (extent.high > enclosing.high)
            enclosing = extent;
        extent.high = extent.high > extent.low ? SMALLER(extent.high, limit)
                                               : implied_end(image, extent.low, next);
        ARRAY_PUSH(&image->extents, extent);
        /* A function resumes after another that is nested in it. */
        Extent rest = {extent.high, SMALLER(enclosing.high, limit), enclosing.symbol};
        if (rest.low < rest.high)
            ARRAY_PUSH(&image->extents, rest);
    }
    index_extents(image);
}

size_t image_extent_from(const Image *image, uint64_t address)
{
    const Extent *extents = image->extents.items;
    const ExtentSteps *steps = &image->steps;
    if (!steps->count || address < extents->low)
        return 0;
    size_t step = (size_t)SMALLER((address - extents->low) >> steps->shift, steps->count - 1);
    size_t first = steps->firsts[step], count = steps->firsts[step + 1] - first;
    return first + COUNT_LEADING(i, count, extents[first + i].high <= address);
}

const Symbol *image_symbol_at(const Image *image, uint64_t address)
{
    size_t at = image_extent_from(image, address);
    if (at == image->extents.count || image->extents.items[at].low > address)
        return NULL;
    return &image->symbols.items[image->extents.items[at].symbol];
}

const char *image_aliases(const Image *image, const Symbol *symbol, Arena *arena)
{
    const Symbol *alias = symbol, *end = image->symbols.items + image->symbols.count;
    while (alias > image->symbols.items && alias[-1].address == symbol->address)
        alias--;
    CLEANUP(output_free) Output names = {0};
    for (; alias < end && alias->address == symbol->address; alias++) {
        if (alias == symbol || !alias->name || !alias->is_function ||
            text_equal(alias->name, symbol->name))
            continue;
        put_text(&names, names.length ? ALIAS_SEPARATOR : "");
        put_text(&names, alias->name);
    }
    return names.length ? arena_copy(arena, names.buffer, names.length) : NULL;
}

static void cut_at(Extent *gap, uint64_t edge, uint64_t address)
{
    if (edge <= address)
        gap->low = LARGER(gap->low, edge);
    else
        gap->high = SMALLER(gap->high, edge);
}

Extent image_region_at(const Image *image, uint64_t address)
{
    size_t at = image_extent_from(image, address);
    const Extent *extents = image->extents.items;
    if (at < image->extents.count && extents[at].low <= address)
        return extents[at];
    Extent gap = {at ? extents[at - 1].high : 0,
                  at < image->extents.count ? extents[at].low : UINT64_MAX, NO_INDEX};
    FOR_EACH (section, &image->sections) {
        if (!section->is_code)
            continue;
        cut_at(&gap, section->address, address);
        cut_at(&gap, saturating_add(section->address, section->size), address);
    }
    return gap;
}

bool image_region_is_padding(const Image *image, Extent region)
{
    if (region.symbol != NO_INDEX)
        return false;
    uint64_t size = region.high - region.low, alignment = region.high & -region.high;
    return size < USUAL_ALIGNMENT || size < SMALLER(alignment, WIDEST_ALIGNMENT) ||
           !image_code_section_at(image, region.low);
}
