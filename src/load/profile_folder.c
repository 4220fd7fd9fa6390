#include "load/profile_folder.h"

#include <ctype.h>

#include "base/text.h"

bool folder_open(ProfileFolder *folder, const char *path, Arena *arena, Error *error)
{
    *folder = (ProfileFolder){.path = path, .arena = arena};
    AUTO_ARRAY StringArray entries = {0};
    if (!folder_list(path, arena, &entries, error))
        return false;
    FOR_EACH (entry, &entries) {
        if (path_is_file(*entry))
            ARRAY_PUSH(&folder->rounds[TIER_RAW], (Operand){.path = *entry});
        else if (!folder->subfolder && path_is_folder(*entry))
            folder->subfolder = *entry;
    }
    return true;
}

void folder_close(ProfileFolder *folder)
{
    for (Tier tier = TIER_RAW; tier < TIER_COUNT; tier++)
        ARRAY_FREE(&folder->rounds[tier]);
    diagnostics_free(&folder->misfits);
    ARRAY_FREE(&folder->bystanders);
    string_set_free(&folder->series);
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
    if ((file->saved || file->is_empty) && text_ends_with(path, ".json"))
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
}

void folder_note_bystander(ProfileFolder *folder, const char *path, const ProfileFile *file)
{
    ARRAY_PUSH(&folder->bystanders, (Bystander){series_of(folder->arena, path, file),
                                                arena_string(folder->arena, file->error.message)});
}

bool folder_conclude(const ProfileFolder *folder, Diagnostics *diagnostics, Error *error)
{
    if (folder->tier == TIER_RAW)
        diagnostics_append(diagnostics, &folder->misfits, NULL);
    FOR_EACH (file, &folder->bystanders)
        if (string_set_find(&folder->series, file->series) != NO_INDEX)
            diagnose(diagnostics, DIAG_SKIPPED_FILE, "left out %s", file->message);
    if (folder->loaded)
        return true;
    if (folder->subfolder && !folder->damaged)
        return FAIL(error,
                    "%s: the folder holds no profile, and folders within it, such as %s, are read "
                    "only if they are named",
                    folder->path, folder->subfolder);
    return FAIL(error, "%s: the folder holds no profile%s", folder->path,
                folder->damaged ? " that can be read" : "");
}
