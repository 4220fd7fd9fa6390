AC_PREREQ([2.69])
AC_INIT([anyprof], [0.1.0])
AC_CONFIG_SRCDIR([src/base/cursor.h])
AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [ar])

dnl MISSING(what, Debian package, Fedora package, Homebrew formula, [alternative])
m4_define([MISSING], [AC_MSG_ERROR([$1 is missing. Run "make deps", or install $2 (apt), $3 (dnf)]m4_ifval([$4], [[ or $4 (Homebrew)]])[.$5$static_hint])])

dnl GO_WITHOUT(name, Debian package, Fedora package, Homebrew formula, what is then not read)
m4_define([GO_WITHOUT], [AS_IF([test $with_$1 = yes], [MISSING([$1], [$2], [$3], [$4])],
  [test "$enable_static" = yes], [AC_MSG_WARN([$1 has no static library here, so $5 will not be read.])],
  [AC_MSG_WARN([$1 is missing, so $5 will not be read. Install $2 (apt), $3 (dnf) or $4 (Homebrew) and configure again.])])])

dnl ADD_PACKAGE(names): uses the flags of the first of them that pkg-config knows, if any.
m4_define([ADD_PACKAGE], [
for package in $1; do
  if $PKG_CONFIG --exists $package 2>/dev/null; then
    CPPFLAGS="$CPPFLAGS `$PKG_CONFIG --cflags-only-I $package | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'`"
    LDFLAGS="$LDFLAGS `$PKG_CONFIG --libs-only-L $package`"
    break
  fi
done])

dnl ADD_PARENT_FOLDER(name): for <name/header.h>, where pkg-config may give only the header's own folder.
m4_define([ADD_PARENT_FOLDER], [
AS_IF([folder=`$PKG_CONFIG --variable=includedir $1 2>/dev/null` && test "${folder%/$1}" != /usr/include],
  [CPPFLAGS="$CPPFLAGS -isystem ${folder%/$1}"])])

dnl FIND_LIBRARY(header, function, library names, if found, if not)
m4_define([FIND_LIBRARY], [
found=no
AC_CHECK_HEADER([$1], [AC_SEARCH_LIBS([$2], [$3], [found=yes])], [], [/* alone */])
AS_IF([test $found = yes], [$4], [$5])])

dnl OPTIONAL(name, help)
m4_define([OPTIONAL], [AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [$2])], [], [with_$1=auto])])

OPTIONAL([libelf], [read ELF with the built-in reader instead])
OPTIONAL([libiberty], [demangle with the C++ library instead])
OPTIONAL([zstd], [do not read debug sections compressed with zstd])
OPTIONAL([recorder], [do not build the library that anyprof record preloads])
OPTIONAL([lzma], [do not read MiniDebugInfo])
OPTIONAL([debuginfod], [do not fetch debug files from a debuginfod server])
OPTIONAL([capstone], [do not show instructions])
OPTIONAL([libplist], [find a bundle's executable without reading Info.plist])

AC_ARG_ENABLE([gprof-link], [AS_HELP_STRING([--disable-gprof-link], [do not install a link named gprof])],
  [], [enable_gprof_link=yes])
AC_SUBST([GPROF_LINK], [$enable_gprof_link])

AC_ARG_ENABLE([static], [AS_HELP_STRING([--enable-static], [link the program statically])])
AS_IF([test "$enable_static" = yes], [
  LDFLAGS="$LDFLAGS -static"
  AC_MSG_CHECKING([whether programs can be linked statically])
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
    AC_MSG_ERROR([The static C library is missing. Install libc6-dev (apt) or glibc-static (dnf); macOS has none.])])
  static_hint=" A static build needs the library's archive (.a), which dnf packages separately."
  AC_DEFINE([LINKED_STATICALLY], [1], [The program is linked statically.])])

AC_ARG_VAR([PKG_CONFIG], [the pkg-config program])
AC_ARG_VAR([PKG_CONFIG_PATH], [more folders for pkg-config to search])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])

# Homebrew has neither elfutils nor libiberty, so on a Mac their absence is no error.
AC_CHECK_DECL([__APPLE__], [is_mac=yes], [is_mac=no])

