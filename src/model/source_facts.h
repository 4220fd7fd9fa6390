/* What is known of source files as they were compiled, against which the files at hand are checked.
 * Zeroed facts are empty and ready for use. */
#pragma once

#include "base/hash.h"
#include "base/md5.h"

typedef enum {
    LANDMARK_CODE,   /* The line has code. */
    LANDMARK_LIKELY, /* The same, and probably within this function. */
    LANDMARK_ENTRY,  /* The function's first instruction is from this line. */
    LANDMARK_HEAD,   /* The same, and that instruction is of no statement. */
    LANDMARK_NAME,   /* The function's name is on this line. */
} LandmarkKind;

typedef struct {
    LandmarkKind kind;
    uint32_t line;
    uint32_t column;  /* Of the leftmost code, in bytes from 1; 0 if unknown. */
    const char *name; /* NULL for code. */
} Landmark;

typedef struct {
    Md5 digest;
    bool has_digest;
    bool has_versions; /* Parts of the profile were compiled from different texts. */
    bool has_names;    /* Some landmark is a LANDMARK_NAME. */
    bool is_surveyed;  /* Debug information at hand lists it, and not only a saved profile. */
    ARRAY(Landmark) landmarks;
} FileFacts;

typedef struct {
    StringSet paths, names;
    ARRAY(FileFacts) files; /* One for each of `paths`. */
    PairMap places;         /* Of the landmarks. */
} SourceFacts;

/* Both results last until the next file is listed. The second is NULL for a file that is not. */
FileFacts *source_facts_list(SourceFacts *facts, const char *path);
FileFacts *source_facts_find(const SourceFacts *facts, const char *path);
/* Copies the name. A landmark on line 0 is ignored. */
void source_facts_mark(SourceFacts *facts, FileFacts *file, Landmark landmark);
/* A digest of zeros is ignored. */
void file_facts_add_digest(FileFacts *file, Md5 digest);
void source_facts_free(SourceFacts *facts);
