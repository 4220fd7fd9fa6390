#!/bin/sh
# usage: check-macos-link.sh FOLDER ARCHITECTURE
# Configures, compiles and links for macOS with zig, whose libSystem lists Apple's real exports.
# Each other library is a text stub of what its Linux build exports, beside that build's headers.
# Nothing else of this system's is in reach, so it cannot stand in for what macOS lacks.
set -eu

folder=$1/$2
target=$2-macos
sources=$PWD
system=/usr/lib/$(gcc -dumpmachine)

# stub NAME, with its symbols on the standard input.
stub() {
    cat >"lib/lib$1.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/usr/local/lib/lib$1.dylib'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ $(sed 's/^/_/' | paste -sd,) ]
...
END
}

# borrow LIBRARY HEADER...
borrow() {
    nm -D --defined-only --without-symbol-versions -j "$1" | stub "$(basename "$1" .so | cut -c4-)"
    shift
    ln -sf "$@" include
}

set_up() {
    mkdir -p include lib
    borrow "$TOOLS-libdwarf/lib/libdwarf.so" "$TOOLS-libdwarf"/include/*dwarf.h
    borrow "$system/libz.so" /usr/include/zlib.h /usr/include/zconf.h
    borrow "$system/libzstd.so" /usr/include/zstd*.h
    borrow "$system/libexpat.so" /usr/include/expat.h /usr/include/expat_external.h
    borrow "$system/liblzma.so" /usr/include/lzma.h /usr/include/lzma
    borrow "$system/libplist-2.0.so" /usr/include/plist
    printf '%s\n' iconv iconv_open iconv_close | stub iconv
    # Named in LIBS, since zig would build a C++ library from source.
    echo __cxa_demangle | stub demangle
    "$sources/configure" --quiet --host="$target" CC="zig cc -target $target" AR="zig ar" \
        CFLAGS="-O0 -g0 -fno-sanitize=all" CPPFLAGS="-isystem $PWD/include" LDFLAGS="-L$PWD/lib" \
        LIBS=-ldemangle PKG_CONFIG=false --with-zstd --with-lzma --with-libplist \
        2>configure.err || { cat configure.err >&2 && exit 1; }
}

mkdir -p "$folder"
cd "$folder"
if [ ! -f config.mk ] || [ -n "$(find "$sources/configure" "$sources/$0" -newer config.mk)" ]; then
    set_up
fi
make EXTRA_FLAGS=-Werror >/dev/null

# The README's recipe, as far as it goes without a Mac. zig's linker has no -u.
flags=$(PKG_CONFIG_PATH=pkgconfig pkg-config --libs anyprof-gmon)
# shellcheck disable=SC2086
zig cc -target "$target" -O2 -finstrument-functions-after-inlining \
    "$sources/tests/programs/gmon/known.c" $flags -o known
llvm-nm --defined-only known | grep -q ' ___cyg_profile_func_enter$'
for program in anyprof known; do
    llvm-objdump --macho --private-header $program | grep -q 'MH_MAGIC_64 .* EXECUTE'
done
