/* What a profile itself says of its source files, which is all there is without the binary. */
#pragma once

#include "model/profile.h"
#include "model/source_facts.h"

/* Lists every file that the profile names. */
void source_facts_of_profile(SourceFacts *facts, const Profile *profile);
