/* What is peculiar to the profiles that gperftools writes on macOS. */
#pragma once

#include "model/recording.h"

bool gperftools_is_from_darwin(const Recording *recording);
/* Leaves one mapping for each image, and only the frames that can be callers. */
void gperftools_mend_darwin(Recording *recording);
