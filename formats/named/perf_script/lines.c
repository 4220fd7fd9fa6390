#include "formats/named/perf_script/lines.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/* Which fields there are is not stated, but perf pads these two more than any other. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

static char *after_word(char *text)
{
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static bool is_word_of(const char *word, const char *letters)
{
    return *word && strspn(word, letters) == strcspn(word, " \t");
}

/* Whether the word fills so many columns, with the spaces since the word before it. */
static bool is_padded_to(const char *word, size_t width)
{
    const char *start = word;
    while (start[-1] == ' ')
        start--;
    return (size_t)(word - start) + strcspn(word, " \t") > width;
}

static bool is_period(const char *word)
{
    return is_word_of(word, DIGITS) && is_padded_to(word, PERIOD_WIDTH);
}

/* Returns the word after it, or NULL if there is no such id. */
static char *parse_thread(char *at, ScriptHeading *heading)
{
    if (!is_word_of(at, DIGITS "/-") ||
        !(isdigit((unsigned char)*at) || text_starts_with(at, "-1")))
        return NULL;
    char *end;
    heading->thread = (uint32_t)strtol(at, &end, 10);
    if (*end == '/')
        heading->process = heading->thread, heading->thread = (uint32_t)strtol(end + 1, NULL, 10);
    return after_word(at);
}

/* Reads from the word that would follow the command on. */
static bool parse_fields(char *at, ScriptHeading *heading)
{
    *heading = (ScriptHeading){.time = -1};
    bool lacks_thread = is_period(at) && isalpha((unsigned char)*after_word(at));
    if (!lacks_thread && !(at = parse_thread(at, heading)))
        return false;
    at = *at == '[' && is_word_of(at, "[]-" DIGITS) ? after_word(at) : at;
    if (is_word_of(at, DIGITS ".:") && at[strspn(at, DIGITS)] == '.')
        heading->time = strtod(at, NULL), at = after_word(at);
    if (heading->time >= 0 ? is_word_of(at, DIGITS) : is_period(at))
        heading->period = strtoull(at, NULL, 10), at = after_word(at);
    size_t length = strcspn(at, " \t");
    if (length < 2 || at[length - 1] != ':' || isdigit((unsigned char)*at))
        return false;
    heading->event = at;
    heading->rest = after_word(at);
    at[length - 1] = '\0';
    return true;
}

/* A command may hold spaces and numbers, so each word is tried as the end of it. */
bool script_parse_heading(char *line, ScriptHeading *heading)
{
    enum { LONGEST_COMMAND = 64 };
    for (char *at = after_word(line); *at && at - line < LONGEST_COMMAND; at = after_word(at)) {
        if (!parse_fields(at, heading))
            continue;
        while (isblank((unsigned char)at[-1]))
            at--;
        *at = '\0';
        heading->command = line;
        return true;
    }
    return false;
}

bool script_parse_frame(char *text, ScriptFrame *frame)
{
    size_t length = strlen(text), depth = 0;
    if (!is_word_of(text, HEX_DIGITS) || text[length - 1] != ')')
        return false;
    char *symbol = after_word(text), *open = text + length - 1;
    while (open > symbol && (depth += (*open == ')') - (*open == '(')))
        open--;
    if (*open != '(')
        return false;
    text[length - 1] = '\0';
    open[open > symbol ? -1 : 0] = '\0';
    char *offset = strrchr(symbol, '+');
    if (offset && text_starts_with(offset, "+0x"))
        *offset = '\0';
    *frame = (ScriptFrame){strtoull(text, NULL, 16), symbol,
                           text_equal(open + 1, "inlined") ? NULL : open + 1};
    return true;
}

/* The address of the data comes before it, and a branch's target after it. */
bool script_parse_own_frame(const ScriptHeading *heading, ScriptFrame *frame)
{
    char *own = heading->rest, *target = strstr(own, " => ");
    if (target)
        *target = '\0';
    for (char *at = after_word(own); *at; at = after_word(at))
        own = is_word_of(at, HEX_DIGITS) && is_padded_to(at, ADDRESS_WIDTH) ? at : own;
    return script_parse_frame(own, frame);
}
