#include "report/source/outline.h"

#include "base/search.h"
#include "base/text.h"

/* What has been seen since the last semicolon or brace outside any function. */
typedef struct {
    uint32_t first;
    unsigned brackets, angles; /* Those that are open. */
    bool has_parameters, has_initialisers, names_type, names_space, is_after_gap;
    bool may_open_body; /* The last token is one that can end a function's head. */
    char last;          /* The last token's first character. */
} Statement;

typedef struct {
    Outline outline;
    uint32_t number;
    Statement statement;
    uint32_t last_head; /* Where the last statement with parameters began, for K&R's style. */
    Definition current;
    size_t depth, indentation; /* Of the current function. */
    bool has_branches;         /* It has an #else, so its braces may not pair up. */
} Scan;

static void scan_body(Scan *scan, const char *line, const char *at)
{
    scan->depth += *at == '{';
    if (*at != '}')
        return;
    size_t column = (size_t)(at - line);
    bool is_outermost = column <= scan->indentation && column == indentation_of(line);
    scan->depth = scan->has_branches && is_outermost ? 0 : scan->depth - 1;
    if (!scan->depth) {
        scan->current.last = scan->number;
        ARRAY_PUSH(&scan->outline, scan->current);
    }
}

static void open_brace(Scan *scan, const Code *code)
{
    const Statement *head = &scan->statement;
    bool is_old_style = !head->last && scan->last_head;
    bool is_container = head->names_space || (head->names_type && !head->may_open_body);
    if (is_old_style || (head->has_parameters && !is_container && head->last != '=')) {
        uint32_t first = is_old_style ? scan->last_head : head->first;
        scan->current = (Definition){.first = first, .opening = scan->number};
        scan->depth = 1;
        scan->indentation = indentation_of(code_line(code, first));
        scan->has_branches = false;
    }
    scan->last_head = 0;
}

static void scan_word(Scan *scan, const char *word)
{
    Statement *head = &scan->statement;
    /* Go and Swift end no statement with a semicolon. */
    if (text_starts_with(word, "func "))
        *head = (Statement){.first = scan->number};
    head->names_space |= word_is_in(word, " namespace impl trait ") && !head->has_parameters &&
                         (word[word_length(word)] == ' ' || word[word_length(word)] == '<') &&
                         (*word == 'n' || !head->last);
    head->names_type |= !head->angles && word_is_in(word, " class struct union enum ");
    head->may_open_body = word_is_in(word, " const noexcept override try ");
}

static void scan_outside(Scan *scan, const Code *code, const char *at)
{
    Statement *head = &scan->statement;
    if (!head->first || (head->is_after_gap && !head->brackets && !strchr("{:,", *at)))
        *head = (Statement){.first = scan->number};
    head->is_after_gap = false;
    bool initialises = *at == '{' && head->has_initialisers && !strchr(")}.", head->last);
    if (*at == '(' || *at == '[' || initialises || (*at == '{' && head->brackets)) {
        head->brackets++;
    } else if (head->brackets) {
        head->brackets -= *at == ')' || *at == ']' || *at == '}';
        head->has_parameters |= head->may_open_body = *at == ')' && !head->brackets;
    } else if (strchr("{};", *at)) {
        if (*at == '{')
            open_brace(scan, code);
        else if (head->has_parameters)
            scan->last_head = head->first;
        *head = (Statement){0};
        return;
    } else if (word_length(at)) {
        scan_word(scan, at);
    } else {
        head->angles += (unsigned)(*at == '<') - (*at == '>' && head->angles);
        head->has_initialisers |=
            *at == ':' && at[1] != ':' && head->may_open_body && !head->names_type;
        head->may_open_body = false;
    }
    head->last = *at;
}

static Outline outline_braces(const Code *code)
{
    Scan scan = {0};
    bool is_directive = false;
    for (scan.number = 1; scan.number <= code->lines.count; scan.number++) {
        const char *line = code_line(code, scan.number), *at = line + indentation_of(line);
        scan.statement.is_after_gap |= !*at;
        if (is_directive || *at == '#') {
            scan.has_branches |= *at && word_is_in(at + 1 + indentation_of(at + 1), " else elif ");
            is_directive = text_ends_with(line, "\\");
            continue;
        }
        for (; *at; at += indentation_of(at)) {
            if (scan.depth)
                scan_body(&scan, line, at);
            else
                scan_outside(&scan, code, at);
            size_t length = word_length(at);
            at += length ? length : 1;
        }
    }
    return scan.outline;
}

#define OPENING_WORDS " subroutine function program procedure def proc "

static bool opens_function(const char *line)
{
    const char *start = line + indentation_of(line);
    if (word_is_in(start, " end if call print write ") || !word_length(start) || strstr(line, "::"))
        return false;
    for (const char *at = start; at; at = next_word_in(at + word_length(at))) {
        const char *rest = at + word_length(at);
        if (word_is_in(at, OPENING_WORDS) && *rest == ' ' &&
            word_length(rest + indentation_of(rest)))
            return strcspn(line, "!'\"#") > (size_t)(at - line);
    }
    return false;
}

/* "end", "end subroutine solve", "end Solve;" or "contains", but not "end do". */
static bool closes_function(const Code *code, const char *line, size_t indentation)
{
    const char *start = line + indentation_of(line), *rest = start + word_length(start);
    rest += indentation_of(rest);
    if (code->language != LANGUAGE_FORTRAN)
        return word_is_in(start, " end ") && indentation_of(line) <= indentation;
    return word_is_in(start, " contains endsubroutine endfunction endprogram ") ||
           (word_is_in(start, " end ") &&
            (!*rest || *rest == '!' || word_is_in(rest, OPENING_WORDS)));
}

static Outline outline_words(const Code *code)
{
    Outline outline = {0};
    Definition current = {0};
    size_t indentation = 0;
    bool ends_by_indentation = false, is_in_interface = false;
    for (uint32_t number = 1; number <= code->lines.count + 1; number++) {
        const char *line = code_line(code, number), *start = line + indentation_of(line);
        bool is_outside = number > code->lines.count ||
                          (*start && *start != ')' && indentation_of(line) <= indentation);
        if (current.first && ends_by_indentation && is_outside) {
            ARRAY_PUSH(&outline, current);
            current.first = 0;
        }
        current.last = *start ? number : current.last;
        if (word_is_in(start, " interface abstract ") && code->language == LANGUAGE_FORTRAN) {
            is_in_interface = true;
        } else if (is_in_interface) {
            is_in_interface =
                !strcasestr(start, "end interface") && !word_is_in(start, " endinterface ");
        } else if (opens_function(line) && !(current.first && ends_by_indentation)) {
            current = (Definition){number, number, number};
            indentation = indentation_of(line);
            ends_by_indentation = word_is_in(start, " def async proc ");
        } else if (current.first && closes_function(code, line, indentation)) {
            ARRAY_PUSH(&outline, current);
            current.first = 0;
        }
    }
    return outline;
}

Outline outline_of(const Code *code)
{
    if (code->language == LANGUAGE_FORTRAN || code->language == LANGUAGE_WORDS)
        return outline_words(code);
    return code->language == LANGUAGE_BRACES ? outline_braces(code) : (Outline){0};
}

const Definition *outline_find(const Outline *outline, uint32_t line)
{
    size_t begun = COUNT_LEADING(i, outline->count, outline->items[i].first <= line);
    return begun && line <= outline->items[begun - 1].last ? &outline->items[begun - 1] : NULL;
}
