#include "formats/debug/debug_map.h"

#include <sys/stat.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/debug/archive.h"
#include "formats/debug/dwarf.h"
#include "formats/debug/stabs.h"
#include "formats/object/object.h"

typedef struct {
    const char *name;
    uint64_t address, size;
    uint64_t address_in_object;
    uint32_t object;
    bool is_in_object;
} MappedFunction;

typedef struct {
    const char *recorded; /* A path, or "library.a(member.o)". */
    uint64_t modified;    /* 0 if the linker did not record it. */
    size_t first_function, function_count;
    bool has_looked;
    ImageFile file;
    LineSource *lines;
    bool has_other_time; /* Of the file that is being tried. */
} MappedObject;

enum { MOST_PADDING = 16 };

typedef struct {
    File file;
    ArchiveMembers members;
} Library;

typedef struct {
    LineSource interface;
    const Image *image;
    const DebugContext *context;
    ARRAY(MappedObject) objects;
    ARRAY(MappedFunction) functions;
    RangeMap functions_by_address;
    StringSet library_paths;
    ARRAY(Library) libraries; /* In the order of their paths. */
    bool has_said_missing, has_said_stale, has_said_unverified;
} DebugMap;

/* Finds the functions in an object file. False if it lacks most, or has no room for one. With
 * another time stamp it must have them all, each of the length that was linked. */
static bool place_functions(DebugMap *map, const MappedObject *object, const Image *slice)
{
    CLEANUP(string_set_free) StringSet names = {0};
    AUTO_ARRAY ARRAY(uint64_t) addresses = {0};
    AUTO_ARRAY RangeMap extents = {0};
    map_function_extents(slice, &extents);
    FOR_EACH (symbol, &slice->symbols)
        if (symbol->name && string_set_add(&names, symbol->name) == addresses.count)
            ARRAY_PUSH(&addresses, symbol->address);
    size_t found = 0;
    for (size_t i = 0; i < object->function_count; i++) {
        MappedFunction *function = &map->functions.items[object->first_function + i];
        uint32_t index = string_set_find(&names, function->name);
        function->is_in_object = index < addresses.count;
        if (!function->is_in_object)
            continue;
        uint64_t end = UINT64_MAX;
        function->address_in_object = addresses.items[index];
        range_map_find(&extents, function->address_in_object, &end);
        uint64_t room = end - function->address_in_object;
        if (function->size > room ||
            (object->has_other_time && room - function->size >= MOST_PADDING))
            return false;
        found++;
    }
    return (object->has_other_time ? 1 : 2) * found >= object->function_count;
}

/* Takes over the file if it holds the object's functions, and frees it if not. */
static bool adopt_file(DebugMap *map, MappedObject *object, ImageFile *file)
{
    FOR_EACH (slice, &file->slices) {
        bool is_for_image = file->slices.count > 1
                                ? text_equal(slice->arch, map->image->arch)
                                : slice->target.machine == map->image->target.machine &&
                                      slice->target.word_size == map->image->target.word_size;
        if (is_for_image && slice->kind == IMAGE_OBJECT && place_functions(map, object, slice)) {
            object->file = *file;
            object->lines = dwarf_is_in(slice) ? dwarf_source_open(slice, map->context) : NULL;
            return true;
        }
    }
    image_file_free(file);
    return false;
}

static const Library *open_library(DebugMap *map, const char *path)
{
    uint32_t index = string_set_add(&map->library_paths, path);
    if (index == map->libraries.count) {
        Library library = {0};
        Error ignored;
        if (file_open_regular(&library.file, path, &ignored))
            archive_read(library.file.bytes, &library.members);
        ARRAY_PUSH(&map->libraries, library);
    }
    return &map->libraries.items[index];
}

/* A library can have several members of one name. */
static bool try_library(DebugMap *map, MappedObject *object, const char *path, Bytes name)
{
    const Library *library = open_library(map, path);
    FOR_EACH (member, &library->members) {
        if (!bytes_equal(member->name, name))
            continue;
        if (object->modified && member->modified && member->modified != object->modified)
            continue;
        ImageFile file = {0};
        Error ignored;
        if (!object_read(member->contents, object->recorded, &file, &ignored))
            image_file_free(&file);
        else if (adopt_file(map, object, &file))
            return true;
    }
    return false;
}

/* Copying a file changes its time, so elsewhere than at its recorded path that proves nothing. */
static bool try_object(DebugMap *map, MappedObject *object, const char *path)
{
    struct stat status;
    bool has_other_time = object->modified && stat(path, &status) == 0 &&
                          (uint64_t)status.st_mtime != object->modified;
    if (has_other_time && paths_are_same_file(path, object->recorded))
        return false;
    object->has_other_time = has_other_time;
    ImageFile file;
    Error ignored;
    if (!debug_file_open(&file, path, &ignored) || !adopt_file(map, object, &file))
        return false;
    if (has_other_time && !map->has_said_unverified)
        diagnose(
            map->context->diagnostics, DIAG_OBJECT_UNVERIFIED,
            "%s: its time stamp is not the one that %s was linked with, so its source lines may "
            "be out of date; copy object files with their times (cp -p), or use a dSYM",
            path, map->image->path);
    map->has_said_unverified |= has_other_time;
    return true;
}

