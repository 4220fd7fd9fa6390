#!/bin/sh
# Installs what one stage of the work needs: deps (the build), test-deps, lint-deps, bench-deps,
# fuzz-deps, hosts-deps, package-deps or fixture-deps.
# The build's packages are known for apt, dnf and Homebrew; the others for apt alone.
set -eu

APT_BUILD="build-essential autoconf pkg-config libelf-dev libdwarf-dev libiberty-dev
    zlib1g-dev libzstd-dev libexpat1-dev liblzma-dev libplist-dev libdebuginfod-dev libcapstone-dev"
DNF_BUILD="gcc make diffutils autoconf pkgconf-pkg-config elfutils-libelf-devel libdwarf-devel
    binutils-devel zlib-devel libzstd-devel expat-devel xz-devel libplist-devel
    elfutils-debuginfod-client-devel capstone-devel"
BREW_BUILD="autoconf pkgconf dwarfutils zstd xz libplist capstone"

APT_TEST="chromium chromium-driver firefox-esr python3-selenium
    libcmocka-dev python3-pytest python3-pytest-xdist binutils gfortran clang lld llvm
    python3-jsonschema python3-scipy google-perftools linux-perf debuginfod xz-utils
    valgrind graphviz libdevel-nytprof-perl cmark-gfm openmpi-bin libopenmpi-dev dwz zsh
    libgtk-3-dev xvfb xauth qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    musl-tools libomp-dev libtbb-dev libpython3.11-testsuite default-jdk-headless llvm-19 nodejs"
APT_LINT="clang-format clang-tidy shellcheck black flake8 mypy mandoc"
APT_FUZZ="clang libclang-rt-dev"
APT_BENCH="hyperfine time googletest"
APT_HOSTS="gcc-s390x-linux-gnu libc6-dev-s390x-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"
FOREIGN_LIBRARIES="libc6 libgcc-s1 libcmocka0 libcmocka-dev libdwarf1 libdwarf-dev libelf1 libelf-dev
    libiberty-dev libplist3 libplist-dev libzstd1 libzstd-dev zlib1g zlib1g-dev
    libexpat1 libexpat1-dev liblzma5 liblzma-dev"
APT_FIXTURES="clang lld llvm python3 qemu-user wine wine64
    gcc-mingw-w64-x86-64-win32 gcc-mingw-w64-i686-win32
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
    gcc-i686-linux-gnu libc6-dev-i386-cross gcc-mips-linux-gnu libc6-dev-mips-cross
    gcc-powerpc-linux-gnu libc6-dev-powerpc-cross gcc-powerpc64-linux-gnu libc6-dev-ppc64-cross
    gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
    gcc-s390x-linux-gnu libc6-dev-s390x-cross"

# Programs that Debian lacks come from conda-forge. Go 1.24 is the last to ship pprof ready built.
CONDA_TEST="geckodriver gprof2dot go-nocgo=1.24"
CONDA_BENCH="binutils_impl_linux-64=2.46"
CONDA_FIXTURES="ld64_osx-64 cctools_osx-64 llvm-tools=19"
AXE_VERSION=4.14.1
TOOLS=${TOOLS:-$HOME/.cache/anyprof/tools}

has() {
    command -v "$1" >/dev/null
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    has apt-get || { echo "This needs apt. The packages are: $*" >&2 && exit 1; }
    if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
    fi
}

# conda_install FOLDER PACKAGE...
conda_install() {
    folder=$1
    shift
    if [ "$(cat "$folder/.packages" 2>/dev/null)" = "$*" ]; then
        return
    elif has micromamba; then
        rm -rf "$folder"
        micromamba create -q -y -p "$folder" -c conda-forge "$@"
        echo "$*" >"$folder/.packages"
    else
        echo "micromamba is missing, so what needs these will be skipped: $*" >&2
    fi
}

# unpack_foreign ARCHITECTURE FOLDER PACKAGE...: for the emulator, without adding an architecture to the system.
unpack_foreign() (
    architecture=$1
    folder=$2
    shift 2
    [ ! -d "$folder/usr" ] || return 0
    mkdir -p "$folder/apt/partial" && cd "$folder/apt" || return
    apt_foreign() {
        apt-get -qq -o Dir::State::Lists="$PWD" -o Dir::Cache="$PWD" -o Dir::State::status=/dev/null \
            -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" "$@"
    }
    apt_foreign update || true
    if apt_foreign download "$@"; then
        for package in ./*.deb; do dpkg -x "$package" "$folder"; done
        find "$folder" -lname '/*' | while read -r link; do
            ln -sfn "$folder$(readlink "$link")" "$link"
        done
    else
        echo "These are not to be had for $architecture, so what needs them will be skipped: $*" >&2
    fi
    rm -rf "$folder/apt"
)

# The lists above are split into words on purpose.
# shellcheck disable=SC2086
case ${1:-} in
deps)
    if has apt-get; then
        apt_install $APT_BUILD
    elif has dnf; then
        as_root dnf install -y $DNF_BUILD
    elif has brew; then
        brew install $BREW_BUILD
    else
        echo "Found neither apt, dnf nor Homebrew. Install the equivalents of: $APT_BUILD" >&2
        exit 1
    fi
    ;;
test-deps)
    apt_install $APT_BUILD $APT_TEST
    conda_install "$TOOLS" $CONDA_TEST
    has npm || apt_install nodejs npm
    grep -qs "axe v$AXE_VERSION" "$TOOLS-axe/node_modules/axe-core/axe.min.js" ||
        npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TOOLS-axe" \
            "axe-core@$AXE_VERSION"
    [ "$(uname -m)" != x86_64 ] || conda_install "$TOOLS-glibc" sysroot_linux-64=2.17
    ;;
lint-deps)
    apt_install $APT_BUILD $APT_TEST $APT_LINT
    conda_install "$TOOLS-lint" actionlint
    has npm || apt_install nodejs npm
    ;;
fuzz-deps)
    apt_install $APT_BUILD $APT_TEST $APT_FUZZ
    ;;
hosts-deps)
    apt_install $APT_BUILD $APT_TEST $APT_HOSTS
    conda_install "$TOOLS-zig" zig=0.15
    conda_install "$TOOLS-libdwarf" libdwarf-dev=2
    unpack_foreign s390x "$TOOLS-s390x" $FOREIGN_LIBRARIES
    unpack_foreign armhf "$TOOLS-armhf" $FOREIGN_LIBRARIES
    ;;
bench-deps)
    apt_install $APT_BUILD $APT_TEST $APT_BENCH
    conda_install "$TOOLS" $CONDA_TEST
    conda_install "$TOOLS-bench" $CONDA_BENCH
    # Neither Debian nor conda-forge has inferno.
    cargo install -q --locked --root "$TOOLS-inferno" --bin inferno-collapse-perf inferno@0.12.8 ||
        echo "cargo could not install inferno, so bench-peers will miss its rows" >&2
    ;;
package-deps)
    apt_install $APT_BUILD debhelper lintian
    conda_install "$TOOLS-conda" rattler-build
    ;;
fixture-deps)
    apt_install build-essential $APT_FIXTURES
    conda_install "$TOOLS-apple" $CONDA_FIXTURES
    ;;
*)
    echo "usage: $0 deps|test-deps|lint-deps|bench-deps|fuzz-deps|hosts-deps|package-deps|fixture-deps" >&2
    exit 1
    ;;
esac
