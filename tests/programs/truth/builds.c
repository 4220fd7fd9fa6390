/* -DLONGER adds a function; -DSWAPPED exchanges two and keeps the size. */
static volatile unsigned long sink;

#define SHORT        \
    void brief(void) \
    {                \
        sink++;      \
    }

#ifdef LONGER
void extra(void)
{
    sink = sink * sink + 3;
}
#endif

#ifndef SWAPPED
SHORT
#endif

void work(void)
{
    for (long i = 0; i < 2000000; i++)
        sink = sink * sink + 1; /* A mere sum ends between two samples on some CPUs. */
}

#ifdef SWAPPED
SHORT
#endif

int main(void)
{
    brief();
    for (int i = 0; i < 30; i++)
        work();
#ifdef QUICK_EXIT
    __builtin__exit(0);
#endif
    return 0;
}
