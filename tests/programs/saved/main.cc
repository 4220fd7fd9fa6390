/* With other.cc, a program whose names are hard to tell apart: two statics called step, a virtual
 * destructor's two functions, and names that hold brackets. It also has inlined code.
 *
 * main calls this file's step 3 times, and other() once, which calls its own step 5 times. */
volatile unsigned long sink;

void other();

struct Shape {
    virtual ~Shape()
    {
        sink = sink + 1;
    }
};

static inline __attribute__((always_inline)) void mix(long value)
{
    sink = sink * sink ^ value;
}

static void step()
{
    for (long i = 0; i < 20000000; i++)
        mix(i);
}

void fill(int (&values)[3])
{
    values[0] = 1;
}

void never_called()
{
    step();
}

int main()
{
    int values[3];
    for (int i = 0; i < 3; i++)
        step();
    other();
    fill(values);
    for (int i = 0; i < 2; i++)
        delete new Shape;
    Shape shape;
}
