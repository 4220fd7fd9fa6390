"""Only source that is the one compiled is shown, and a page holds only its functions."""

import json
from pathlib import Path

import pytest

from support.command import anyprof, build, run, symbol_table
from support.gmon import Gmon
from support.page_data import embedded_text, page_data

SOURCE = """\
const char *password = "hunter2";
volatile int sink;
int cold(int n)
{
    sink += n;
    sink += n;
    sink += n;
    return sink; /* in cold */
}
#define TOKEN "swordfish"
/* The key is opensesame. */
int
hot(int n)
{
    sink++;
    sink++;
    sink++;
    for (int i = 0; i < n; i++)
        sink += i; /* in hot */
    return sink;
}
const char *after = "letmein";
int main(void)
{
    hot(1);
    cold(1);
    return 0;
}
"""
SECRETS = "hunter2", "swordfish", "opensesame", "letmein"
REPORTS = "--source", "-A", "--format=html"
COMPILERS = {
    "gcc": ("gcc", "-g"),
    "gcc-O2": ("gcc", "-g", "-O2", "-fno-inline"),
    "clang-dwarf4": ("clang", "-gdwarf-4"),
    "clang-md5": ("clang", "-gdwarf-5"),
    "clang-md5-gas": ("clang", "-gdwarf-5", "-fno-integrated-as"),
}
EDITS = {
    "four lines on top": lambda text: "/* new */\n" * 4 + text,
    "one line on top": lambda text: "int added;\n" + text,
    "two lines off the top": lambda text: text.split("\n", 2)[2] + "int a;\nint b;\n",
    "a line into the last function": lambda text: text.replace(
        "    hot(1);\n", "    hot(1);\n" * 2
    ),
    "a line out of the last function": lambda text: text.replace("    hot(1);\n", "") + "\n",
}


def profile(text=SOURCE, name="a.c", compiler=("gcc", "-g")):
    """Builds and runs the text, and gives every part of its code a sample."""
    Path(name).write_text(text)
    program = build(Path(name).resolve(), *compiler[1:], "-pg", "-no-pie", compiler=compiler[0])
    run(program)
    table = symbol_table(program)
    low, high = table["_init"][0], (table["_fini"][0] + 3) // 4 * 4
    real = Path("gmon.out").read_bytes()
    bins = int.from_bytes(real[37:41], "little")
    ticks = Gmon().histogram(low, high, dict.fromkeys(range(low, high, 4), 1)).write()
    Path("gmon.out").write_bytes(Path(ticks).read_bytes() + real[61 + 2 * bins :])
    return program


def shown(option, *operands):
    result = anyprof(option, *operands)
    text = embedded_text(result.stdout) if option == "--format=html" else result.stdout
    return text, result.stderr


def assert_shown(*operands):
    for option in REPORTS:
        text, warnings = shown(option, *operands)
        assert "/* in hot */" in text and "changed-source" not in warnings, warnings


def assert_refused(*operands):
    for option in REPORTS:
        text, warnings = shown(option, *operands)
        assert "sink" not in text and "a.c is not shown" in warnings, option


@pytest.mark.parametrize("compiler", COMPILERS)
def test_edited_source_is_not_shown(compiler):
    program = profile(compiler=COMPILERS[compiler])
    assert_shown(program)
    # Clang gives a closing brace no code, so without an MD5 nothing shows where main ends.
    for edit in list(EDITS.values())[: 3 if compiler == "clang-dwarf4" else None]:
        Path("a.c").write_text(edit(SOURCE))
        assert_refused(program)


@pytest.mark.parametrize("compiler", ["gcc", "clang-md5"])
def test_a_checkout_with_other_line_endings_is_the_same_source(compiler):
    program = profile(compiler=COMPILERS[compiler])
    Path("a.c").write_bytes(SOURCE.replace("\n", "\r\n").encode())
    assert_shown(program)


