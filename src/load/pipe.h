/* Opens what can be read only once. */
#pragma once

#include "formats/stream_format.h"

typedef struct Pipe {
    const StreamFormat *format;
    Stream stream;
} Pipe;

/* Sets `pipe` if the input is long and its start tells that it can be read as it comes. Otherwise
 * all of it goes into `whole`. The error names the path. */
bool pipe_open(const char *path, File *whole, Pipe **pipe, Error *error);
/* It may be NULL. */
void pipe_close(Pipe *pipe);
