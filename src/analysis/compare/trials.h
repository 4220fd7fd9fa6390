/* The trials of a comparison, each reduced to time and calls by function, so that its profile can
 * be freed before the next is loaded. Clones are already folded into their origins. */
#pragma once

#include "analysis/compare/side_paths.h"

/* A function as one build has it. Equal text is one pointer. */
typedef struct {
    const char *name;
    const char *stable_name; /* Less its serial numbers. */
    const char *module;      /* The base name. */
    const char *library;     /* Less its version; NULL for the program, whatever it is called. */
    const char *file;        /* NULL if unknown. */
    /* How many of the file's last components tell it from its namesakes; 0 if it has none. */
    unsigned file_depth;
    bool has_counts; /* Its calls were counted, so that 0 means none. */
} Identity;

typedef struct {
    uint32_t identity;
    double time, calls, self_calls;
    bool is_uncounted; /* It ran, in a module whose calls this trial did not count. */
} Observation;

typedef struct {
    const char *name;
    const char *selection; /* As in Profile. */
    const char *divided;   /* A function of whose calls it kept an unknown part, or NULL. */
    Side side;
    size_t processes; /* 0 if unknown. */
    double time, samples, rate;
    double elapsed;                        /* In seconds; 0 if unknown. */
    bool is_exact;                         /* Every event was counted. */
    bool has_time, has_samples, has_calls; /* Before it was narrowed. */
    ARRAY(Observation) observations;       /* An identity may have several, which add up. */
} Trial;

/* The first trials in which a module has time as one row, and in named functions. */
typedef struct {
    const char *name, *unnamed_in, *named_in;
} SeenModule;

/* Ready for use when zeroed. */
struct Trials {
    const char *metric, *unit, *unit_source; /* NULL until a trial has time. */
    bool lacks_modules;    /* Some input does not say which module a function is in. */
    bool lacks_self_calls; /* Some input leaves them out, so they count in none. */
    /* The first text report with none of the clones that GNU gprof hides, and the first such
     * clone in any other kind of input. */
    const char *text_without_clones, *clone;
    ARRAY(Trial) list;
    ARRAY(SeenModule) modules;
    ARRAY(Identity) identities;
    PairMap identity_index;
    StringSet strings;
    SidePaths *paths; /* If set, each trial's call paths are added to it. */
};

typedef struct {
    const char *name;
    Side side;
    bool splits_processes;       /* Each process is a trial, rather than their sum. */
    bool is_text;                /* It is a saved gprof report. */
    bool lacks_callers;          /* It is a flat profile: it has no arcs, and no self calls. */
    bool had_samples, had_calls; /* Before any selection. */
} TrialSource;

/* The profile must be selected and named. It fails if the metric differs from earlier trials'. */
bool trials_add(Trials *trials, const Profile *profile, const TrialSource *source, Error *error);
void trials_free(Trials *trials);
