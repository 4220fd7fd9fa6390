/* Parses one JSON value at a time into a flat list, which it reuses. A library that allocates
 * every number and key takes twice as long as all the rest of a report. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"

enum { JSON_DEEPEST = 32 };

typedef enum {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_TEXT,
    JSON_ARRAY,
    JSON_OBJECT
} JsonType;

/* An array or object is followed at once by what it holds. */
typedef struct {
    JsonType type;
    Bytes key;     /* Within an object. */
    size_t span;   /* The values from this to its next sibling. */
    size_t length; /* A text's bytes, which may include NULs; or the number of members. */
    union {
        double number;
        const char *text;
    };
} JsonValue;

/* Set `text`; the rest starts zeroed. */
typedef struct {
    Bytes text;
    size_t offset;
    const char *fault; /* Why the text at `offset` is not JSON. */
    ARRAY(JsonValue) values;
    Arena texts;
} JsonParser;

/* Passes over spaces and returns the next character, or -1 at the end. */
static inline int json_peek(JsonParser *parser)
{
    for (; parser->offset < parser->text.size; parser->offset++) {
        uint8_t byte = parser->text.data[parser->offset];
        if (byte > ' ' || (byte != ' ' && (byte < '\t' || byte > '\r')))
            return byte;
    }
    return -1;
}

/* Takes the next character if it is this one. */
static inline bool json_accept(JsonParser *parser, char character)
{
    bool is_next = json_peek(parser) == character;
    parser->offset += is_next;
    return is_next;
}

/* The next value, which lasts until the next call. NULL at a fault. */
const JsonValue *json_parse(JsonParser *parser);
void json_parser_free(JsonParser *parser);

/* NULL if it is no object, or has no such member. */
const JsonValue *json_member(const JsonValue *object, const char *key);
