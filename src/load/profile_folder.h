/* Which files a folder stands for, with the folders within it. They are read in rounds, one for
 * each tier. A lower tier is often made from a higher one, so it is read only where that had
 * nothing: a snapshot if its own folder had no raw profile, and the rest if no folder had any. */
#pragma once

#include "load/profile_file.h"

/* Each of the other stream formats has a tier of its own, from TIER_OTHER on. */
typedef enum { TIER_RAW, TIER_MISFIT, TIER_SNAPSHOT, TIER_SUM, TIER_OTHER, TIER_COUNT = 24 } Tier;

typedef ARRAY(Operand) OperandArray;

/* A file that is no profile. It is a damaged one if profiles share its series. */
typedef struct {
    const char *series, *message;
} Bystander;

typedef struct {
    const char *path;
    Tier tier; /* Of the round in hand. */
    OperandArray rounds[TIER_COUNT];
    Diagnostics misfits; /* Said only if those files stay left out. */
    ARRAY(Bystander) bystanders;
    StringSet series; /* Of the profiles that were loaded. */
    StringSet filled; /* The folders that something was loaded from, or from within. */
    size_t loaded, damaged;
    bool has_misfits_loaded;
    Arena *arena;
} ProfileFolder;

/* Puts every file in the first round. The paths go into the arena. */
bool folder_open(ProfileFolder *folder, const char *path, Arena *arena, Error *error);
void folder_close(ProfileFolder *folder);

/* Makes this the round in hand, and returns the files that it is to read. */
const OperandArray *folder_start_round(ProfileFolder *folder, Tier tier, Diagnostics *diagnostics);
Tier tier_of_format(const StreamFormat *format);
/* Keeps the file for a later round, if that is where its tier belongs. False for a NULL folder. */
bool folder_puts_off(ProfileFolder *folder, const Operand *operand, Tier tier);

void folder_note_loaded(ProfileFolder *folder, const char *path, const ProfileFile *file);
void folder_note_bystander(ProfileFolder *folder, const char *path, const ProfileFile *file);

/* After the last round: names what was left out, and fails if nothing was loaded. */
bool folder_conclude(const ProfileFolder *folder, Diagnostics *diagnostics, Error *error);