# Homebrew's libraries are on no compiler's search path, and only pkg-config knows their folders.
AS_IF([test $is_mac = yes && test "$PKG_CONFIG" = false && test -z "$CPPFLAGS"],
  [MISSING([pkg-config], [pkg-config], [pkgconf-pkg-config], [pkgconf])])

AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])

ADD_PACKAGE([zlib])
FIND_LIBRARY([zlib.h], [inflate], [z], [], [MISSING([zlib], [zlib1g-dev], [zlib-devel], [zlib])])

AS_IF([test $with_zstd != no], [
  ADD_PACKAGE([libzstd])
  FIND_LIBRARY([zstd.h], [ZSTD_decompress], [zstd],
    [AC_DEFINE([HAVE_ZSTD], [1], [libzstd is available.])],
    [GO_WITHOUT([zstd], [libzstd-dev], [libzstd-devel], [zstd], [debug sections compressed with it])])])

AS_IF([test $with_libelf != no], [
  FIND_LIBRARY([gelf.h], [gelf_getsym], [elf],
    [AC_DEFINE([HAVE_LIBELF], [1], [libelf is available.])],
    [AS_IF([test $is_mac = no || test $with_libelf = yes],
      [MISSING([libelf], [libelf-dev], [elfutils-libelf-devel], [], [ --without-libelf uses the built-in reader.])])])])

ADD_PACKAGE([libdwarf])
found=no
AC_CHECK_HEADERS([libdwarf.h libdwarf/libdwarf.h], [AC_SEARCH_LIBS([dwarf_object_init_b], [dwarf], [found=yes])
  break], [], [/* alone */])
AS_IF([test $found = no], [MISSING([libdwarf], [libdwarf-dev], [libdwarf-devel], [dwarfutils])])

# If the chosen libdwarf has no archive, the linker takes the system's, whose functions have the
# same names but other parameters. Only numbered releases state their version in the header.
AS_IF([test "$enable_static" = yes], [AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <string.h>
#ifdef HAVE_LIBDWARF_H
#include <libdwarf.h>
#else
#include <libdwarf/libdwarf.h>
#endif]], [[#ifdef DW_LIBDWARF_VERSION
return strcmp(dwarf_package_version(), DW_LIBDWARF_VERSION) != 0;
#endif]])], [],
  [AC_MSG_ERROR([libdwarf.a is of another release than libdwarf.h. Build that release with its static library, or configure without naming it.])], [:])])

found=no
AS_IF([test $with_libiberty != no], [
  AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [AC_SEARCH_LIBS([cplus_demangle_v3_callback], [iberty], [found=yes])
  break], [], [#define HAVE_DECL_BASENAME 1])
  AS_IF([test $found = no && { test $is_mac = no || test $with_libiberty = yes; }],
    [MISSING([libiberty], [libiberty-dev], [binutils-devel], [], [ --without-libiberty demangles C++ only.])])])
AS_IF([test $found = yes],
  [AC_DEFINE([HAVE_LIBIBERTY], [1], [libiberty is available.])],
  [AC_SEARCH_LIBS([__cxa_demangle], [stdc++ c++abi c++], [], [MISSING([The C++ library], [g++], [gcc-c++], [])])])

ADD_PACKAGE([expat])
FIND_LIBRARY([expat.h], [XML_ParserCreate], [expat], [],
  [MISSING([expat], [libexpat1-dev], [expat-devel], [expat])])

AS_IF([test $with_lzma != no], [
  ADD_PACKAGE([liblzma])
  FIND_LIBRARY([lzma.h], [lzma_stream_decoder], [lzma],
    [AC_DEFINE([HAVE_LZMA], [1], [liblzma is available.])],
    [GO_WITHOUT([lzma], [liblzma-dev], [xz-devel], [xz], [MiniDebugInfo])])])

# The client brings libcurl and TLS, which would slow every start. So it is loaded when it is
# needed, and only its header is needed here.
AS_IF([test $with_debuginfod != no && test "$enable_static" != yes], [
  AC_CHECK_HEADER([elfutils/debuginfod.h], [AC_SEARCH_LIBS([dlopen], [dl])
    AC_DEFINE([HAVE_DEBUGINFOD], [1], [The header of libdebuginfod is available.])],
    [AS_IF([test $with_debuginfod = yes],
      [MISSING([debuginfod], [libdebuginfod-dev], [elfutils-debuginfod-client-devel], [])], [test $is_mac = no],
      [AC_MSG_WARN([libdebuginfod is missing, so DEBUGINFOD_URLS will be ignored. Install libdebuginfod-dev (apt) or elfutils-debuginfod-client-devel (dnf) and configure again.])])],
    [/* alone */])])

# Relocating Capstone's tables takes longer than a small report. Where there is a gprof to keep up
# with, it is loaded when it is needed.
AS_IF([test $with_capstone != no], [
  ADD_PACKAGE([capstone])
  ADD_PARENT_FOLDER([capstone])
  other_libs=$LIBS
  FIND_LIBRARY([capstone/capstone.h], [cs_disasm_iter], [capstone],
    [AC_DEFINE([HAVE_CAPSTONE], [1], [Capstone is available.])
     AS_IF([test $is_mac = no && test "$enable_static" != yes], [LIBS=$other_libs
       AC_SEARCH_LIBS([dlopen], [dl])
       AC_DEFINE([LOADS_CAPSTONE], [1], [Capstone is loaded at run time.])])],
    [GO_WITHOUT([capstone], [libcapstone-dev], [capstone-devel], [capstone], [instructions])])])

# With the header, since GNU libiconv's renames the C library's functions.
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[return !iconv_open("", "");]])], [],
  [LIBS="-liconv $LIBS"])

