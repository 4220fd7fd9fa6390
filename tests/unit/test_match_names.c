#include "names/match_names.h"
#include "unit.h"

TEST(clones_fold_into_their_origin)
{
    static const struct {
        const char *name, *origin;
        bool is_piece;
    } cases[] = {
        {"solve", "solve", false},
        {"solve.isra.0", "solve", false},
        {"solve.constprop.2.isra.0", "solve", false},
        {"solve.part.0.lto_priv.1", "solve", true},
        {"solve.cold", "solve", true},
        {"solve.__uniq.1234.llvm.5678", "solve", false},
        {"inner.3", "inner", false},
        {"solve(int) [clone .isra.0] [clone .cold]", "solve(int)", true},
        {"solve(int) (.cold.1)", "solve(int)", true},
        {"log(char const*, ...) [clone .constprop.0]", "log(char const*, ...)", false},
        {"solve._omp_fn.1.lto_priv.0", "solve._omp_fn.1", false},
        {"solve() [clone ._omp_fn.0] [clone .cold]", "solve() [clone ._omp_fn.0]", true},
        {"solve.avx2", "solve.avx2", false},
        {"partition.partial", "partition.partial", false},
        {".part", ".part", false},
        {"log(char const*, ...)", "log(char const*, ...)", false},
        {"f(int (*) (...))", "f(int (*) (...))", false},
        {"<unknown 0x10>", "<unknown 0x10>", false},
    };
    CLEANUP(arena_free) Arena arena = {0};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        Origin origin = name_origin(&arena, cases[i].name);
        assert_string_equal(origin.name, cases[i].origin);
        assert_int_equal(origin.is_piece, cases[i].is_piece);
    }
}

TEST(serial_numbers_do_not_count)
{
    static const char *const cases[][2] = {
        {"f()::{lambda(int)#12}::operator()(int)", "f()::{lambda(int)#N}::operator()(int)"},
        {"g<f()::$_0, f()::$_13>()", "g<f()::$_N, f()::$_N>()"},
        {"f()::'lambda'()", "f()::'lambdaN'()"},
        {"f()::'lambda0'()", "f()::'lambdaN'()"},
        {"solve._omp_fn.1", "solve._omp_fn.N"},
        {".omp_outlined..4", ".omp_outlined.N"},
        {"__f_block_invoke_2", "__f_block_invoke_N"},
        {"<unknown 0x11af>", "<unknown 0xN>"},
        {"step_2<3>(int)", "step_2<3>(int)"},
    };
    CLEANUP(arena_free) Arena arena = {0};
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_string_equal(name_without_serials(&arena, cases[i][0]), cases[i][1]);
}

TEST(libraries_lose_their_version)
{
    static const char *const cases[][2] = {
        {"/lib/libm.so.6", "libm.so"},       {"libm-2.31.so", "libm.so"},
        {"libz.1.2.11.dylib", "libz.dylib"}, {"C:\\bin\\libsolve-3.dll", "libsolve.dll"},
        {"libbz2.so.1.0", "libbz2.so"},      {"libmesh-3d.so", "libmesh-3d.so"},
    };
    CLEANUP(arena_free) Arena arena = {0};
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_string_equal(library_stem(&arena, cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clones_fold_into_their_origin),
        cmocka_unit_test(serial_numbers_do_not_count),
        cmocka_unit_test(libraries_lose_their_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
