#include "formats/snapshot/json_stream.h"

#include <ctype.h>
#include <limits.h>

#include "base/numbers.h"
#include "base/text_file.h"

#if JSON_C_VERSION_NUM < 14 << 8
#define json_tokener_get_parse_end(tokener) ((size_t)(tokener)->char_offset)
#endif

typedef struct {
    Bytes text;
    size_t offset;
    json_tokener *tokener;
    const JsonVisitor *visitor;
    Error *error;
} Walk;

static void release(json_object **value)
{
    json_object_put(*value);
}

/* Returns the next character that is not a space, or -1 at the end. */
static int peek(Walk *walk)
{
    while (walk->offset < walk->text.size && isspace(walk->text.data[walk->offset]))
        walk->offset++;
    return walk->offset < walk->text.size ? walk->text.data[walk->offset] : -1;
}

static bool accept(Walk *walk, char character)
{
    if (peek(walk) != character)
        return false;
    walk->offset++;
    return true;
}

static size_t line_number(const Walk *walk)
{
    return text_file_line_at(walk->text, walk->offset);
}

static bool malformed(Walk *walk, const char *fault)
{
    if (peek(walk) < 0)
        return FAIL(walk->error, "it is cut short at line %zu; copy or make it again",
                    line_number(walk));
    return FAIL(walk->error, "line %zu is not valid JSON (%s); copy or make it again",
                line_number(walk), fault);
}

static bool parse(Walk *walk, json_object **value)
{
    size_t size = SMALLER(walk->text.size - walk->offset, (size_t)INT_MAX - 1);
    json_tokener_reset(walk->tokener);
    *value = json_tokener_parse_ex(walk->tokener, (const char *)walk->text.data + walk->offset,
                                   (int)size);
    walk->offset += SMALLER(json_tokener_get_parse_end(walk->tokener), size);
    enum json_tokener_error status = json_tokener_get_error(walk->tokener);
    return status == json_tokener_success || malformed(walk, json_tokener_error_desc(status));
}

static bool visit_value(Walk *walk)
{
    CLEANUP(release) json_object *value = NULL;
    if (!parse(walk, &value))
        return false;
    walk->visitor->value(walk->visitor->context, value);
    return true;
}

/* Visits what lies between an opening bracket, already taken, and `closing`. */
static bool visit_list(Walk *walk, char closing, bool (*visit)(Walk *walk))
{
    if (accept(walk, closing))
        return true;
    do {
        if (!visit(walk))
            return false;
    } while (accept(walk, ','));
    return accept(walk, closing) || malformed(walk, "comma or closing bracket expected");
}

static bool visit_member(Walk *walk)
{
    CLEANUP(release) json_object *key = NULL;
    if (peek(walk) != '"')
        return malformed(walk, "key expected");
    if (!parse(walk, &key))
        return false;
    if (!accept(walk, ':'))
        return malformed(walk, "colon expected");
    bool is_array = accept(walk, '[');
    walk->visitor->begin(walk->visitor->context, json_object_get_string(key), is_array);
    return is_array ? visit_list(walk, ']', visit_value) : visit_value(walk);
}

static bool visit_document(Walk *walk)
{
    if (!accept(walk, '{'))
        return FAIL(walk->error,
                    "other text comes before it, at line %zu; remove that, or write it with -o",
                    line_number(walk));
    if (!visit_list(walk, '}', visit_member))
        return false;
    return peek(walk) < 0 ||
           FAIL(walk->error, "more follows its end, at line %zu; keep each one alone in its file",
                line_number(walk));
}

bool json_stream_walk(Bytes text, const JsonVisitor *visitor, Error *error)
{
    Walk walk = {.text = text, .tokener = json_tokener_new(), .visitor = visitor, .error = error};
    if (!walk.tokener)
        return FAIL(error, "out of memory");
    /* Not JSON_TOKENER_STRICT, with which 0.18 refuses UTF-8 and 0.14 what follows a value. */
    bool is_valid = visit_document(&walk);
    json_tokener_free(walk.tokener);
    return is_valid;
}