AS_IF([test $with_libplist != no], [
  ADD_PACKAGE([libplist-2.0 libplist])
  FIND_LIBRARY([plist/plist.h], [plist_get_string_ptr], [plist-2.0 plist],
    [AC_DEFINE([HAVE_LIBPLIST], [1], [libplist is available.])],
    [GO_WITHOUT([libplist], [libplist-dev], [libplist-devel], [libplist], [Info.plist])])])

AC_MSG_CHECKING([whether the recorder suits the host])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <limits.h>
#if !defined __linux__ || !defined __GLIBC__ || !defined __LP64__ || \
    !(defined __x86_64__ || defined __AARCH64EL__)
#error
#endif]])], [RECORDER=yes], [RECORDER=no])
AC_MSG_RESULT([$RECORDER])
absence="on this host: it needs Linux with glibc on x86-64 or AArch64"
AS_IF([test $RECORDER = yes && test $with_recorder = no],
  [RECORDER=no absence="in this build, which was configured --without-recorder"])
AS_IF([test $RECORDER = yes],
  [AC_DEFINE([HAVE_RECORDER], [1], [The preloaded recorder is built.])],
  [AC_DEFINE_UNQUOTED([RECORDER_ABSENCE], ["$absence"], [Why anyprof record is not built.])])
AC_SUBST([RECORDER])

# The list of machines is that of src/runtime/gmon/clock.c.
AC_MSG_CHECKING([whether libanyprof-gmon suits the host])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !(defined __linux__ || (defined __APPLE__ && defined __LP64__)) || \
    !(defined __x86_64__ || defined __i386__ || defined __aarch64__ || defined __arm__ || \
      defined __powerpc64__ || defined __riscv || defined __s390__)
#error
#endif]])], [GMON=yes
  AC_DEFINE([HAVE_GMON], [1], [libanyprof-gmon is built.])], [GMON=no])
AC_MSG_RESULT([$GMON])
AS_IF([test $is_mac = yes], [GMON_HOOK=___cyg_profile_func_enter GMON_LIBS=],
  [GMON_HOOK=__cyg_profile_func_enter GMON_LIBS=-ldl])
AC_SUBST([GMON])
AC_SUBST([GMON_HOOK])
AC_SUBST([GMON_LIBS])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([config.mk])

# Outside the source folder. make cannot bear spaces in a target, so the name is relative if it can be.
AS_IF([test "$srcdir" != .], [
  here=`pwd -P`
  sources=`cd "$srcdir" && pwd -P`
  BUILD_FOLDER=${here#"$sources"/}
  AC_CONFIG_FILES([Makefile:mk/Makefile.in])])
AC_SUBST([BUILD_FOLDER])
AC_OUTPUT
