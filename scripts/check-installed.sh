#!/bin/sh
# usage: check-installed.sh PREFIX
# Uses what is installed there as a user would, in an empty folder, on programs with known counts.
set -eu

prefix=$1
scripts=$(cd "$(dirname "$0")" && pwd)
programs=$scripts/../tests/programs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$scripts"/../fixtures/pe/x86_64/program.exe "$scripts"/../fixtures/pe/x86_64/gmon.out "$work"
cd "$work"

fail() {
    echo "$prefix: $*" >&2
    exit 1
}

anyprof() {
    "$prefix/bin/anyprof" "$@"
}

# expect_calls COUNT OPERAND...: of leaf().
expect_calls() {
    count=$1
    shift
    anyprof -b -p "$@" 2>said | grep -q " $count .* leaf\$" || fail "$* lacks $count calls: $(cat said)"
}

check_reports() {
    formats=$(anyprof --help | sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    [ -n "$formats" ] || fail "--help lists no format"
    for format in $formats; do
        anyprof --format="$format" -o "report.$format" program.exe
        [ -s "report.$format" ] || fail "--format=$format wrote nothing"
    done
    grep -q '^Flat profile' report.gprof || fail "there is no flat profile"
    anyprof diff --fail-over=1 report.json --vs program.exe gmon.out >/dev/null
    if [ "$(readlink "$prefix/bin/gprof")" = anyprof ]; then
        "$prefix/bin/gprof" program.exe | cmp - report.gprof
    fi
}

check_pg() {
    cc -g -pg "$programs/counted_calls.c" -o counted
    ./counted
    expect_calls 1234 counted
}

check_record() {
    anyprof record ./counted
    expect_calls 1234 anyprof.out
}

check_gmon_library() {
    flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --libs anyprof-gmon)
    # pkg-config escapes the spaces in a path.
    eval "cc -g -finstrument-functions \"\$programs/gmon/known.c\" $flags -o known"
    ./known times
    expect_calls 1236 known
    anyprof --format=csv --by=line known | grep -q 'known\.c' || fail "there are no lines"
}

# The packages must bring Capstone, though no linker knows of it.
check_instructions() {
    anyprof --disassemble known | grep -qE ' : +[0-9a-f]+  [a-z]' || fail "no instructions"
}

check_manual() {
    "$scripts/check-links.sh" "$prefix/share/doc/anyprof"
    for page in "$scripts"/../man/*.[1-9]; do
        set -- "$prefix/share/man/man${page##*.}/${page##*/}"*
        [ -f "$1" ] || fail "${page##*/} is missing"
    done
}

check_reports
check_gmon_library
case $(uname -sm) in
"Linux x86_64" | "Linux aarch64")
    check_instructions
    check_pg
    check_record
    ;;
Linux*) check_pg ;;
esac
check_manual
