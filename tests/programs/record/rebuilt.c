/* Built twice, with NAME as alpha and as omega, so that both have code at the same offsets. */
#include "work.h"

/* A large file is mapped and not read, so its reader sees it change. */
const char ballast[2 << 20] = {1};

KEEP void NAME(void)
{
    CHECK(puts(__func__) >= 0); /* Symbols alone do not change a build id. */
    burn(0.2);
}

int main(void)
{
    NAME();
    BARRIER();
}
