/* Turns the frames that Apple's tools name into locations. Where a binary's own file is at hand,
 * that names them, and adds lines and inlining. */
#pragma once

#include "formats/stream_format.h"

enum { UUID_SIZE = 16 };

/* A program or library as one process had loaded it. */
typedef struct {
    const char *path, *arch; /* The latter is NULL if unknown. */
    uint8_t uuid[UUID_SIZE];
    bool has_uuid, is_program;
    uint64_t start, end; /* Each 0 if unknown. */

    bool is_bound; /* Once it is, the next two are set. */
    uint32_t module, opened;
    bool has_unnamed_frames;
} Binary;

typedef struct {
    const char *name; /* NULL if the tool had none. */
    const char *file; /* NULL if unknown. */
    uint32_t line;
    uint64_t address; /* At run time, and inside the call in a caller; 0 if unknown. */
    uint64_t entry;   /* Where its function starts at run time; 0 if unknown. */
} NamedFrame;

/* Reads the UUID that `text` starts with, with or without hyphens. */
void binary_set_uuid(Binary *binary, const char *text);
/* Gives it a module, and looks for its file. Only the first call does anything. */
void binary_bind(Binary *binary, Reading *reading);
/* Stands for code that is in no binary that the input names. */
Binary unknown_binary(void);

uint32_t frame_location(Reading *reading, Binary *binary, NamedFrame frame);
/* The same function as at `location`, but no line in particular. */
uint32_t location_without_line(Profile *profile, uint32_t location);
/* A row such as "<no stack>", for samples that have no frame. */
uint32_t invented_location(Reading *reading, Binary *binary, const char *name);

/* NULL for "???" and for an address that stands in for a name. */
const char *real_name(const char *name);
/* Says how to get the names of a program's stripped frames, if it has any. */
void advise_on_unnamed_frames(const Reading *reading, const Binary *binary, Diagnostics *advice);
