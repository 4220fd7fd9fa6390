/* Two phases that call one function three and five times. */
#include "work.h"

KEEP void leaf(void)
{
    burn(0.005);
}

KEEP void shared(void)
{
    leaf();
    leaf();
}

KEEP void own(void)
{
    burn(0.005);
}

KEEP void first(void)
{
    for (int i = 0; i < 3; i++)
        shared();
    own();
    own();
}

KEEP void second(void)
{
    for (int i = 0; i < 5; i++)
        shared();
}

int main(void)
{
    first();
    second();
    return 0;
}
