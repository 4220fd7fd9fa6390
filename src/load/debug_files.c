#include "load/debug_files.h"

#include <zlib.h>

#include "base/text.h"
#include "formats/debug/debug_info.h"
#include "formats/debug/dwarf.h"
#include "formats/debug/mini_debug.h"
#include "formats/object/reader.h"
#include "load/debug_places.h"
#include "load/debug_server.h"

typedef struct {
    LineSource interface;
    DebugContext context;
    Diagnostics held; /* Until debug_report_to. */
    const Image *image;
    bool has_searched, has_opened;
    ImageFile debug_file, mini_file;
    const Image *debug_image; /* The slice of `debug_file` that matches; NULL if none was found. */
    LineSource *source;
} Attachment;

typedef struct {
    const char *name; /* NULL if the image has no .gnu_debuglink. */
    uint32_t crc;
} DebugLink;

static DebugLink read_debug_link(const Image *image)
{
    const Section *section = image_section_named(image, ".gnu_debuglink");
    if (!section)
        return (DebugLink){0};
    Cursor cursor = cursor_over(section->bytes, image->target.big_endian, 4);
    DebugLink link = {.name = cursor_string(&cursor)};
    cursor_skip(&cursor, -cursor.offset % 4);
    link.crc = cursor_u32(&cursor);
    return cursor.failed || !*link.name ? (DebugLink){0} : link;
}

/* strip -x leaves a symbol table, but no local function in it. */
static bool has_lost_symbols(const Image *image)
{
    if (image->is_stripped)
        return true;
    FOR_EACH (symbol, &image->symbols)
        if (symbol->name && symbol->is_local && symbol->is_function && !symbol->is_stub)
            return false;
    return !debug_info_is_in(image);
}

static bool has_same_layout(const Image *image, const Image *other)
{
    uint64_t low, high, other_low, other_high;
    return image_code_bounds(image, &low, &high) &&
           image_code_bounds(other, &other_low, &other_high) && low == other_low &&
           high == other_high;
}

static const Image *matching_slice(const Image *image, const ImageFile *file)
{
    FOR_EACH (slice, &file->slices)
        if (text_equal(slice->arch, image->arch) && bytes_equal(slice->build_id, image->build_id))
            return slice;
    return NULL;
}

/* What shows that the file is not the image's, or NULL if nothing does. */
static const char *find_difference(const Image *image, const ImageFile *file, bool is_linked)
{
    const Image *slice = matching_slice(image, file);
    if (!slice && !image->build_id.size)
        return "architecture or build id";
    if (!slice)
        return text_equal(image->format, "macho") ? "UUID" : "build id";
    Bytes bytes = file->file.bytes;
    if (is_linked)
        return crc32_z(0, bytes.data, bytes.size) == read_debug_link(image).crc ? NULL : "CRC";
    return image->build_id.size || has_same_layout(image, slice) ? NULL : "layout";
}

/* Keeps the file if it belongs to the image and adds something to it. */
static bool try_place(Attachment *attachment, const DebugPlace *place, Diagnostics *refusals)
{
    const Image *image = attachment->image;
    ImageFile file;
    Error error;
    if (!debug_file_open(&file, place->path, &error)) {
        diagnose(refusals, DIAG_DEBUG_UNREADABLE, "%s: %s; it is not used as the debug file of %s",
                 place->path, error.message, image->path);
        return false;
    }
    bool has_link = read_debug_link(image).name != NULL;
    bool is_linked = place->kind == PLACE_LINKED || (has_link && !image->build_id.size);
    const char *difference = find_difference(image, &file, is_linked);
    const Image *slice = matching_slice(image, &file);
    if (difference) {
        diagnose(
            refusals, DIAG_DEBUG_MISMATCH,
            "%s is not the debug file of %s (its %s differs), so it is not used; give the folder "
            "of the one from the same build with --debug-dir",
            place->path, image->path, difference);
    } else if (debug_info_is_in(slice) || (has_lost_symbols(image) && !has_lost_symbols(slice))) {
        if (!is_linked && !image->build_id.size)
            diagnose(attachment->context.diagnostics, DIAG_DEBUG_UNVERIFIED,
                     "%s is taken as the debug file of %s, which has no build id to prove it",
                     place->path, image->path);
        attachment->debug_file = file;
        attachment->debug_image = slice;
        return true;
    }
    image_file_free(&file);
    return false;
}

/* Whether there is a file here that has not been tried under this or another name. */
static bool is_new_file(const Image *image, const DebugPlaces *places, const DebugPlace *place)
{
    if (!path_is_file(place->path) || paths_are_same_file(place->path, image->path))
        return false;
    for (const DebugPlace *earlier = places->items; earlier < place; earlier++)
        if (earlier->kind != PLACE_NEARBY && paths_are_same_file(earlier->path, place->path))
            return false;
    return true;
}

static bool try_server(Attachment *attachment, Diagnostics *refusals)
{
    const Image *image = attachment->image;
    if (!text_equal(image->format, "elf"))
        return false;
    AUTO_FREE char *path =
        debug_server_fetch((ServedFile){SERVED_DEBUG_FILE, image->build_id, image->path},
                           attachment->context.diagnostics);
    return path &&
           try_place(attachment, &(DebugPlace){.path = path, .kind = PLACE_NEARBY}, refusals);
}

