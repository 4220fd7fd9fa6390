/* What a recording's header says of its process. */
#pragma once

#include "runtime/layout.h"

/* All that a child of fork has in common with its parent. */
void describe_program(RecorderHeader *header);
/* The rest, for a process that begins now. */
void describe_process(RecorderHeader *header);
