#include "load/source_files.h"

#include <ctype.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/debug/line_table.h"
#include "load/debug_server.h"

enum { LONGEST_BUILD_ID = 64 };

static bool try_path(const char *path, File *file)
{
    Error ignored;
    return file_open_regular(file, path, &ignored);
}

static const char *with_slashes(Arena *arena, const char *path)
{
    char *copy = arena_string(arena, path);
    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

/* What follows `prefix` in `path`, or NULL unless it is a whole number of components. Letter case
 * does not matter after a drive letter. */
static const char *after_prefix(const char *path, const char *prefix, size_t length)
{
    if (!length)
        return recorded_path_is_absolute(path) ? NULL : path;
    bool is_windows = length > 1 && prefix[1] == ':';
    while (length && prefix[length - 1] == '/')
        length--;
    while (*prefix != '.' && text_starts_with(path, "./"))
        path += 2;
    if ((is_windows ? strncasecmp : strncmp)(path, prefix, length) != 0)
        return NULL;
    return path[length] == '/' || path[length] == '\0' ? path + length : NULL;
}

/* Either side may hold an equals sign, so each one is tried as the divider. */
static bool try_map(Arena *arena, const char *path, const char *map, File *file)
{
    const char *old = with_slashes(arena, map);
    for (const char *equals = map; (equals = strchr(equals, '=')); equals++) {
        const char *rest = after_prefix(path, old, (size_t)(equals - map));
        const char *folder = equals[1] ? equals + 1 : ".";
        if (rest && try_path(*rest ? path_join(arena, folder, rest) : folder, file))
            return true;
    }
    return false;
}

static bool search(Arena *arena, const char *recorded, const SearchPaths *paths, File *file)
{
    const char *path = with_slashes(arena, recorded);
    bool is_absolute = recorded_path_is_absolute(recorded);
    FOR_EACH (map, &paths->source_maps)
        if (try_map(arena, path, *map, file))
            return true;
    if (paths->sysroot && is_absolute && try_path(path_join(arena, paths->sysroot, path), file))
        return true;
    if (try_path(recorded, file) || try_path(path, file))
        return true;
    FOR_EACH (folder, &paths->source_folders)
        if (!is_absolute && try_path(path_join(arena, *folder, path), file))
            return true;
    FOR_EACH (folder, &paths->source_folders)
        if (try_path(path_join(arena, *folder, path_base(path)), file))
            return true;
    return false;
}

bool source_file_open(const char *recorded_path, const SearchPaths *paths, File *file)
{
    CLEANUP(arena_free) Arena arena = {0};
    return search(&arena, recorded_path, paths, file);
}

static bool fetch_from(const Module *module, const char *path, Diagnostics *diagnostics, File *file)
{
    uint8_t id[LONGEST_BUILD_ID];
    size_t size = 0;
    for (const char *at = module->build_id; at && at[0] && at[1] && size < sizeof id; at += 2)
        id[size++] = (uint8_t)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
    AUTO_FREE char *cached =
        debug_server_fetch((ServedFile){SERVED_SOURCE, {id, size}, path}, diagnostics);
    return cached && try_path(cached, file);
}

bool source_file_fetch(const char *recorded_path, const Profile *profile, Diagnostics *diagnostics,
                       File *file)
{
    if (!getenv("DEBUGINFOD_URLS"))
        return false;
    AUTO_FREE bool *was_asked = allocate(profile->modules.count, sizeof *was_asked);
    FOR_EACH (function, &profile->functions) {
        if (was_asked[function->module] || !function->file ||
            !text_equal(function->file, recorded_path))
            continue;
        was_asked[function->module] = true;
        if (fetch_from(&profile->modules.items[function->module], recorded_path, diagnostics, file))
            return true;
    }
    return false;
}

void source_files_survey(const Workspace *workspace, SourceFacts *facts)
{
    FOR_EACH (open, &workspace->files)
        FOR_EACH (image, &(*open)->file.slices)
            line_source_survey(image->lines, facts);
}

const Image *source_image_of(const Workspace *workspace, const Module *module)
{
    CLEANUP(arena_free) Arena scratch = {0};
    FOR_EACH (open, &workspace->files)
        FOR_EACH (image, &(*open)->file.slices) {
            Bytes id = image->build_id;
            if (image->kind != IMAGE_DEBUG && image->extents.count &&
                !text_compare(image->arch, module->arch) &&
                (module->build_id
                     ? text_equal(text_hex(&scratch, id.data, id.size), module->build_id)
                     : text_equal(image->path, module->path)))
                return image;
        }
    return NULL;
}
