/* Expected names are c++filt's, with --no-verbose as GNU gprof has it. */
#include "base/output.h"
#include "base/text.h"
#include "config.h"
#include "names/demangle.h"
#include "tests/unit/unit.h"

static void check(const char *symbol, DemangleStyle style, const char *expected)
{
    CLEANUP(arena_free) Arena arena = {0};
    assert_string_equal(demangle(&arena, symbol, style), expected);
}

TEST(styles_have_gnu_names)
{
    DemangleStyle style;
    assert_true(demangle_style_named("gnu-v3", &style));
    assert_int_equal(style, DEMANGLE_GNU_V3);
    assert_false(demangle_style_named("lucid", &style));
}

TEST(cxx_names_have_parameters)
{
    check("_ZNK5Shape4areaEi", DEMANGLE_AUTO, "Shape::area(int) const");
    check("_ZNK5Shape4areaEi", DEMANGLE_GNU_V3, "Shape::area(int) const");
    check("_ZNK5Shape4areaEi", DEMANGLE_NONE, "_ZNK5Shape4areaEi");
    check("_ZNK5Shape4areaEi", DEMANGLE_DLANG, "_ZNK5Shape4areaEi");
    check("_ZNK5Shape4areaEi", DEMANGLE_RUST, "_ZNK5Shape4areaEi");
}

TEST(prefix_and_suffix_are_kept)
{
    check("_Z1fi@plt", DEMANGLE_AUTO, "f(int)@plt");
    check("._Z1fi", DEMANGLE_AUTO, ".f(int)");
}

TEST(other_names_stay)
{
    const char *names[] = {"",  "_",      "_Z",     "_Zx",          "i",
                           "f", "MAIN__", "work.0", "__m_MOD_step", "-[Foo bar:]"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        check(names[i], DEMANGLE_AS_GNU, names[i]);
}

TEST(control_characters_are_escaped)
{
    check("a\033b", DEMANGLE_AUTO, "a\\x1bb");
    check("_Z3a\033bv", DEMANGLE_AUTO, "a\\x1bb()");
}

TEST(a_huge_name_stays_mangled)
{
    CLEANUP(output_free) Output name = {0};
    put_text(&name, "_Z1f");
    put_repeated(&name, 'P', 200000);
    put_char(&name, 'i');
    check(output_text(&name), DEMANGLE_AUTO, output_text(&name));
}

#ifdef HAVE_LIBIBERTY

TEST(other_languages)
{
    check("_Z1fi.constprop.0", DEMANGLE_AUTO, "f(int) [clone .constprop.0]");
    check("_ZN4core3fmt5write17h0123456789abcdefE", DEMANGLE_AUTO, "core::fmt::write");
    check("_ZN4core3fmt5write17h0123456789abcdefE", DEMANGLE_GNU_V3,
          "core::fmt::write::h0123456789abcdef");
    check("_RNvCs1234_5crate4main", DEMANGLE_AUTO, "crate::main");
    check("_RNvCs1234_04main", DEMANGLE_AUTO, "::main");
    check("_D4math3addFiiZi", DEMANGLE_DLANG, "math.add(int, int)");
    check("_ZN4java4lang6Object4waitEv", DEMANGLE_JAVA, "java.lang.Object.wait()");
    check("pack__step", DEMANGLE_GNAT, "pack.step");
    check("_Z1fi", DEMANGLE_GNAT, "<_Z1fi>");
}

TEST(a_name_over_a_kilobyte_is_demangled)
{
    CLEANUP(output_free) Output name = {0}, expected = {0};
    put_text(&name, "_ZN");
    for (int i = 0; i < 500; i++) {
        put_text(&name, "5space");
        put_text(&expected, "space::");
    }
    put_text(&name, "1fEv");
    put_text(&expected, "f()");
    check(output_text(&name), DEMANGLE_AUTO, output_text(&expected));
}

/* Each parameter is a pair of the one before, so the text doubles 34 times. */
TEST(a_name_that_expands_without_end_stays_mangled)
{
    CLEANUP(output_free) Output name = {0};
    put_text(&name, "_Z1f1pIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWX"; *digit; digit++)
        put_format(&name, "S_IS%c_S%c_E", *digit, *digit);
    check(output_text(&name), DEMANGLE_AUTO, output_text(&name));
}

/* Unchecked, the demangler would reserve a stack slot for each pair of these. */
TEST(many_templates_and_references_do_not_overflow_the_stack)
{
    CLEANUP(output_free) Output name = {0};
    put_text(&name, "_Z1fIiEv");
    for (int i = 0; i < 2000; i++)
        put_text(&name, "1aIRT_E");
    check(output_text(&name), DEMANGLE_AUTO, output_text(&name));
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(styles_have_gnu_names),
        cmocka_unit_test(cxx_names_have_parameters),
        cmocka_unit_test(prefix_and_suffix_are_kept),
        cmocka_unit_test(other_names_stay),
        cmocka_unit_test(control_characters_are_escaped),
        cmocka_unit_test(a_huge_name_stays_mangled),
#ifdef HAVE_LIBIBERTY
        cmocka_unit_test(other_languages),
        cmocka_unit_test(a_name_over_a_kilobyte_is_demangled),
        cmocka_unit_test(a_name_that_expands_without_end_stays_mangled),
        cmocka_unit_test(many_templates_and_references_do_not_overflow_the_stack),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
