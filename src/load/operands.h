/* Tells what each operand is, by its content. */
#pragma once

#include "base/diagnostics.h"
#include "base/file.h"

/* A profile of any kind, or a folder of them. */
typedef struct {
    const char *path;
    bool is_folder;
    bool is_found; /* In a folder, and so may well be no profile. */
    File file;     /* Holds a pipe's contents, since they cannot be read twice; otherwise empty. */
    struct Pipe *pipe; /* Instead, a long one that is read as it comes. */
} Operand;

typedef struct {
    Operand executable; /* Its path is NULL if there is none. For a bundle, the file inside. */
    ARRAY(Operand) profiles;
    const char *missing;      /* The first that does not exist, or NULL. */
    Diagnostics *diagnostics; /* To be set first. */
    Arena arena;
} Operands;

/* Reads only the first bytes of a file. What is no executable counts as a profile, to be judged
 * when it is read. */
bool operands_classify(Operands *operands, const char *const *paths, size_t count, Error *error);
void operands_free(Operands *operands);

/* Whether the path is an executable or library, or a bundle. */
bool path_is_object(const char *path);
/* Whether it is named as run-times name their profiles, such as gmon.out.1234. */
bool path_looks_like_profile(const char *path);

/* Says what a file that no reader knows seems to be. Always false. */
bool fail_as_foreign(Bytes bytes, Error *error);
