/* Reads one profile of any kind. Safe to call from several threads. */
#pragma once

#include "formats/profile/profile_format.h"
#include "formats/stream_format.h"
#include "load/operands.h"

typedef enum {
    PROFILE_UNREADABLE, /* Or damaged; see `error`. */
    PROFILE_FOREIGN,    /* No profile at all; see `error`. */
    PROFILE_RAW,        /* See `recording`. */
    PROFILE_STREAM,     /* See `format` and `stream`, which is yet to be read. */
} ProfileKind;

typedef struct {
    ProfileKind kind;
    const char *description; /* Of a raw profile. */
    Recording recording;
    const StreamFormat *format;
    Stream stream;
    bool is_empty;
    Error error; /* It names the file. */
} ProfileFile;

/* `format` is NULL unless the user chose one. `hint` is as for recording_read. */
void profile_file_read(ProfileFile *profile, const Operand *operand, const ProfileFormat *format,
                       const Target *hint);
void profile_file_free(ProfileFile *profile);
