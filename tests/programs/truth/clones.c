/* All the time is in a static that is named as a compiler's clone; idle never runs. */
static volatile unsigned long sink;

void idle(void)
{
    sink = 0;
}

static void busy(void) __asm__(CLONE);
static void neighbour(void) __asm__("neighbour.part.0");

static void busy(void)
{
    for (long i = 0; i < 1000000; i++)
        sink = sink * sink + 1;
}

static void neighbour(void)
{
}

int main(void)
{
    for (int i = 0; i < 50; i++)
        busy();
    neighbour();
    return 0;
}
