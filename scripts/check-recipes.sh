#!/bin/sh
# usage: check-recipes.sh BUILD-FOLDER gmon|sample|xctrace
# Profiles a program with a known answer by one of the README's recipes for a Mac.
set -eu

built=$(cd "$1" && pwd)
recipe=$2
source=$(cd "$(dirname "$0")/.." && pwd)/tests/programs/apple/thirds.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
program="My App.app/Contents/MacOS/My App"
mkdir -p "$(dirname "$program")"

# expect FUNCTION COLUMN LEAST MOST
expect() {
    awk -F, -v name="$1" -v column="$2" -v least="$3" -v most="$4" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == column) place = i }
        $1 == name && place { found = $place >= least && $place <= most }
        END { exit !found }' report.csv && return
    echo "$recipe: the $2 of $1 is not from $3 to $4" >&2
    exit 1
}

if [ "$recipe" = gmon ]; then
    flags=$(PKG_CONFIG_PATH=$built/pkgconfig pkg-config --libs anyprof-gmon)
    # shellcheck disable=SC2086 # Several flags.
    clang -g -O2 -finstrument-functions-after-inlining "$source" $flags -o "$program"
    "./$program"
    "$built/gprof" --format=csv "$program" gmon.out >report.csv
else
    clang -g -O2 "$source" -o "$program"
    "$built/anyprof" record --with="$recipe" -o prof -- "My App.app"
    "$built/anyprof" --format=csv prof >report.csv
fi

cat report.csv
expect light percent 25 41
expect heavy percent 59 75
if [ "$recipe" = gmon ]; then
    expect light calls 100 100
    expect heavy calls 200 200
fi
