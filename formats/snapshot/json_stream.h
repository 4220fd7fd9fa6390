/* Walks a large JSON object one member or array element at a time. As one tree a snapshot would
 * take several times its size in memory. */
#pragma once

#include "formats/snapshot/json_parser.h"

typedef struct {
    void *context;
    /* A member begins. It is an array if `is_array`, and its elements then follow one by one. */
    void (*begin)(void *context, const char *key, bool is_array);
    /* The member's value or next element, which lasts until the call returns. */
    void (*value)(void *context, const JsonValue *value);
} JsonVisitor;

/* Fails unless the text is one well-formed object. */
bool json_stream_walk(Bytes text, const JsonVisitor *visitor, Error *error);
