#include "load/profile_folder.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/text.h"
#include "formats/kept/names.h"
#include "load/stream_formats.h"
#include "load/trace_folder.h"

enum { DEEPEST_FOLDER = 32, MOST_FILES = 1 << 20 };

/* Links can lead back up, so each folder is listed once. */
static bool is_new_folder(PairMap *seen, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (*pair_map_slot(seen, status.st_dev, status.st_ino))++ == NO_INDEX;
}

static bool list_level(ProfileFolder *folder, const StringArray *level, StringArray *next,
                       PairMap *seen, Error *error)
{
    FOR_EACH (path, level) {
        AUTO_ARRAY StringArray entries = {0};
        if (!folder_list(*path, folder->arena, &entries, error))
            return false;
        FOR_EACH (entry, &entries) {
            if (path_is_file(*entry))
                ARRAY_PUSH(&folder->rounds[TIER_RAW], (Operand){.path = *entry, .is_found = true});
            else if (!path_is_object(*entry) && !path_is_trace_folder(*entry) &&
                     !text_equal(path_base(*entry), NAMES_FOLDER) && is_new_folder(seen, *entry))
                ARRAY_PUSH(next, *entry);
        }
        if (folder->rounds[TIER_RAW].count + seen->entries.count > MOST_FILES)
            return FAIL(error,
                        "%s: it holds more files than the limit of %d; name the folder of one run",
                        folder->path, MOST_FILES);
    }
    return true;
}

bool folder_open(ProfileFolder *folder, const char *path, Arena *arena, Error *error)
{
    *folder = (ProfileFolder){.path = path, .arena = arena};
    CLEANUP(pair_map_free) PairMap seen = {0};
    AUTO_ARRAY StringArray level = {0};
    is_new_folder(&seen, path);
    ARRAY_PUSH(&level, path);
    for (unsigned depth = 0; level.count; depth++) {
        AUTO_ARRAY StringArray current = level;
        level = (StringArray){0};
        if (depth > DEEPEST_FOLDER)
            return FAIL(error, "%s: its folders are nested deeper than the limit of %d", path,
                        DEEPEST_FOLDER);
        if (!list_level(folder, &current, &level, &seen, error))
            return false;
    }
    return true;
}

static bool is_filled(const ProfileFolder *folder, const char *file)
{
    CLEANUP(arena_free) Arena scratch = {0};
    return string_set_find(&folder->filled, path_folder(&scratch, file)) != NO_INDEX;
}

const OperandArray *folder_start_round(ProfileFolder *folder, Tier tier, Diagnostics *diagnostics)
{
    OperandArray *round = &folder->rounds[tier];
    size_t kept = 0;
    folder->tier = tier;
    FOR_EACH (file, round) {
        if (!folder->loaded || (tier == TIER_SNAPSHOT && !is_filled(folder, file->path)))
            round->items[kept++] = *file;
        else if (tier == TIER_SUM && !is_filled(folder, file->path))
            diagnose(diagnostics, DIAG_SKIPPED_FILE,
                     "left out %s, which may be the sum of the others; name it if it is not",
                     file->path);
    }
    round->count = kept;
    folder->has_misfits_loaded |= tier == TIER_MISFIT && kept;
    return round;
}

Tier tier_of_format(const StreamFormat *format)
{
    if (format->standing == STANDING_OTHER)
        return (Tier)(TIER_OTHER + stream_format_rank(format));
    return format->standing == STANDING_SNAPSHOT ? TIER_SNAPSHOT : TIER_RAW;
}

void folder_close(ProfileFolder *folder)
{
    for (Tier tier = TIER_RAW; tier < TIER_COUNT; tier++)
        ARRAY_FREE(&folder->rounds[tier]);
    diagnostics_free(&folder->misfits);
    ARRAY_FREE(&folder->bystanders);
    string_set_free(&folder->series);
    string_set_free(&folder->filled);
}

bool folder_puts_off(ProfileFolder *folder, const Operand *operand, Tier tier)
{
    if (!folder || tier <= folder->tier)
        return false;
    ARRAY_PUSH(&folder->rounds[tier], *operand);
    return true;
}

/* The path without the process id at its end, as GMON_OUT_PREFIX gives it. Snapshots are named
 * freely, and a job that fails leaves its own empty. */
static const char *series_of(Arena *arena, const char *path, const ProfileFile *file)
{
    if ((file->format || file->is_empty) && text_ends_with(path, ".json"))
        return ".json";
    size_t length = strlen(path);
    while (length && isdigit((unsigned char)path[length - 1]))
        length--;
    return arena_copy(arena, path, length);
}

void folder_note_loaded(ProfileFolder *folder, const char *path, const ProfileFile *file)
{
    string_set_add(&folder->series, series_of(folder->arena, path, file));
    folder->loaded++;
    CLEANUP(arena_free) Arena scratch = {0};
    for (size_t known = SIZE_MAX; known != folder->filled.strings.count;) {
        known = folder->filled.strings.count;
        string_set_add(&folder->filled, path = path_folder(&scratch, path));
    }
}

void folder_note_bystander(ProfileFolder *folder, const char *path, const ProfileFile *file)
{
    ARRAY_PUSH(&folder->bystanders, (Bystander){series_of(folder->arena, path, file),
                                                arena_string(folder->arena, file->error.message)});
}

bool folder_conclude(const ProfileFolder *folder, Diagnostics *diagnostics, Error *error)
{
    if (!folder->has_misfits_loaded)
        diagnostics_append(diagnostics, &folder->misfits, NULL);
    FOR_EACH (file, &folder->bystanders)
        if (string_set_find(&folder->series, file->series) != NO_INDEX)
            diagnose(diagnostics, DIAG_SKIPPED_FILE, "left out %s", file->message);
    if (folder->loaded)
        return true;
    return FAIL(error, "%s: the folder holds no profile%s", folder->path,
                folder->damaged ? " that can be read" : "");
}
