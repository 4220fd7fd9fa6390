/* GCC inlines `inner` into `outer`, and at -O3 makes a clone of `scaled` for each factor. */
static volatile int sink;

static inline __attribute__((always_inline)) void inner(void)
{
    sink++;
}

__attribute__((noinline)) static void outer(void)
{
    for (int i = 0; i < 10; i++)
        inner();
}

__attribute__((noinline)) static void scaled(int factor)
{
    for (int i = 0; i < 1000; i++)
        sink += factor > 2 ? sink / factor : i % factor;
}

int main(void)
{
    for (int i = 0; i < 300; i++) {
        outer();
        scaled(2);
        scaled(7);
    }
    return 0;
}
