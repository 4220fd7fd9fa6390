/* A profile's functions as users name them. */
#pragma once

#include "model/profile.h"
#include "names/subject.h"

/* Where the style has left a symbol that DEMANGLE_AUTO would give to a toolchain's demangler, adds
 * that name as an alias, so that it can be matched. */
void profile_add_toolchain_aliases(Profile *profile);

/* What a user's text is matched against. */
Subject function_subject(const Profile *profile, uint32_t index);
