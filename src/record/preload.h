/* Getting the recorder into a program, by way of the loader. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Finds the recorder, from where this executable is, and names it in the environment. */
bool record_preload(Arena *arena, Error *error);

/* Why the loader will not preload into this program, and what to do; NULL if it will. */
const char *record_obstacle(const char *path);
