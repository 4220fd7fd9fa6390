#include "formats/debug/debug_info.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "formats/debug/debug_map.h"
#include "formats/debug/dwarf.h"
#include "formats/debug/stabs.h"
#include "formats/object/object.h"

static const struct {
    bool (*is_in)(const Image *image);
    LineSource *(*open)(const Image *image, const DebugContext *context);
} formats[] = {
    {dwarf_is_in, dwarf_source_open},
    {debug_map_is_in, debug_map_open},
    {stabs_are_in, stabs_open},
};

/* One program can be linked from objects with different kinds of debug information. */
typedef struct {
    LineSource interface;
    ARRAY(LineSource *) parts;
} MixedSource;

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    uint64_t end = UINT64_MAX;
    FOR_EACH (part, &((MixedSource *)interface)->parts) {
        (*part)->find(*part, address, query, span);
        span->end = end = SMALLER(end, span->end);
        if (span->depth)
            return;
    }
}

static void survey(LineSource *interface, SourceFacts *facts)
{
    FOR_EACH (part, &((MixedSource *)interface)->parts)
        line_source_survey(*part, facts);
}

static void close_source(LineSource *interface)
{
    MixedSource *source = (MixedSource *)interface;
    FOR_EACH (part, &source->parts)
        (*part)->close(*part);
    ARRAY_FREE(&source->parts);
    free(source);
}

LineSource *debug_info_open(const Image *image, const DebugContext *context)
{
    MixedSource *source = allocate(1, sizeof *source);
    source->interface = (LineSource){find, close_source, survey};
    for (size_t i = 0; i < LENGTH_OF(formats); i++) {
        LineSource *part = formats[i].is_in(image) ? formats[i].open(image, context) : NULL;
        if (part)
            ARRAY_PUSH(&source->parts, part);
    }
    if (source->parts.count)
        return &source->interface;
    free(source);
    return NULL;
}

bool debug_info_is_in(const Image *image)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (formats[i].is_in(image))
            return true;
    return false;
}

bool debug_file_open(ImageFile *file, const char *path, Error *error)
{
    *file = (ImageFile){0};
    if (file_open_regular(&file->file, path, error) &&
        object_read(file->file.bytes, path, file, error))
        return true;
    image_file_free(file);
    return false;
}

static int compare_addresses(uint32_t a, uint32_t b, const void *context)
{
    const Symbol *symbols = context;
    return COMPARE(symbols[a].address, symbols[b].address);
}

void map_function_extents(const Image *image, RangeMap *extents)
{
    const Symbol *symbols = image->symbols.items;
    AUTO_FREE uint32_t *order = sorted_order(image->symbols.count, compare_addresses, symbols);
    for (size_t i = 0; i < image->symbols.count; i++) {
        const Symbol *symbol = &symbols[order[i]];
        const Section *section = image_code_section_at(image, symbol->address);
        if (!section || !symbol->is_function)
            continue;
        uint64_t end = symbol->size ? saturating_add(symbol->address, symbol->size)
                                    : saturating_add(section->address, section->size);
        range_map_add(extents, symbol->address, end, order[i]);
    }
    range_map_finish(extents, LAST_ADDED_WINS);
}

void debug_warn_damaged(const DebugContext *context, const Image *image, const char *detail)
{
    diagnose(context->diagnostics, DIAG_DEBUG_UNREADABLE,
             "%s: cannot read all of its debug information (%s), so source lines may be missing; "
             "times and calls are not affected",
             image->path, detail);
}

void line_span_clear(LineSpan *span)
{
    span->end = UINT64_MAX;
    span->depth = 0;
}
