#include "names/clones.h"

#include <string.h>

#include "base/memory.h"

static const struct {
    const char *word;
    unsigned traits;
} SUFFIXES[] = {
    {"part", CLONE_IS_PIECE | CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED},
    {"cold", CLONE_IS_PIECE | CLONE_HIDDEN_BY_GNU},
    {"_omp_fn", CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED},
    {"isra", CLONE_IS_COPY | CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED},
    {"lto_priv", CLONE_IS_COPY | CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED},
    {"llvm", CLONE_IS_COPY | CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED},
    {"constprop", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"clone", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"localalias", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"__uniq", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"__part", CLONE_IS_COPY},
    {"specialized", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"argprom", CLONE_IS_COPY | CLONE_IS_CALLED},
    {"simdclone", CLONE_IS_COPY | CLONE_IS_CALLED},
};

unsigned clone_word_traits(const char *word, size_t length)
{
    for (size_t i = 0; i < LENGTH_OF(SUFFIXES); i++)
        if (strlen(SUFFIXES[i].word) == length && !memcmp(word, SUFFIXES[i].word, length))
            return SUFFIXES[i].traits;
    return 0;
}

bool name_has_clone_suffix(const char *name, unsigned traits)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        if ((clone_word_traits(dot + 1, strcspn(dot + 1, ".])")) & traits) == traits)
            return true;
    return false;
}
