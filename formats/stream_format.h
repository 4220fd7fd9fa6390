/* A format that is read from front to back, in memory that follows what is distinct in it and not
 * its size. src/load/stream_formats.c has the table of them. */
#pragma once

#include "base/stream.h"
#include "model/builder.h"
#include "model/code_locator.h"
#include "model/module_finder.h"
#include "model/slices.h"

enum { STREAM_HEAD_SIZE = 64 << 10 };

/* Takes one process of a file of addresses, to be fitted and attributed. The caller frees it. */
typedef struct {
    bool (*add)(void *context, Recording *recording, Error *error);
    void *context;
} RecordingSink;

/* All that a reader is given. A file of names fills `profile`; a file of addresses leaves that
 * empty and uses `recordings`. */
typedef struct {
    Stream *stream; /* Unpacked, and at its start. */
    const char *path;
    /* Empty, and the reader's own, so that an error loses nothing. `pools` says what no report will
     * ask for. A process is given its file, and an identity if it has none, afterwards. */
    Profile *profile;
    Diagnostics *diagnostics; /* Messages name the file. */
    ModuleFinder modules;
    RecordingSink recordings;
    CodeLocator code;
    Stretch wanted; /* What --during will keep. */
} Reading;

/* Which files a folder stands for: those of the first standing that it has, and among the last
 * only those of the first format in the table, since the others may be made from them. */
typedef enum { STANDING_RECORDING, STANDING_SNAPSHOT, STANDING_OTHER } Standing;

typedef struct {
    const char *description; /* Such as "an anyprof snapshot". */
    Standing standing;
    bool may_start_late; /* If no format knows the head, `recognise` is given the whole file. */
    /* `head` is the first STREAM_HEAD_SIZE bytes, with no byte-order mark, and in UTF-8 if that
     * named UTF-16. Safe to call from several threads. */
    bool (*recognise)(Bytes head);
    /* The error says where it went wrong. The caller adds the file's name and the description, and
     * checks the stream. */
    bool (*read)(Reading *reading, Error *error);
} StreamFormat;
