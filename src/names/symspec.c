#include "names/symspec.h"

#include "base/numbers.h"
#include "base/text.h"
#include "names/name_parts.h"
#include "names/nearest_names.h"

/* Each part that is NULL or 0 matches anything. */
typedef struct {
    const char *file, *name;
    uint32_t line;
} Pattern;

static void parse_name_or_line(const char *text, Pattern *pattern)
{
    uint64_t line;
    if (parse_unsigned(text, 10, &line) && line && line <= UINT32_MAX)
        pattern->line = (uint32_t)line;
    else if (*text)
        pattern->name = text;
}

/* Splits at `colon`, or reads the text whole if that is NULL. */
static Pattern parse_pattern(Arena *arena, const char *text, const char *colon)
{
    Pattern pattern = {0};
    if (colon) {
        pattern.file = colon > text ? arena_copy(arena, text, (size_t)(colon - text)) : NULL;
        parse_name_or_line(colon + 1, &pattern);
    } else if (strchr(text, '.')) {
        pattern.file = text;
    } else {
        parse_name_or_line(text, &pattern);
    }
    return pattern;
}

/* Whether what follows a function's name is no more than its template and call arguments. */
static bool is_only_arguments(const char *rest)
{
    int depth = 0;
    for (const char *at = rest; *at; at++) {
        depth += (strchr("<([", *at) != NULL) - (strchr(">)]", *at) != NULL);
        if (depth == 0 && *at == ':')
            return false;
    }
    return !*rest || strchr("<([", *rest);
}

static bool demangled_name_matches(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);
    int depth = 0;
    for (const char *at = name; *at; at++) {
        /* The name of a template starts after its return type. */
        bool may_start = at == name || (depth == 0 && at[-1] == ' ');
        if (may_start && strncmp(at, wanted, length) == 0 && is_only_arguments(at + length))
            return true;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return false;
}

/* People leave out any number of outer scopes, and template arguments and parameters. */
static bool short_name_matches(const char *name, const void *wanted)
{
    CLEANUP(output_free) Output bare = {0};
    put_bare_name(&bare, name);
    const char *texts[] = {name, output_text(&bare)};
    for (size_t i = 0; i < LENGTH_OF(texts); i++) {
        int depth = 0;
        for (const char *at = texts[i]; *at; at++) {
            bool may_start = at == texts[i] || (depth == 0 && at[-1] == ':' && *at != ':');
            if (may_start && text_starts_with(at, wanted) && is_only_arguments(at + strlen(wanted)))
                return true;
            depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        }
    }
    return false;
}

typedef enum { AS_GNU, DEMANGLED, LABELLED, SHORTENED } Spelling;

static bool matches(const Pattern *pattern, const Subject *subject, Spelling spelling)
{
    if ((pattern->line && pattern->line != subject->line) ||
        (pattern->file && !(subject->file && path_ends_with(subject->file, pattern->file))))
        return false;
    if (!pattern->name || text_equal(subject->symbol, pattern->name))
        return true;
    if (spelling == LABELLED)
        return subject_is_labelled(subject, pattern->name);
    if (spelling == SHORTENED)
        return subject_has_name(subject, short_name_matches, pattern->name);
    return spelling == DEMANGLED && strstr(subject->name, pattern->name) &&
           demangled_name_matches(subject->name, pattern->name);
}

static bool mark_pattern(Pattern pattern, Spelling spelling, Subjects subjects, bool *marks)
{
    bool found = false;
    for (size_t i = 0; i < subjects.count; i++) {
        Subject subject = subjects.at(subjects.context, i);
        if (matches(&pattern, &subject, spelling))
            found = marks[i] = true;
    }
    return found;
}

static void warn_unmatched(const char *text, Subjects subjects, Diagnostics *diagnostics)
{
    AUTO_FREE char *nearest = nearest_names(text, subjects);
    diagnose(diagnostics, DIAG_UNMATCHED_SYMSPEC,
             "'%s' matches no function, file or line and is ignored%s%s", text,
             *nearest ? "; the nearest names are " : "", nearest);
}

/* GNU's reading comes first, so that whatever it selects there is what is selected here. */
static bool mark_symspec(const char *text, Subjects subjects, bool *marks, Diagnostics *diagnostics)
{
    CLEANUP(arena_free) Arena arena = {0};
    const char *first_colon = strchr(text, ':');
    bool found =
        mark_pattern(parse_pattern(&arena, text, strrchr(text, ':')), AS_GNU, subjects, marks) ||
        mark_pattern((Pattern){.name = text}, DEMANGLED, subjects, marks) ||
        (first_colon &&
         mark_pattern(parse_pattern(&arena, text, first_colon), DEMANGLED, subjects, marks)) ||
        mark_pattern((Pattern){.name = text}, LABELLED, subjects, marks) ||
        mark_pattern((Pattern){.name = text}, SHORTENED, subjects, marks) ||
        (first_colon &&
         mark_pattern(parse_pattern(&arena, text, first_colon), LABELLED, subjects, marks));
    if (!found)
        warn_unmatched(text, subjects, diagnostics);
    return found;
}

