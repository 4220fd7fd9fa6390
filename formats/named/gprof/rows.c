#include "formats/named/gprof/rows.h"

#include <ctype.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "model/profile.h"

/* Beyond what any run prints, and within what a double holds. */
enum { MOST_DIGITS = 30 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

const char *skip_words(const char *text, size_t count)
{
    for (text = skip_spaces(text); count && *text; count--)
        text = skip_spaces(text + strcspn(text, " "));
    return text;
}

static bool ends_word(const char *at)
{
    return *at == ' ' || !*at;
}

static bool take_text(const char **at, const char *text)
{
    const char *start = skip_spaces(*at);
    if (!text_starts_with(start, text))
        return false;
    *at = start + strlen(text);
    return true;
}

static Span take_word(const char **at)
{
    const char *start = skip_spaces(*at);
    *at = start + strcspn(start, " ");
    return (Span){start, (size_t)(*at - start)};
}

bool take_decimal(const char **at, Decimal *decimal)
{
    const char *next = *at;
    *decimal = (Decimal){0};
    /* GNU gprof divides by zero when it has no samples. */
    if ((take_text(&next, "-nan") || take_text(&next, "nan")) && ends_word(next)) {
        *at = next;
        return true;
    }
    const char *start = skip_spaces(*at);
    size_t whole = strspn(start, "0123456789");
    if (!whole || (start[whole] != '.' && start[whole] != ','))
        return false;
    size_t places = strspn(start + whole + 1, "0123456789");
    const char *end = start + whole + 1 + places;
    if (!places || whole + places > MOST_DIGITS || !(ends_word(end) || *end == '%'))
        return false;
    double digits = 0, scale = pow(10, (double)places);
    for (; start < end; start++)
        if (is_digit(*start))
            digits = 10 * digits + (*start - '0');
    *decimal = (Decimal){digits / scale, 0.5 / scale};
    *at = end + (*end == '%');
    return true;
}

bool take_count(const char **at, uint64_t *count)
{
    const char *next = skip_spaces(*at);
    if (!is_digit(*next))
        return false;
    uint64_t value = 0;
    for (; is_digit(*next); next++)
        value = saturating_add(saturating_multiply(value, 10), (uint64_t)(*next - '0'));
    if (value == UINT64_MAX)
        return false;
    *count = value;
    *at = next;
    return true;
}

bool take_entry_number(const char **at, Label *label)
{
    const char *next = skip_spaces(*at);
    char opening = *next++;
    uint64_t number;
    if ((opening != '[' && opening != '(') || !is_digit(*next) || !take_count(&next, &number) ||
        number >= NO_INDEX || *next++ != (opening == '[' ? ']' : ')') || !ends_word(next))
        return false;
    label->number = (uint32_t)number;
    label->is_shown = opening == '[';
    *at = next;
    return true;
}

/* Returns where the last word before `end` begins. */
static const char *last_word(const char *start, const char *end)
{
    while (end > start && end[-1] != ' ')
        end--;
    return end;
}

static const char *trim_end(const char *start, const char *end)
{
    while (end > start && end[-1] == ' ')
        end--;
    return end;
}

/* Takes "<cycle 3>" off the end of a member's name. */
static const char *without_cycle(const char *start, const char *end)
{
    const char *word = last_word(start, trim_end(start, last_word(start, end))), *at = word;
    uint64_t number;
    bool is_member = take_text(&at, "<cycle ") && take_count(&at, &number) && *at == '>';
    return is_member && at + 1 == end ? trim_end(start, word) : end;
}

static bool parse_label(const char *text, Label *label)
{
    const char *start = skip_spaces(text), *end = start + strlen(start);
    const char *word = last_word(start, end), *at = word;
    *label = (Label){.number = NO_INDEX};
    if (take_entry_number(&at, label))
        end = trim_end(start, word);
    label->is_in_cycle = without_cycle(start, end) != end;
    end = without_cycle(start, end);
    label->name = (Span){start, (size_t)(end - start)};
    label->is_whole_cycle = text_starts_with(start, "<cycle ");
    /* No symbol starts with a digit: this is a figure out of place. */
    return end > start && !is_digit(*start);
}

bool parse_flat_row(const char *line, FlatRow *row)
{
    *row = (FlatRow){0};
    if (!take_decimal(&line, &row->percent) || !take_decimal(&line, &row->cumulative) ||
        !take_decimal(&line, &row->self))
        return false;
    if (take_count(&line, &row->calls)) {
        Decimal total_per_call;
        if (*line != ' ' || !take_decimal(&line, &row->self_per_call))
            return false;
        /* FreeBSD leaves this blank where there are no calls. A function may be called nan. */
        const char *rest = line;
        if (take_decimal(&rest, &total_per_call) && *rest)
            line = rest;
    }
    return parse_label(line, &row->label);
}

/* "12", "12/36" or "1+5". */
static bool take_counts(const char **at, GraphRow *row)
{
    row->has_count = take_count(at, &row->count);
    if (!row->has_count)
        return true;
    if (**at != '/' && **at != '+')
        return **at == ' ';
    uint64_t total;
    bool is_sum = *(*at)++ == '+';
    return is_digit(**at) && take_count(at, is_sum ? &row->self_count : &total) && **at != '.' &&
           **at != ',';
}

bool parse_graph_row(const char *line, GraphRow *row)
{
    *row = (GraphRow){.is_primary = *skip_spaces(line) == '['};
    Decimal percent, children;
    /* The number that opens the line is cut to six characters, so the one that ends it is used. */
    if (row->is_primary && !(take_word(&line).length > 1 && take_decimal(&line, &percent)))
        return false;
    bool has_times = take_decimal(&line, &row->self);
    if (has_times ? !take_decimal(&line, &children) : row->is_primary)
        return false;
    if (!take_counts(&line, row) || !(has_times || row->has_count))
        return false;
    /* Ours, where calls were not counted. A function of that name has more space before it. */
    if (row->has_count &&
        (text_starts_with(line, " hits  ") || text_starts_with(line, " counted  "))) {
        take_word(&line);
        row->has_count = false;
        row->count = 0;
    }
    return parse_label(line, &row->label) && row->label.number != NO_INDEX;
}

/* Finds `word` as a whole word and counts those before it. */
static const char *find_word(const char *line, const char *word, size_t *words_before)
{
    *words_before = 0;
    for (const char *at = line; *at; ++*words_before) {
        Span next = take_word(&at);
        if (next.length == strlen(word) && text_starts_with(next.start, word))
            return at;
    }
    return NULL;
}

/* "ms/call": a metric prefix, if any, and the unit's letter. */
static bool parse_per_call(Span word, Heading *heading)
{
    static const char prefixes[] = "TGMK munpfa";
    size_t letters = word.length - strlen("/call");
    if ((letters != 1 && letters != 2) || !text_starts_with(word.start + letters, "/call"))
        return false;
    const char *prefix = strchr(prefixes, letters == 2 ? word.start[0] : ' ');
    heading->unit_letter = word.start[letters - 1];
    heading->per_call_scale = prefix ? pow(1000, 4 - (double)(prefix - prefixes)) : 0;
    return true;
}

/* Whether a heading's line ends with these words, however they are spaced. */
static bool has_words(const char *line, const char *words, size_t *words_before)
{
    char first[8] = "";
    memcpy(first, words, strcspn(words, " "));
    const char *at = text_ends_with(line, " name") ? find_word(line, first, words_before) : NULL;
    for (words += strlen(first); at && *words;) {
        Span wanted = take_word(&words), word = take_word(&at);
        if (word.length != wanted.length || memcmp(word.start, wanted.start, word.length) != 0)
            return false;
    }
    return at && !*at;
}

bool parse_scales(const char *line, double scales[3])
{
    static const char prefixes[] = "KMGT";
    scales[0] = scales[1] = scales[2] = 0;
    for (size_t column = 0; *line; column++) {
        Span word = take_word(&line);
        bool is_bracketed = word.length == 3 && word.start[0] == '(' && word.start[2] == ')';
        const char *prefix = is_bracketed ? strchr(prefixes, word.start[1]) : NULL;
        if (!prefix)
            return false;
        if (column < 3)
            scales[column] = pow(1000, 1 + (double)(prefix - prefixes));
    }
    return scales[0] > 0;
}

bool parse_flat_heading(const char *line, Heading *heading)
{
    *heading = (Heading){0};
    if (has_words(line, "% cycles cycles calls /call /call name", &heading->prefix_words))
        return heading->is_in_cycles = true;
    size_t unit_words;
    const char *units =
        text_ends_with(line, " name") ? find_word(line, "time", &heading->prefix_words) : NULL;
    const char *at = units ? find_word(units, "calls", &unit_words) : NULL;
    if (!at || !unit_words)
        return false;
    /* The unit heads two columns, and may be several words. */
    const char *start = skip_spaces(units);
    const char *end = trim_end(start, skip_words(start, (unit_words + 1) / 2));
    heading->unit = (Span){start, (size_t)(end - start)};
    return parse_per_call(take_word(&at), heading);
}

bool parse_graph_heading(const char *line, Heading *heading)
{
    *heading = (Heading){0};
    if (has_words(line, "index % self children called name", &heading->prefix_words))
        return heading->is_in_cycles = true;
    const char *at =
        strstr(line, " called") ? find_word(line, "index", &heading->prefix_words) : NULL;
    if (!at || !take_text(&at, "%") || !take_text(&at, "time") || !take_text(&at, "self"))
        return false;
    heading->is_traditional = take_text(&at, "descendents") || take_text(&at, "descendants");
    return (heading->is_traditional || take_text(&at, "children")) && take_text(&at, "called");
}

/* Returns the bracket that matches the one before `end`, or NULL. Paths may hold brackets too. */
static const char *opening_bracket(const char *start, const char *end)
{
    for (size_t depth = 0; end-- > start;) {
        depth += *end == ')';
        if (*end == '(' && --depth == 0)
            return end;
    }
    return NULL;
}

Position parse_position(const char *name)
{
    size_t length = strlen(name);
    Position none = {.name = {name, length}, .address = NO_ADDRESS};
    const char *colon = text_ends_with(name, ")") ? strrchr(name, ':') : NULL;
    const char *opening = colon ? opening_bracket(name, name + length) : NULL;
    if (!opening || opening > colon || opening < name + 2 || opening[-1] != ' ')
        return none;
    const char *at = colon + 1;
    uint64_t line, address = NO_ADDRESS;
    if (!take_count(&at, &line) || line >= UINT32_MAX)
        return none;
    if (take_text(&at, "@ ") && isxdigit((unsigned char)*at)) {
        char *end;
        address = strtoull(at, &end, 16);
        at = end;
    }
    if (at + 1 != name + length)
        return none;
    return (Position){.name = {name, (size_t)(opening - 1 - name)},
                      .file = {opening + 1, (size_t)(colon - opening - 1)},
                      .line = (uint32_t)line,
                      .address = address};
}
