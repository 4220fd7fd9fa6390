#include "formats/debug/debug_reader.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "formats/object/object.h"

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
