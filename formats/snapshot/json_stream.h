/* Walks a large JSON object, handing json-c one member or array element at a time. As one tree a
 * snapshot would take some twenty times its size in memory. */
#pragma once

#include <json-c/json.h>

#include "base/cursor.h"

typedef struct {
    void *context;
    /* A member begins. It is an array if `is_array`, and its elements then follow one by one. */
    void (*begin)(void *context, const char *key, bool is_array);
    /* The member's value or next element, which is freed on return. JSON's null is NULL. */
    void (*value)(void *context, json_object *value);
} JsonVisitor;

/* Fails unless the text is one well-formed object. */
bool json_stream_walk(Bytes text, const JsonVisitor *visitor, Error *error);
