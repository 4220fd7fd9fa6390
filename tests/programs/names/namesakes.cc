// Compiled twice, once with SECOND, so that each local name is that of two functions.
#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

static int helper(int value)
{
    return value + 1;
}

namespace
{
int hidden(int value)
{
    return helper(value);
}
} // namespace

#ifdef SECOND
int second()
{
    return hidden(2);
}
#else
int second();

namespace left::deep
{
template <class... Types> struct Grid {
    virtual ~Grid()
    {
    }
    int fill(int)
    {
        return 1;
    }
    int fill(double) const
    {
        return 2;
    }
    int operator[](int)
    {
        return 3;
    }
    int operator/(int)
    {
        return 4;
    }
    template <class T> bool operator<(T)
    {
        return true;
    }
};
} // namespace left::deep

namespace right::deep
{
template <class... Types> struct Grid {
    int fill(int)
    {
        return 5;
    }
};
} // namespace right::deep

template <class... Types> int use()
{
    auto *grid = new left::deep::Grid<Types...>;
    int sum = grid->fill(1) + grid->fill(1.0) + (*grid)[0] + *grid / 2 + (*grid < 'a');
    delete grid;
    return sum + right::deep::Grid<Types...>().fill(1);
}

int main()
{
    std::vector<int> values{use<int, int, char, int, int>(), use<int, int, long, int, int>(),
                            hidden(1), second()};
    std::sort(values.begin(), values.end(), [](int a, int b) { return a > b; });
    return std::count_if(values.begin(), values.end(), [](int a) { return a < 0; });
}
#endif