static bool *mark_all(const char *const *texts, size_t count, Subjects subjects,
                      Diagnostics *diagnostics)
{
    bool *marks = count ? allocate(subjects.count, sizeof *marks) : NULL, found = false;
    for (size_t i = 0; i < count; i++)
        found |= mark_symspec(texts[i], subjects, marks, diagnostics);
    if (found)
        return marks;
    free(marks);
    return NULL;
}

Selection selection_make(const SymspecLists *lists, Subjects subjects, Diagnostics *diagnostics)
{
    return (Selection){
        .included = mark_all(lists->include.items, lists->include.count, subjects, diagnostics),
        .excluded = mark_all(lists->exclude.items, lists->exclude.count, subjects, diagnostics),
    };
}

void selection_free(Selection *selection)
{
    free(selection->included);
    free(selection->excluded);
    *selection = (Selection){0};
}

/* As in "helper [io/read.c]". */
static bool is_in_qualifier(const char *text, const char *at)
{
    while (at > text && *at != '[' && *at != ']')
        at--;
    return at > text && *at == '[' && at[-1] == ' ';
}

static const char *find_arc_slash(const char *text)
{
    static const char keyword[] = "operator";
    const size_t length = sizeof keyword - 1;
    for (const char *slash = text; (slash = strchr(slash, '/')); slash++) {
        bool is_operator = (size_t)(slash - text) >= length &&
                           strncmp(slash - length, keyword, length) == 0 &&
                           (!slash[1] || strchr("(=</", slash[1]));
        if (!is_operator && !is_in_qualifier(text, slash))
            return slash;
    }
    return NULL;
}

bool symspec_is_arc(const char *text)
{
    return find_arc_slash(text) != NULL;
}

static ArcPatterns make_arc_patterns(const StringArray *texts, Subjects subjects,
                                     Diagnostics *diagnostics)
{
    CLEANUP(arena_free) Arena arena = {0};
    ArcPatterns patterns = {0};
    FOR_EACH (text, texts) {
        const char *slash = find_arc_slash(*text);
        if (!slash) {
            diagnose(diagnostics, DIAG_UNMATCHED_SYMSPEC,
                     "'%s' names no arc and is ignored; write CALLER/CALLEE", *text);
            continue;
        }
        const char *caller = arena_copy(&arena, *text, (size_t)(slash - *text)),
                   *callee = slash + 1;
        ArcPattern pattern = {mark_all(&caller, 1, subjects, diagnostics),
                              mark_all(&callee, 1, subjects, diagnostics)};
        if (pattern.callers && pattern.callees) {
            ARRAY_PUSH(&patterns, pattern);
        } else {
            free(pattern.callers);
            free(pattern.callees);
        }
    }
    return patterns;
}

ArcSelection arc_selection_make(const SymspecLists *lists, Subjects subjects,
                                Diagnostics *diagnostics)
{
    return (ArcSelection){make_arc_patterns(&lists->include, subjects, diagnostics),
                          make_arc_patterns(&lists->exclude, subjects, diagnostics)};
}

static bool any_names_arc(const ArcPatterns *patterns, size_t caller, size_t callee)
{
    FOR_EACH (pattern, patterns)
        if (pattern->callers[caller] && pattern->callees[callee])
            return true;
    return false;
}

bool arc_selection_has(const ArcSelection *selection, size_t caller, size_t callee)
{
    return selection->included.count ? any_names_arc(&selection->included, caller, callee)
                                     : !any_names_arc(&selection->excluded, caller, callee);
}

static void free_arc_patterns(ArcPatterns *patterns)
{
    FOR_EACH (pattern, patterns) {
        free(pattern->callers);
        free(pattern->callees);
    }
    ARRAY_FREE(patterns);
}

void arc_selection_free(ArcSelection *selection)
{
    free_arc_patterns(&selection->included);
    free_arc_patterns(&selection->excluded);
}

#define ALL_LISTS(symspecs)                                                          \
    {                                                                                \
        &(symspecs)->flat, &(symspecs)->graph, &(symspecs)->time, &(symspecs)->arcs, \
            &(symspecs)->annotated, &(symspecs)->counts, &(symspecs)->source         \
    }

bool symspecs_are_given(const Symspecs *symspecs)
{
    const SymspecLists *lists[] = ALL_LISTS(symspecs);
    for (size_t i = 0; i < LENGTH_OF(lists); i++)
        if (lists[i]->include.count || lists[i]->exclude.count)
            return true;
    return false;
}

void symspecs_free(Symspecs *symspecs)
{
    SymspecLists *lists[] = ALL_LISTS(symspecs);
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
        ARRAY_FREE(&lists[i]->include);
        ARRAY_FREE(&lists[i]->exclude);
    }
}
