/* Which link of an inlined chain stands for a location when a report shows only one. */
#pragma once

#include "model/lines.h"
#include "model/profile.h"

typedef enum {
    INLINED_INNERMOST, /* The line that ran, as GNU gprof shows it. */
    INLINED_OWN,       /* The innermost line that is not in a system header. */
    INLINED_OUTERMOST, /* The line of the function that the code was inlined into. */
} InlinedLine;

bool inlined_line_named(const char *name, InlinedLine *choice);

/* Whether the file came with the compiler or the system rather than with the program. */
bool is_system_source(const char *path);

/* Returns the chosen link of the chain that starts at `source`; NO_INDEX stays NO_INDEX. */
uint32_t choose_inlined_line(const Profile *profile, uint32_t source, InlinedLine choice);
/* The same for a chain that is not in a profile. It is empty if the chain is. */
LineFrame choose_inlined_frame(const LineSpan *span, InlinedLine choice);
