/* An image's place in a profile: turns its link addresses into functions and locations. */
#pragma once

#include "model/builder.h"
#include "model/extents.h"

typedef struct {
    bool hides_statics, hides_labels; /* Their time and calls go to the function before them. */
    bool finds_static_calls;
    DemangleStyle style;
    LineDetail lines;
    bool describes_unused; /* Functions with no time or calls need their lines too. */
    bool omits_unused;     /* The report neither shows those nor numbers its entries among them. */
    bool omits_aliases;    /* Nothing matches or stores them. */
} BindingOptions;

/* Code with one source, from `start` up to the next run. */
typedef struct {
    uint64_t start;
    uint32_t source;
} LineRun;

/* Where a region's runs are among the binding's. */
typedef struct {
    uint32_t first, end;
} RegionRuns;

/* Each index is NO_INDEX until it is known. */
typedef struct {
    uint32_t owner; /* The symbol that stands for it. */
    uint32_t function;
    uint32_t location; /* Its only one, when no report looks inside it. */
    bool is_touched;
} BoundSymbol;

typedef struct {
    Profile *profile;
    const BindingOptions *options;
    Image *image; /* NULL for a module that was not found, which is all one function. */
    uint32_t module;
    /* While the profile has this many functions, none of this module's came from elsewhere. */
    uint32_t sole_source_at;

    BoundSymbol *symbols; /* As in the image. */
    uint32_t whole;       /* The one function of a module that was not found. */

    ARRAY(LineRun) runs;
    ARRAY(RegionRuns) regions;
    PairMap region_at; /* From (its start, 0). */
} Binding;

__attribute__((returns_nonnull)) Binding *
binding_create(Profile *profile, const BindingOptions *options, Image *image, Module module);
void binding_destroy(Binding *binding);

/* gprof numbers its entries among all of a program's functions, used or not. So binding_create
 * calls this for a program, unless the options omit the unused ones. */
void binding_add_all_functions(Binding *binding);

/* The extent or gap at `address`; the whole address space if there is no image. */
Extent binding_region(const Binding *binding, uint64_t address);
uint32_t binding_function(Binding *binding, Extent region);
/* Also sets `end`, unless it is NULL, to where the location's source line ends. */
uint32_t binding_location(Binding *binding, Extent region, uint64_t address, uint64_t *end);

/* Looks up what the options ask to know about the functions, once all recordings are in. */
void binding_finish(Binding *binding);
