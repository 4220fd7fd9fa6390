/* A process may be stored in several files, such as one for each thread or dump. */
#pragma once

#include "model/profile.h"

/* Makes one process of the pieces that have the same id, command and folder. A snapshot keeps them
 * apart, so that each is still known if it is named again. */
void profile_join_pieces(Profile *profile);
