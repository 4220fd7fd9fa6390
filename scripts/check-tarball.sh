#!/bin/sh
# usage: check-tarball.sh TARBALL
# Builds, installs, uses and uninstalls anyprof from the tarball, and from a clone of this
# repository if it is one.
set -eu

tarball=$PWD/$1
repository=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Of the caller's make, keep the share of the processors but not the variables.
MAKEFLAGS="${MAKEFLAGS:-}"
MAKEFLAGS="${MAKEFLAGS%%-- *} -s --no-print-directory"
export MAKEFLAGS CFLAGS=-O0
unset DESTDIR PREFIX

fail() {
    echo "distcheck: $*" >&2
    exit 1
}

list_files() {
    (cd "$1" && find . ! -type d | LC_ALL=C sort)
}

# use_installed PREFIX, while the source folder is out of reach.
use_installed() (
    cd /
    mv "$work/source tree" "$work/away"
    [ -L "$1/bin/gprof" ] || fail "there is no gprof"
    "$repository/scripts/check-installed.sh" "$1"
    mv "$work/away" "$work/source tree"
)

# check_cycle PREFIX MAKE-ARGUMENT...
check_cycle() {
    installed=$1
    shift
    make -C "$work/source tree" install "$@"
    use_installed "$installed"
    make -C "$work/source tree" uninstall "$@"
    [ -z "$(list_files "$installed")" ] || fail "uninstall left $(list_files "$installed")"
}

check_tarball() (
    mkdir "$work/source tree" "$work/forbidden"
    for program in autoconf autoheader autom4te git; do
        printf '#!/bin/sh\necho "the tarball ran %s" >&2\nexit 1\n' $program \
            >"$work/forbidden/$program"
        chmod +x "$work/forbidden/$program"
    done
    PATH=$work/forbidden:$PATH
    cd "$work/source tree"
    tar -xzf "$tarball" --strip-components=1
    list_files . >"$work/unpacked"
    touch -t 200001010000 configure config.h.in
    ./configure --quiet --prefix=/opt/anyprof
    make
    [ -z "$(MAKEFLAGS=--no-print-directory make 2>&1)" ] || fail "a second make had work to do"
    check_cycle "$work/stage/opt/anyprof" DESTDIR="$work/stage"
    make dist >/dev/null
    [ "$(tar -tzf ./*.tar.gz | sort)" = "$(tar -tzf "$tarball" | sort)" ] ||
        fail "the tarball makes a different tarball"
    rm ./*.tar.gz
    make distclean
    list_files . | diff "$work/unpacked" - || fail "distclean did not restore the tree"
    rm -rf "$work/source tree"
)

check_clone() {
    git -c advice.detachedHead=false clone --quiet "file://$repository" "$work/source tree"
    check_cycle "$work/my prefix" PREFIX="$work/my prefix"
}

check_tarball
echo "The tarball builds, installs, works and uninstalls."
if [ -e .git ]; then
    check_clone
    echo "So does a clone."
fi
