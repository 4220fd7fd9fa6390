/* Two functions of one length. -DSWAP exchanges their places, so the build's size stays. */
static volatile long sink;

#define DEFINE(name)                      \
    void name(void)                       \
    {                                     \
        for (long i = 0; i < 900000; i++) \
            sink++;                       \
    }

#ifdef SWAP
DEFINE(idle)
DEFINE(busy)
#else
DEFINE(busy)
DEFINE(idle)
#endif

#ifdef GROWN
void never_called(void)
{
    __asm__(".fill 2000, 1, 0x90");
}
#endif

int main(void)
{
    for (int i = 0; i < 200; i++)
        busy();
    return 0;
}
