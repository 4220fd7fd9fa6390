/* Typed, checked access to the members of one JSON object.
 *
 * Failure is sticky, as with a Cursor: a bad member gives a harmless value and leaves the first
 * fault in `error`, so that a reader takes a whole row and checks once. */
#pragma once

#include "formats/snapshot/json_parser.h"

typedef struct {
    const JsonValue *object;
    const char *section; /* With `position`, where the object is, for messages. */
    uint32_t position;   /* NO_INDEX if it is not in an array. */
    bool failed;
    Error error;
} Fields;

/* Records "<section>[<position>].<key> <fault>". The key may be NULL. */
void fields_fail(Fields *fields, const char *key, const char *fault);

/* A member that may be null must still be there, unless field_exists is asked first. */
bool field_exists(const Fields *fields, const char *key);
bool field_flag(Fields *fields, const char *key);
/* The text lasts as long as the object. */
const char *field_text(Fields *fields, const char *key);
const char *field_text_or_null(Fields *fields, const char *key);
double field_real(Fields *fields, const char *key, double least, double most);
/* For a member that may be absent, or anything else. */
double field_real_or_nan(const Fields *fields, const char *key);
/* A whole number below NO_INDEX. */
uint32_t field_index(Fields *fields, const char *key);
uint32_t field_index_or(Fields *fields, const char *key, uint32_t if_null);
/* A whole number that a double holds exactly, or a string of digits. */
uint64_t field_count(Fields *fields, const char *key);
/* A string such as "0x11c9"; null is NO_ADDRESS. */
uint64_t field_address(Fields *fields, const char *key);
/* Returns the elements of an array of plain values; NULL, and a length of 0, for anything else. */
const JsonValue *field_array(Fields *fields, const char *key, size_t *length);

/* The same checks for a value in hand, such as an element of the array `key`. */
uint32_t value_index(Fields *fields, const char *key, const JsonValue *value);
uint64_t value_count(Fields *fields, const char *key, const JsonValue *value);
const char *value_text(Fields *fields, const char *key, const JsonValue *value);
