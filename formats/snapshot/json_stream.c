#include "formats/snapshot/json_stream.h"

#include "base/text_file.h"

typedef struct {
    JsonParser parser;
    const JsonVisitor *visitor;
    Error *error;
} Walk;

static size_t line_number(const Walk *walk)
{
    return text_file_line_at(walk->parser.text, walk->parser.offset);
}

static bool malformed(Walk *walk, const char *fault)
{
    if (json_peek(&walk->parser) < 0)
        return FAIL(walk->error, "it is cut short at line %zu; copy or make it again",
                    line_number(walk));
    return FAIL(walk->error, "line %zu is not valid JSON (%s); copy or make it again",
                line_number(walk), fault);
}

static bool visit_value(Walk *walk)
{
    const JsonValue *value = json_parse(&walk->parser);
    if (!value)
        return malformed(walk, walk->parser.fault);
    walk->visitor->value(walk->visitor->context, value);
    return true;
}

/* Visits what lies between an opening bracket, already taken, and `closing`. */
static bool visit_list(Walk *walk, char closing, bool (*visit)(Walk *walk))
{
    if (json_accept(&walk->parser, closing))
        return true;
    do {
        if (!visit(walk))
            return false;
    } while (json_accept(&walk->parser, ','));
    return json_accept(&walk->parser, closing) ||
           malformed(walk, "comma or closing bracket expected");
}

static bool visit_member(Walk *walk)
{
    if (json_peek(&walk->parser) != '"')
        return malformed(walk, "key expected");
    const JsonValue *key = json_parse(&walk->parser);
    if (!key)
        return malformed(walk, walk->parser.fault);
    if (!json_accept(&walk->parser, ':'))
        return malformed(walk, "colon expected");
    bool is_array = json_accept(&walk->parser, '[');
    walk->visitor->begin(walk->visitor->context, key->text, is_array);
    return is_array ? visit_list(walk, ']', visit_value) : visit_value(walk);
}

static bool visit_document(Walk *walk)
{
    if (!json_accept(&walk->parser, '{'))
        return FAIL(walk->error,
                    "other text comes before it, at line %zu; remove that, or write it with -o",
                    line_number(walk));
    if (!visit_list(walk, '}', visit_member))
        return false;
    return json_peek(&walk->parser) < 0 ||
           FAIL(walk->error, "more follows its end, at line %zu; keep each one alone in its file",
                line_number(walk));
}

bool json_stream_walk(Bytes text, const JsonVisitor *visitor, Error *error)
{
    Walk walk = {{.text = text}, visitor, error};
    bool is_valid = visit_document(&walk);
    json_parser_free(&walk.parser);
    return is_valid;
}
