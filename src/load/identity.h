/* Tells when two inputs are one process, for the formats that do not say so themselves. */
#pragma once

#include "model/profile.h"
#include "model/recording.h"

void identify_recording(Recording *recording, const char *path);
/* It changes when the file at this path is written or replaced. */
uint64_t identify_file(const char *path);
uint64_t identify_content(Bytes head);
/* That of the first process with this id in a file with this content. */
uint64_t identify_process(uint64_t content, uint32_t id);
/* Gives a file and an identity to each of the profile's processes that lacks them. */
void identify_processes(Profile *profile, const char *path, uint64_t content);
