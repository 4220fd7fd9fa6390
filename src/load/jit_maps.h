/* Finds the perf-PID.map of a recorded process. */
#pragma once

#include "model/generated_code.h"

/* Reads the map where the process wrote it, unless that is another user's or was last written
 * before `since`, in nanoseconds since 1970: process ids are used again. */
bool jit_map_read_original(uint32_t process, uint64_t since, GeneratedCode *code);

/* Where a recording's folder keeps the part of the map that was sampled. */
const char *jit_map_kept_path(Arena *arena, const char *folder, const Recording *recording);

/* Reads the one that `folder` keeps, or else one beside the profile, or else the original. */
bool jit_map_find(const Recording *recording, const char *folder, const char *sysroot,
                  GeneratedCode *code);
