/* A whole text file in memory, decoded as stream_begin_text does. For lines, use a Stream. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/output.h"

typedef struct {
    Bytes bytes;
    Output converted; /* Holds `bytes` if the file was UTF-16. */
} TextFile;

/* After a failure `bytes` is the part before the fault. */
bool text_file_open(TextFile *text, Bytes bytes, Error *error);
void text_file_close(TextFile *text);

/* Counts from 1. */
size_t text_file_line_at(Bytes text, size_t offset);

/* For small files: the whole text as a string that the caller may change, or NULL. */
char *text_file_decode(Arena *arena, Bytes bytes, Error *error);
/* Cuts off the next line, whatever its ending, without the blanks around it. */
char *text_file_next_line(char **rest);