/* A program has many objects, which go missing together, so only the first is named. */
static void explain_absence(DebugMap *map, const MappedObject *object, const char *other_version)
{
    Diagnostics *diagnostics = map->context->diagnostics;
    if (other_version && !map->has_said_stale)
        diagnose(
            diagnostics, DIAG_DEBUG_MISMATCH,
            "%s has changed since %s was linked, so its source lines are not used; link again, or "
            "give the folder of the dSYM with --debug-dir",
            other_version, map->image->path);
    if (!other_version && !map->has_said_missing)
        diagnose(
            diagnostics, DIAG_DEBUG_MISSING,
            "%s: its source lines are in object files such as %s, which was not found; give the "
            "folder of those or of the dSYM with --debug-dir",
            map->image->path, object->recorded);
    map->has_said_stale |= other_version != NULL;
    map->has_said_missing |= !other_version;
}

/* The bracket that opens "(member)", whose name may have brackets of its own; or NULL. */
static const char *member_bracket(const char *recorded)
{
    if (!text_ends_with(recorded, ")"))
        return NULL;
    size_t depth = 0;
    for (size_t at = strlen(recorded); at--;) {
        depth += recorded[at] == ')';
        if (recorded[at] == '(' && !--depth)
            return recorded + at;
    }
    return NULL;
}

static void open_object(DebugMap *map, MappedObject *object)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray places = {0};
    const char *path = object->recorded, *bracket = member_bracket(path);
    Bytes member = {0};
    if (bracket) {
        member = (Bytes){(const uint8_t *)bracket + 1, strlen(bracket) - 2};
        path = arena_copy(&scratch, path, (size_t)(bracket - path));
    }
    object->has_looked = true;
    map->context->locate(map->context, map->image, path, (Bytes){0}, &scratch, &places);
    const char *other_version = NULL;
    FOR_EACH (place, &places) {
        if (!path_is_file(*place))
            continue;
        if (bracket ? try_library(map, object, *place, member) : try_object(map, object, *place))
            return;
        other_version = other_version ? other_version : *place;
    }
    explain_absence(map, object, other_version);
}

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    DebugMap *map = (DebugMap *)interface;
    line_span_clear(span);
    uint32_t index = range_map_find(&map->functions_by_address, address, &span->end);
    if (index == NO_INDEX)
        return;
    const MappedFunction *function = &map->functions.items[index];
    MappedObject *object = &map->objects.items[function->object];
    if (!object->has_looked)
        open_object(map, object);
    uint64_t inside = saturating_add(function->address_in_object, address - function->address);
    if (!object->lines || !function->is_in_object || inside == UINT64_MAX)
        return;
    uint64_t left = span->end - address;
    object->lines->find(object->lines, inside, query, span);
    span->end = address + SMALLER(left, span->end - inside);
}

static void survey(LineSource *interface, SourceFacts *facts)
{
    FOR_EACH (object, &((DebugMap *)interface)->objects)
        line_source_survey(object->lines, facts);
}

static void close_map(LineSource *interface)
{
    DebugMap *map = (DebugMap *)interface;
    FOR_EACH (object, &map->objects) {
        if (object->lines)
            object->lines->close(object->lines);
        image_file_free(&object->file);
    }
    FOR_EACH (library, &map->libraries) {
        ARRAY_FREE(&library->members);
        file_close(&library->file);
    }
    ARRAY_FREE(&map->objects);
    ARRAY_FREE(&map->functions);
    ARRAY_FREE(&map->functions_by_address);
    ARRAY_FREE(&map->libraries);
    string_set_free(&map->library_paths);
    free(map);
}

static void add_function(DebugMap *map, const Stab *start, uint64_t size)
{
    const char *name = start->text + (start->text[0] == '_' && start->text[1]);
    range_map_add(&map->functions_by_address, start->value, saturating_add(start->value, size),
                  (uint32_t)map->functions.count);
    ARRAY_PUSH(&map->functions, (MappedFunction){.name = name,
                                                 .address = start->value,
                                                 .size = size,
                                                 .object = (uint32_t)map->objects.count - 1});
    ARRAY_LAST(&map->objects)->function_count++;
}

/* A function is a pair of stabs: its name and address, then no name and its size. */
static void read_map(DebugMap *map)
{
    bool is_in_object = false;
    const Stab *function = NULL;
    FOR_EACH (stab, &map->image->stabs) {
        if (stab->type == STAB_OBJECT && *stab->text) {
            ARRAY_PUSH(&map->objects, (MappedObject){.recorded = stab->text,
                                                     .modified = stab->value,
                                                     .first_function = map->functions.count});
            is_in_object = true;
        } else if (stab->type == STAB_SOURCE && !*stab->text) {
            is_in_object = false;
        } else if (stab->type == STAB_FUNCTION && is_in_object) {
            if (function && !*stab->text)
                add_function(map, function, stab->value);
            function = *stab->text ? stab : NULL;
        }
    }
    range_map_finish(&map->functions_by_address, FIRST_ADDED_WINS);
}

bool debug_map_is_in(const Image *image)
{
    FOR_EACH (stab, &image->stabs)
        if (stab->type == STAB_OBJECT && *stab->text)
            return true;
    return false;
}

LineSource *debug_map_open(const Image *image, const DebugContext *context)
{
    if (!context->locate)
        return NULL;
    DebugMap *map = allocate(1, sizeof *map);
    *map = (DebugMap){.interface = {find, close_map, survey}, .image = image, .context = context};
    read_map(map);
    return &map->interface;
}
