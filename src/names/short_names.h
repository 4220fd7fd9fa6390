/* Names cut down to what tells them apart. A name starts as its last two components, such as
 * Matrix::solve, and gets back the template arguments, parameters and namespaces that it needs to
 * differ from the others in its set.
 *
 * shorten_names and shorten_paths return `count` texts, in the arena or the input's own, in an
 * array that the caller frees. Equal inputs get equal results, and different inputs different ones.
 */
#pragma once

#include "base/arena.h"

const char **shorten_names(Arena *arena, const char *const *names, size_t count);

/* Whether some set of names could shorten this one to `text`. Spaces do not count. */
bool name_shortens_to(const char *name, const char *text);

/* Each path becomes its last few components. NULL stays NULL. */
const char **shorten_paths(const char *const *paths, size_t count);
