#include "formats/snapshot/json_parser.h"

#include <ctype.h>

#include "base/numbers.h"

static bool fail(JsonParser *parser, const char *fault)
{
    parser->fault = fault;
    return false;
}

static Bytes rest_of(const JsonParser *parser)
{
    return (Bytes){parser->text.data + parser->offset, parser->text.size - parser->offset};
}

static bool has_four_hex_digits(const char *text)
{
    for (int i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)text[i]))
            return false;
    return true;
}

/* Reads "\uXXXX", or returns -1. */
static long code_unit_at(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u' || !has_four_hex_digits(text + 2))
        return -1;
    return strtol((char[]){text[2], text[3], text[4], text[5], '\0'}, NULL, 16);
}

static char *put_utf8(char *to, long code)
{
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((following ? 0xff80 >> following : 0) | code >> 6 * following);
    while (following--)
        *to++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return to;
}

/* Takes one such escape, or two that are the halves of a character. */
static long take_code_point(const char **from)
{
    enum { SIZE = 6, HIGH = 0xd800, LOW = 0xdc00, END = 0xe000, REPLACEMENT = 0xfffd };
    long code = code_unit_at(*from);
    *from += code < 0 ? 0 : SIZE;
    if (code < HIGH || code >= END)
        return code;
    long low = code < LOW ? code_unit_at(*from) : -1;
    if (low < LOW || low >= END)
        return REPLACEMENT;
    *from += SIZE;
    return 0x10000 + ((code - HIGH) << 10) + (low - LOW);
}

/* An escape is never shorter than what it stands for, so this works in place. */
static bool unescape(char *text, size_t *length)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *to = text;
    for (const char *from = text, *letter; from < text + *length;) {
        if (*from != '\\') {
            *to++ = *from++;
        } else if (from[1] && (letter = strchr(letters, from[1]))) {
            *to++ = meanings[letter - letters];
            from += 2;
        } else {
            long code = take_code_point(&from);
            if (code < 0)
                return false;
            to = put_utf8(to, code);
        }
    }
    *to = '\0';
    *length = (size_t)(to - text);
    return true;
}

/* A key is left where it is if it can be; other text is copied, to end with a NUL. */
static inline bool parse_string(JsonParser *parser, bool is_key, Bytes *string)
{
    Bytes rest = rest_of(parser);
    size_t end = 1;
    bool has_escapes = false;
    for (; end < rest.size && rest.data[end] != '"'; end++) {
        if (rest.data[end] == '\\') {
            has_escapes = true;
            end++;
        }
    }
    if (end >= rest.size) {
        parser->offset = parser->text.size;
        return fail(parser, "closing quote expected");
    }
    *string = (Bytes){rest.data + 1, end - 1};
    if (!is_key || has_escapes) {
        char *copy = (char *)arena_copy(&parser->texts, (const char *)string->data, string->size);
        string->data = (const uint8_t *)copy;
        if (has_escapes && !unescape(copy, &string->size))
            return fail(parser, "unknown escape in a string");
    }
    parser->offset += end + 1;
    return true;
}

static bool is_in_number(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == 'e' || byte == 'E' ||
           byte == '-' || byte == '+';
}

static bool parse_number(JsonParser *parser, double *number)
{
    enum { EXACT_DIGITS = 15 };
    Bytes rest = rest_of(parser);
    size_t end = 0;
    int64_t whole = 0;
    for (; end < SMALLER(rest.size, EXACT_DIGITS) && rest.data[end] - (unsigned)'0' <= 9; end++)
        whole = 10 * whole + (rest.data[end] - '0');
    *number = (double)whole;
    size_t digits = end;
    while (end < rest.size && is_in_number(rest.data[end]))
        end++;
    parser->offset += end;
    if (end == digits)
        return true;
    char *stop;
    *number = strtod(arena_copy(&parser->texts, (const char *)rest.data, end), &stop);
    return !*stop || fail(parser, "number expected");
}

static bool parse_word(JsonParser *parser, JsonType *type)
{
    static const char *const words[] = {
        [JSON_NULL] = "null", [JSON_FALSE] = "false", [JSON_TRUE] = "true"};
    Bytes rest = rest_of(parser);
    for (*type = JSON_NULL; *type <= JSON_TRUE; (*type)++) {
        size_t length = strlen(words[*type]), present = SMALLER(length, rest.size);
        if (!memcmp(rest.data, words[*type], present)) {
            parser->offset += present;
            return present == length || fail(parser, "value expected");
        }
    }
    return fail(parser, "value expected");
}

static bool parse_value(JsonParser *parser, Bytes key, unsigned depth);

static bool parse_key(JsonParser *parser, Bytes *key)
{
    if (json_peek(parser) != '"')
        return fail(parser, "key expected");
    return parse_string(parser, true, key) &&
           (json_accept(parser, ':') || fail(parser, "colon expected"));
}

/* What follows the bracket of the latest value. */
static bool parse_members(JsonParser *parser, char closing, unsigned depth)
{
    size_t own = parser->values.count - 1, length = 0;
    if (depth == JSON_DEEPEST)
        return fail(parser, "nesting too deep");
    parser->offset++;
    if (json_accept(parser, closing))
        return true;
    do {
        Bytes key = {0};
        if ((closing == '}' && !parse_key(parser, &key)) || !parse_value(parser, key, depth + 1))
            return false;
        length++;
    } while (json_accept(parser, ','));
    parser->values.items[own].length = length;
    parser->values.items[own].span = parser->values.count - own;
    return json_accept(parser, closing) || fail(parser, "comma or closing bracket expected");
}

static bool parse_value(JsonParser *parser, Bytes key, unsigned depth)
{
    int first = json_peek(parser);
    ARRAY_PUSH(&parser->values, (JsonValue){.type = JSON_NUMBER, .key = key, .span = 1});
    JsonValue *value = ARRAY_LAST(&parser->values);
    if ((first >= '0' && first <= '9') || first == '-')
        return parse_number(parser, &value->number);
    if (first == '[' || first == '{') {
        value->type = first == '[' ? JSON_ARRAY : JSON_OBJECT;
        return parse_members(parser, first == '[' ? ']' : '}', depth);
    }
    if (first != '"')
        return parse_word(parser, &value->type);
    Bytes text = {0};
    bool is_parsed = parse_string(parser, false, &text);
    *value = (JsonValue){JSON_TEXT, key, 1, text.size, .text = (const char *)text.data};
    return is_parsed;
}

const JsonValue *json_parse(JsonParser *parser)
{
    parser->values.count = 0;
    arena_free(&parser->texts);
    return parse_value(parser, (Bytes){0}, 0) ? parser->values.items : NULL;
}

void json_parser_free(JsonParser *parser)
{
    ARRAY_FREE(&parser->values);
    arena_free(&parser->texts);
}

const JsonValue *json_member(const JsonValue *object, const char *key)
{
    size_t length = strlen(key);
    if (object->type == JSON_OBJECT)
        for (const JsonValue *at = object + 1; at < object + object->span; at += at->span)
            if (at->key.size == length && !memcmp(at->key.data, key, length))
                return at;
    return NULL;
}