/* A wrong file is only worth a warning when the right one is nowhere. */
static void search_debug_file(Attachment *attachment)
{
    const Image *image = attachment->image;
    if (attachment->has_searched)
        return;
    attachment->has_searched = true;
    CLEANUP(arena_free) Arena scratch = {0};
    CLEANUP(diagnostics_free) Diagnostics refusals = {0}, ignored = {0};
    AUTO_ARRAY DebugPlaces places = {0};
    const char *link = read_debug_link(image).name;
    list_debug_places(image, link, attachment->context.search_paths, &scratch, &places);
    FOR_EACH (place, &places) {
        bool is_nearby = place->kind == PLACE_NEARBY;
        if (is_nearby && !image->build_id.size && !link)
            continue;
        if (is_new_file(image, &places, place) &&
            try_place(attachment, place, is_nearby ? &ignored : &refusals))
            return;
    }
    if (try_server(attachment, &refusals))
        return;
    diagnostics_append(attachment->context.diagnostics, &refusals, NULL);
    if (link && !refusals.count && image->kind != IMAGE_LIBRARY)
        diagnose(attachment->context.diagnostics, DIAG_DEBUG_MISSING,
                 "%s: its debug file, %s, was not found; give its folder with --debug-dir",
                 image->path, link);
}

/* A debug file has no code, so stubs and unnamed functions still come from the image. */
static void adopt_symbols(Image *image, const Image *debug)
{
    AUTO_ARRAY SymbolArray own = image->symbols, unnamed = {0};
    CLEANUP(pair_map_free) PairMap named = {0};
    image->symbols = (SymbolArray){0};
    FOR_EACH (symbol, &debug->symbols) {
        if (symbol->name && !symbol->is_stub) {
            ARRAY_PUSH(&image->symbols, *symbol);
            *pair_map_slot(&named, symbol->address, 0) = 0;
        }
    }
    FOR_EACH (symbol, &own) {
        if (!symbol->name && !symbol->is_stub)
            ARRAY_PUSH(&unnamed, *symbol);
        else if (symbol->is_stub || pair_map_get(&named, symbol->address, 0) == NO_INDEX)
            ARRAY_PUSH(&image->symbols, *symbol);
    }
    reader_add_function_starts(image, &unnamed);
    image->is_stripped &= debug->is_stripped;
    image->text_start = image->text_start ? image->text_start : debug->text_start;
    image->text_end = image->text_end ? image->text_end : debug->text_end;
    image->links_profiler |= debug->links_profiler;
    image->has_start_hook |= debug->has_start_hook;
    image->calls_mcount |= debug->calls_mcount;
}

static void adopt_mini_symbols(Attachment *attachment, Image *image)
{
    Error error;
    if (!mini_debug_open(image, &attachment->mini_file, &error))
        diagnose(attachment->context.diagnostics, DIAG_DEBUG_UNREADABLE,
                 "%s: the names in .gnu_debugdata are not used: %s", image->path, error.message);
    else if (attachment->mini_file.slices.count)
        adopt_symbols(image, attachment->mini_file.slices.items);
}

static void open_source(Attachment *attachment)
{
    attachment->has_opened = true;
    if (!dwarf_is_in(attachment->image))
        search_debug_file(attachment);
    const Image *debug = attachment->debug_image;
    attachment->source = debug_info_open(
        debug && debug_info_is_in(debug) ? debug : attachment->image, &attachment->context);
}

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    Attachment *attachment = (Attachment *)interface;
    if (!attachment->has_opened)
        open_source(attachment);
    if (attachment->source)
        attachment->source->find(attachment->source, address, query, span);
    else
        line_span_clear(span);
}

static void survey(LineSource *interface, SourceFacts *facts)
{
    line_source_survey(((Attachment *)interface)->source, facts);
}

static void detach(LineSource *interface)
{
    Attachment *attachment = (Attachment *)interface;
    if (attachment->source)
        attachment->source->close(attachment->source);
    image_file_free(&attachment->debug_file);
    image_file_free(&attachment->mini_file);
    diagnostics_free(&attachment->held);
    free(attachment);
}

static void locate(const DebugContext *context, const Image *referrer, const char *recorded_path,
                   Bytes build_id, Arena *arena, StringArray *places)
{
    list_moved_places(referrer, recorded_path, build_id, context->search_paths, arena, places);
}

void debug_attach(Image *image, const SearchPaths *paths)
{
    Attachment *attachment = allocate(1, sizeof *attachment);
    *attachment = (Attachment){
        .interface = {find, detach, survey},
        .context = {.diagnostics = &attachment->held, .locate = locate, .search_paths = paths},
        .image = image};
    image->lines = &attachment->interface;
    if (image->has_symbol_list || !has_lost_symbols(image))
        return;
    search_debug_file(attachment);
    if (attachment->debug_image)
        adopt_symbols(image, attachment->debug_image);
    else
        adopt_mini_symbols(attachment, image);
}

static Attachment *attachment_of(const Image *image)
{
    return image->lines && image->lines->find == find ? (Attachment *)image->lines : NULL;
}

void debug_report_to(const Image *image, Diagnostics *diagnostics)
{
    Attachment *attachment = attachment_of(image);
    if (!attachment || attachment->context.diagnostics == diagnostics)
        return;
    diagnostics_append(diagnostics, &attachment->held, NULL);
    attachment->context.diagnostics = diagnostics;
}

bool debug_file_has_lines(const Image *image)
{
    Attachment *attachment = attachment_of(image);
    if (!attachment)
        return false;
    search_debug_file(attachment);
    return attachment->debug_image && debug_info_is_in(attachment->debug_image);
}
