/* Shows what goes to a terminal through the user's pager. */
#pragma once

#include <stdio.h>

#include "base/output.h"

/* Leads `out` to the pager. Returns NULL, and leaves it alone, if none is wanted. */
FILE *pager_open(Output *out);
/* Waits until the user leaves it. `pager` may be NULL. */
void pager_close(FILE *pager);
