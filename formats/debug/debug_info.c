#include "formats/debug/debug_info.h"

#include "base/numbers.h"
#include "formats/debug/debug_map.h"
#include "formats/debug/dwarf.h"
#include "formats/debug/stabs.h"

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
