/* What a page's user can choose among: the "clocks", "metrics" and "tracks" arrays. */
#pragma once

#include "base/json_output.h"
#include "model/profile.h"

/* `divisors` has, by clock, the weight that 1 in a cell stands for. */
void data_choices(Json *data, const Profile *profile, const uint64_t *divisors);
/* For cells that are amounts of the profile's own metric. */
void data_no_choices(Json *data, const Profile *profile);
