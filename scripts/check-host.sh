#!/bin/sh
# usage: check-host.sh NAME
# Builds one configuration or host of "make check-hosts" under -Werror, and tests it.
# HOST_TESTS replaces its choice of command tests.
set -eu

name=$1
folder=build/hosts/$name
PATH=$PATH:$TOOLS/bin:$TOOLS-zig/bin
MAKEFLAGS="${MAKEFLAGS:-}"
MAKEFLAGS="${MAKEFLAGS%%-- *} -s --no-print-directory"
export MAKEFLAGS

# What depends most on the host: the readers of binary files, and the writers.
BYTE_TESTS="tests/test_objects_*.py tests/test_profile_formats*.py tests/test_sum.py"

configure() {
    if [ ! -f "$folder/config.mk" ] || [ -n "$(find configure config.mk.in scripts/check-host.sh \
        -newer "$folder/config.mk")" ]; then
        mkdir -p "$folder"
        (cd "$folder" && ../../../configure --quiet CFLAGS=-O0 "$@")
    fi
}

build() {
    make -C "$folder" EXTRA_FLAGS=-Werror "$@" >/dev/null
}

# test_command PROGRAM TEST...
test_command() {
    program=$PWD/$1
    shift
    # shellcheck disable=SC2086 # The lists hold patterns.
    ANYPROF=$program pytest -n auto ${HOST_TESTS:-$*}
}

# test_units [EMULATOR...]. The gate's simulations are arithmetic, and take an emulator minutes.
test_units() {
    for source in tests/unit/test_*.c; do
        [ "$source" != tests/unit/test_gate.c ] || continue
        build "$folder/${source%.c}"
        "$@" "$folder/${source%.c}" >"$folder/unit.log" 2>&1 || { cat "$folder/unit.log" && exit 1; }
    done
}

check_native() {
    build
    test_units
    test_command "$folder/anyprof" "$@"
}

# configure_with "LIBRARY..." OPTION...: with the releases that install-packages.sh put in $TOOLS-*.
configure_with() {
    search=
    flags=
    for library in $1; do
        search=$search$TOOLS-$library/lib/pkgconfig:
        flags="$flags -Wl,-rpath,$TOOLS-$library/lib"
    done
    libraries=$1
    shift
    configure PKG_CONFIG_PATH="$search" LDFLAGS="$flags" "$@"
    for library in $libraries; do
        grep -q "^CPPFLAGS.*$TOOLS-$library/include" "$folder/config.mk"
    done
}

# check_emulated TRIPLET EMULATOR
check_emulated() {
    root=$TOOLS-$name
    configure --host="$1" PKG_CONFIG=false \
        CPPFLAGS="-idirafter $root/usr/include -idirafter $root/usr/include/$1" \
        LDFLAGS="-L$root/usr/lib/$1 -Wl,-rpath-link,$root/usr/lib/$1:$root/lib/$1"
    build
    test_units "$2" -L "$root"
    mkdir -p "$folder/emulated"
    cp "$folder/config.h" "$folder/emulated"
    cat >"$folder/emulated/anyprof" <<END
#!/bin/sh
exec $(command -v "$2") -L '$root' -0 "\$0" '$PWD/$folder/anyprof' "\$@"
END
    chmod +x "$folder/emulated/anyprof"
    ln -sf anyprof "$folder/emulated/gprof"
    test_command "$folder/emulated/anyprof" "$BYTE_TESTS" tests/test_configurations.py \
        tests/test_debug_lines.py::test_split_dwarf_package
}

echo "== $name"
case $name in
macos)
    scripts/check-macos-link.sh "$folder" aarch64
    scripts/check-macos-link.sh "$folder" x86_64
    ;;
homebrew)
    configure_with libdwarf --without-libelf --without-libiberty --without-debuginfod
    check_native tests
    ;;
lean)
    configure --without-libiberty --without-zstd --without-libplist \
        --without-capstone --without-lzma --without-debuginfod --without-recorder
    check_native tests/test_configurations.py "$BYTE_TESTS"
    ;;
static)
    configure --enable-static --prefix=/nonexistent # Where it finds no installed recorder.
    build # Without the unit tests: cmocka has no static library.
    test_command "$folder/anyprof" tests/test_configurations.py "$BYTE_TESTS"
    ;;
s390x) check_emulated s390x-linux-gnu qemu-s390x ;;
armhf) check_emulated arm-linux-gnueabihf qemu-arm ;;
*)
    echo "$0: no host is called $name" >&2
    exit 1
    ;;
esac
