/* Calls leaf 1,234 times, and runs for long enough to be sampled. */
static volatile unsigned sink;

static void leaf(void)
{
    for (unsigned i = 0; i < 50000; i++)
        sink = sink * sink + i;
}

int main(void)
{
    for (int i = 0; i < 1234; i++)
        leaf();
    return 0;
}
