# For rattler-build, with conda-forge's libraries. "make conda" gives it the tarball and its version.
package:
  name: anyprof
  version: ${{ env.get("ANYPROF_VERSION") }}

source:
  path: ${{ env.get("ANYPROF_TARBALL") }}

build:
  number: 0
  skip: not linux
  # conda-forge has neither libiberty nor libplist, and its binutils owns the name gprof.
  script:
    - ./configure --prefix="$PREFIX" --disable-gprof-link --without-libiberty --without-libplist
      --with-zstd --with-lzma --with-debuginfod --with-capstone
    - make -j"$CPU_COUNT" install

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }} # For the C++ library's demangler.
    - ${{ stdlib("c") }}
    - make
    - pkg-config
  host:
    - elfutils
    - expat
    - libcapstone # Loaded at run time, so rattler-build takes it for unused.
    - libdwarf-dev
    - libiconv
    - liblzma-devel
    - zlib
    - zstd

about:
  summary: A profiler and a replacement for gprof