@pytest.mark.parametrize("size", [55, 56, 63, 64])
def test_md5_sees_one_changed_byte_at_any_padding(size):
    text = SOURCE + " " * ((size - len(SOURCE)) % 64)
    program = profile(text, compiler=COMPILERS["clang-md5"])
    assert "/* in hot */" in shown("-A", program)[0]
    Path("a.c").write_text(text.replace("hot(1)", "hot(2)"))
    assert "its MD5 is not" in shown("-A", program)[1]


@pytest.mark.parametrize("edit", list(EDITS)[:3])
def test_a_snapshot_is_checked_too(edit):
    anyprof(profile(), "--format=json", "-o", "s.json")
    assert_shown("s.json")
    Path("a.c").write_text(EDITS[edit](SOURCE))
    assert_refused("s.json")


def test_a_page_holds_only_the_functions_that_it_shows():
    program = profile()
    text, _ = shown("--format=html", program)
    assert "int\nhot(int n)\n{" in text and "/* in cold */\n}" in text
    assert [secret for secret in SECRETS if secret in text] == []
    text, _ = shown("--format=html", "--focus=^hot$", program)
    assert "in hot" in text and "in cold" not in text


def test_no_source_keeps_the_figures():
    program = profile()
    page = anyprof(program, "--format=html", "--no-source").stdout
    assert embedded_text(page) == ""
    assert {file["state"] for file in page_data(page)["files"]} == {"withheld"}


@pytest.mark.parametrize(
    "name, text",
    [
        ("credentials", SOURCE),
        ("keys.c", 'const char *hot = "hunter2";\n' * 40),
    ],
)
def test_a_snapshot_cannot_name_a_file_to_embed(name, text):
    saved = anyprof(profile(), "--format=json").stdout
    Path(name).write_text(text)
    paths = (json.dumps(str(Path(path).resolve())) for path in ("a.c", name))
    Path("s.json").write_text(saved.replace(*paths))
    assert name in Path("s.json").read_text()
    assert shown("--format=html", "s.json")[0] == ""


CXX = """\
#define DEFINE(name) int name##_made(int n)
#define BODY(name) int name(int n) { return n; }
int seed() { return 1; } // kept
namespace outer __attribute__((visibility("default"))) {
const char *raw = R"x(SECRET } { )" /*
)x";
int secret = seed(); // SECRET
template <class T> struct __attribute__((aligned(8))) Grid {
    const char *key = "SECRET";
    T a, b;
    Grid(T x) : a{x}, b{x} // kept
    {
        a++; // kept
    }
    T operator()(char c = '{') const { return a + c; } // kept
    T step();
    const char *other = "SECRET";
};
template <class T> // kept
T Grid<T>::
step()
{
#ifdef NEVER
    if (a) {
#else
    if (b) {
#endif
        a++; // kept
    }
    return [&] { return a; }(); // kept
}
const char *between = "SECRET";
}
DEFINE(one)
{
    return n; // kept
}
BODY(two)
int main() { outer::Grid<int> g(1); return 0 * (g() + g.step() + one_made(1) + two(2)); }
"""
FORTRAN = """\
module m
  character(*), parameter :: key = 'SECRET'
contains
  real function Twice(x) ! kept
    real :: x
    if (x > 0) then
      Twice = 2 * x
    end if
    Twice = Twice + 0 ! kept
  end function
end module
! SECRET
program p
  use m
  print *, twice(1.0) ! kept
end
"""


@pytest.mark.parametrize(
    "name, text, compiler", [("a.cc", CXX, "g++"), ("a.f90", FORTRAN, "gfortran")]
)
def test_functions_are_found_in_other_languages(name, text, compiler):
    program = profile(text, name, (compiler, "-g"))
    anyprof(program, "--format=json", "-o", "s.json")
    for operand in program, "s.json":
        embedded, warnings = shown("--format=html", operand)
        assert "changed-source" not in warnings
        assert (embedded.count("kept"), embedded.count("SECRET")) == (text.count("kept"), 0)
    Path(name).write_text("\n" + text)
    assert "changed-source" in shown("-A", program)[1]
