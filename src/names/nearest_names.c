#include "names/nearest_names.h"

#include <ctype.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"

enum { SUGGESTIONS = 3, LONGEST_COMPARED = 64, LONGEST_SHOWN = 120 };

typedef struct {
    const char *start;
    size_t length;
} Word;

typedef struct {
    const char *text;
    size_t distance;
} Suggestion;

/* The last part of a qualified name, before any arguments. */
static Word last_identifier(const char *name)
{
    Word word = {name, 0};
    int depth = 0;
    for (const char *at = name; *at && !(*at == '(' && word.length && !depth); at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth || *at == '>')
            continue;
        if (*at == ':' || *at == ' ')
            word = (Word){at + 1, 0};
        else
            word.length++;
    }
    word.length = SMALLER(word.length, LONGEST_COMPARED);
    return word;
}

static size_t edit_distance(Word a, Word b)
{
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a.start[i - 1]) !=
                                          tolower((unsigned char)b.start[j - 1]));
            diagonal = row[j];
            row[j] = SMALLER(replaced, SMALLER(row[j], row[j - 1]) + 1);
        }
    }
    return row[b.length];
}

static void consider(Suggestion *best, Word typed, const char *text)
{
    Word word = last_identifier(text);
    bool contains = typed.length > 2 && memmem(word.start, word.length, typed.start, typed.length);
    Suggestion candidate = {text, edit_distance(typed, word)};
    if (contains)
        candidate.distance = SMALLER(candidate.distance, 2);
    for (size_t i = 0; i < SUGGESTIONS && candidate.text; i++) {
        if (best[i].text && text_equal(best[i].text, candidate.text))
            return;
        if (!best[i].text || candidate.distance < best[i].distance) {
            Suggestion displaced = best[i];
            best[i] = candidate;
            candidate = displaced;
        }
    }
}

char *nearest_names(const char *typed, Subjects subjects)
{
    Suggestion best[SUGGESTIONS] = {0};
    Word word = last_identifier(typed);
    bool may_be_file = memchr(word.start, '.', word.length);
    for (size_t i = 0; i < subjects.count; i++) {
        Subject subject = subjects.at(subjects.context, i);
        consider(best, word, subject.name);
        if (may_be_file && subject.file)
            consider(best, word, path_base(subject.file));
    }
    CLEANUP(output_free) Output list = {0};
    /* Beyond the nearest, a name must be about as near to be worth reading. */
    for (size_t i = 0; i < SUGGESTIONS && best[i].text; i++)
        if (best[i].distance <= best[0].distance + 1)
            put_format(&list, "%s'%.*s'", i ? ", " : "", LONGEST_SHOWN, best[i].text);
    return copy_string(output_text(&list));
}
