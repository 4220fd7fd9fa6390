#include "tests/unit/unit.h"

#include "base/hash.h"
#include "names/short_names.h"

/* `pairs` holds each name and then what it should become, and ends with NULL. */
static void check_pairs(bool are_paths, const char *const *pairs)
{
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_ARRAY StringArray names = {0};
    for (size_t i = 0; pairs[i]; i += 2)
        ARRAY_PUSH(&names, pairs[i]);
    AUTO_FREE const char **results = are_paths ? shorten_paths(names.items, names.count)
                                               : shorten_names(&arena, names.items, names.count);
    for (size_t i = 0; i < names.count; i++) {
        assert_string_equal(results[i], pairs[2 * i + 1]);
        assert_true(are_paths || name_shortens_to(names.items[i], results[i]));
    }
}

#define NAMES(...) check_pairs(false, (const char *const[]){__VA_ARGS__, NULL})
#define PATHS(...) check_pairs(true, (const char *const[]){__VA_ARGS__, NULL})

TEST(a_lone_name_keeps_its_last_two_components)
{
    NAMES("main", "main");
    NAMES("a::b::Grid<double, 3>::step(int, a::Mesh const&) const", "Grid::step");
    NAMES("std::vector<int, std::allocator<int> > a::make<int>(int)", "a::make");
    NAMES("decltype (({parm#1}.size)()) a::size<B>(B const&)", "a::size");
    NAMES("double __vector(2) a::load<double __vector(2)>(double const*)", "a::load");
    NAMES("(anonymous namespace)::helper(int)", "helper");
    NAMES("a::detail::helper(int)", "helper");
    NAMES("double __vector(2) a::load<double __vector(2)>(double const*)", "a::load");
    NAMES("a::Text::name[abi:cxx11]() const", "Text::name");
    NAMES("int a::f<int>(int) requires sizeof (T) < 8", "a::f");
    NAMES("a::b::C<int>::friend operator==(int, int)", "C::friend operator==");
    NAMES("non-virtual thunk to a::B::run()", "non-virtual thunk to B::run");
}

TEST(operators_are_not_brackets)
{
    NAMES("a::B::operator()(int)", "B::operator()");
    NAMES("a::B<int>::operator->() const", "B::operator->");
    NAMES("a::B::operator<(a::B const&) const", "B::operator<");
    NAMES("bool a::operator< <int>(B<int>, B<int>)", "a::operator<");
    NAMES("std::ostream& a::operator<< <int>(std::ostream&, B<int>)", "a::operator<<");
    NAMES("a::B::operator>>=(int)", "B::operator>>=");
    NAMES("a::B::operator*=(int)", "B::operator*=");
    NAMES("a::B::operator bool() const", "B::operator bool");
    NAMES("operator new[](unsigned long)", "operator new[]");
}

TEST(lambdas_keep_their_function)
{
    NAMES("a::B::run(int) const::{lambda(int)#2}::operator()(int) const",
          "B::run::{lambda#2}::operator()");
    NAMES("main::$_0::operator()() const", "main::$_0::operator()");
}

TEST(clones_that_are_pieces_say_so)
{
    NAMES("a::f(int) [clone .isra.0]", "a::f");
    NAMES("a::f(int) [clone .cold]", "a::f [clone .cold]");
    NAMES("f(int) [clone .isra.0]", "f [clone .isra.0]", "f(int)", "f");
}

TEST(other_languages)
{
    NAMES("-[Counter(Extra) add:to::]", "-[Counter(Extra) add:to::]");
    NAMES("core::ptr::drop_in_place<app::Tree>::h0123456789abcdef", "ptr::drop_in_place");
    NAMES("<app::Tree as core::fmt::Debug>::fmt", "<Tree as Debug>::fmt");
    NAMES("app::sort::merge::<fn(u8) -> u8>", "sort::merge");
    NAMES("app::main::{{closure}}", "app::main::{{closure}}");
    NAMES("<unknown 0x1040>", "<unknown 0x1040>");
    NAMES("broken<int(", "broken<int(");
    NAMES("=cmd()", "=cmd()");
    NAMES("</script><img src=x>", "</script><img src=x>");
}

