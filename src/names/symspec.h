/* Symspecs: how gprof's options name functions, files and lines. Beyond GNU's forms, one also
 * matches an alias, and whatever name a report prints. */
#pragma once

#include "base/diagnostics.h"
#include "names/subject.h"

typedef struct {
    StringArray include, exclude;
} SymspecLists;

/* The options' symspecs, as typed. Those in `arcs` have the form CALLER/CALLEE. */
typedef struct {
    SymspecLists flat, graph, time, arcs, annotated, counts, source;
} Symspecs;

/* Numbered subjects, such as the nodes of a graph. */
typedef struct {
    size_t count;
    Subject (*at)(const void *context, size_t index);
    const void *context;
} Subjects;

/* Which subjects a pair of lists names. Each array is NULL if its list named none. */
typedef struct {
    bool *included, *excluded;
} Selection;

/* A symspec that matches nothing is ignored, with a warning that gives the nearest names. */
Selection selection_make(const SymspecLists *lists, Subjects subjects, Diagnostics *diagnostics);
void selection_free(Selection *selection);

/* gprof's rule: in the include list or, if that is empty, not in the exclude list. */
static inline bool selection_has(const Selection *selection, size_t index)
{
    if (selection->included)
        return selection->included[index];
    return !selection->excluded || !selection->excluded[index];
}

typedef struct {
    bool *callers, *callees;
} ArcPattern;

typedef ARRAY(ArcPattern) ArcPatterns;

typedef struct {
    ArcPatterns included, excluded;
} ArcSelection;

ArcSelection arc_selection_make(const SymspecLists *lists, Subjects subjects,
                                Diagnostics *diagnostics);
bool arc_selection_has(const ArcSelection *selection, size_t caller, size_t callee);
void arc_selection_free(ArcSelection *selection);

/* Whether the text has the form CALLER/CALLEE. The slash of operator/ does not count. */
bool symspec_is_arc(const char *text);
/* Whether there is any, in which case every function needs its name and its line. */
bool symspecs_are_given(const Symspecs *symspecs);
void symspecs_free(Symspecs *symspecs);