TEST(only_what_differs_comes_back)
{
    NAMES("a::f(int)", "a::f(int)", "a::f(std::vector<int>)", "a::f(vector)", "g(int)", "g");
    NAMES("a::B::f(int)", "a::B::f", "c::B::f(int)", "c::B::f");
    NAMES("B::f()", "B::f()", "B::f() const", "B::f() const");
    NAMES("int f<int>(int, char)", "f<int>", "long f<long>(long, char)", "f<long>");
    NAMES("B<x::V<int>, x::W<int> >::f()", "B<V<int>, W>::f", "B<x::V<long>, x::W<int> >::f()",
          "B<V<long>, W>::f");
    NAMES("K<a, b, 2, c, d>::f()", "K<..,2,..>::f", "K<a, b, 4, c, d>::f()", "K<..,4,..>::f");
    NAMES("f", "f", "f(int)", "f(int)");
    NAMES("a::f(int)", "a::f", "a::f(int)", "a::f");
}

TEST(different_names_stay_different)
{
    static const char *const pieces[] = {"a", "b::", "<", ">", "(", ")", ", ", " ", "operator"};
    enum { PIECES = LENGTH_OF(pieces), COUNT = PIECES * PIECES * PIECES * PIECES * PIECES };
    CLEANUP(arena_free) Arena arena = {0};
    CLEANUP(string_set_free) StringSet names = {0};
    CLEANUP(string_set_free) StringSet distinct = {0};
    for (unsigned number = 0; number < COUNT; number++) {
        const char *name = "f";
        for (unsigned rest = number; rest; rest /= PIECES)
            name = arena_format(&arena, "%s%s", name, pieces[rest % PIECES]);
        string_set_add(&names, name);
    }
    AUTO_FREE const char **results =
        shorten_names(&arena, names.strings.items, names.strings.count);
    for (size_t i = 0; i < names.strings.count; i++) {
        assert_int_equal(string_set_add(&distinct, results[i]), i);
        assert_true(name_shortens_to(names.strings.items[i], results[i]));
    }
}

TEST(only_whole_parts_can_be_left_out)
{
    const char *name = "a::Grid<int, char, long, bool>::fill(double) const";
    assert_true(name_shortens_to(name, "Grid<..,long,..>::fill"));
    assert_false(name_shortens_to(name, "Grid<..,short,..>::fill"));
    assert_false(name_shortens_to(name, "Grid::fil"));
    assert_false(name_shortens_to(name, "rid::fill"));
    assert_false(name_shortens_to(name, "Grid::fill(int)"));
}

TEST(paths_keep_the_folders_that_differ)
{
    PATHS("/src/a/util.c", "a/util.c", "/src/b/util.c", "b/util.c", "/src/a/main.c", "main.c",
          "/src/a/domain.c", "domain.c", "/src/a/main.c", "main.c");
    PATHS("util.c", "util.c", "/src/util.c", "src/util.c");
    PATHS("util.c", "util.c", "net-util.c", "net-util.c", "/src/util.c", "src/util.c");
    PATHS("C:\\one\\lib\\u.c", "one\\lib\\u.c", "C:\\two\\lib\\u.c", "two\\lib\\u.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_name_keeps_its_last_two_components),
        cmocka_unit_test(operators_are_not_brackets),
        cmocka_unit_test(lambdas_keep_their_function),
        cmocka_unit_test(clones_that_are_pieces_say_so),
        cmocka_unit_test(other_languages),
        cmocka_unit_test(only_what_differs_comes_back),
        cmocka_unit_test(different_names_stay_different),
        cmocka_unit_test(only_whole_parts_can_be_left_out),
        cmocka_unit_test(paths_keep_the_folders_that_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
