AC_INIT([shipdiff], [0.2.0])
AC_CONFIG_SRCDIR([src/core/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

m4_ifndef([PKG_CHECK_MODULES],
  [m4_fatal([pkg.m4 is missing; on Debian and Ubuntu, install pkg-config])])

dnl SHIPDIFF_LACK(what, Debian package)
AC_DEFUN([SHIPDIFF_LACK], [missing="${missing:+$missing, }$1" packages="$packages $2"])
missing= packages=

dnl AC_PROG_CC would stop here by itself, and name no package.
AC_CHECK_TOOLS([CC], [gcc cc clang])
AS_IF([test -z "$CC"], [SHIPDIFF_LACK([a C compiler], [gcc libc6-dev])])
AS_IF([! command -v ${MAKE-make} >/dev/null], [SHIPDIFF_LACK([make], [make])])
PKG_PROG_PKG_CONFIG([], [:])
AS_IF([test -z "$PKG_CONFIG"], [SHIPDIFF_LACK([pkg-config], [pkg-config])])

dnl SHIPDIFF_NEED(VARIABLE, pkg-config module, Debian package); scripts/setup reads these lines too.
AC_DEFUN([SHIPDIFF_NEED],
  [PKG_CHECK_MODULES([$1], [$2], [], [SHIPDIFF_LACK([$2], [$3])])
   DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $[]$1_CFLAGS"
   DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"])
AC_DEFUN([SHIPDIFF_STUDIO_NEED],
  [AS_IF([test "$enable_studio" != no], [SHIPDIFF_NEED([$1], [$2], [$3])])])

AC_ARG_ENABLE([studio],
  [AS_HELP_STRING([--disable-studio], [build only shipdiff-update and libshipdiff])])
AM_CONDITIONAL([STUDIO], [test "$enable_studio" != no])

AC_CANONICAL_HOST
AS_CASE([$host_os], [mingw*], [windows=yes LIBS="$LIBS -lcrypt32 -lntdll -lwinhttp"], [windows=no])
AM_CONDITIONAL([WINDOWS], [test $windows = yes])

SHIPDIFF_NEED([XML], [libxml-2.0], [libxml2-dev])
if test $windows = yes; then
  SHIPDIFF_NEED([HASHES], [nettle], [nettle-dev])
else
SHIPDIFF_NEED([HASHES], [libcrypto], [libssl-dev])
dnl Only its header: the library is loaded at the first download.
linked=$DEPENDENCY_LIBS
SHIPDIFF_NEED([CURL], [libcurl >= 7.80], [libcurl4-openssl-dev])
DEPENDENCY_LIBS=$linked
fi
SHIPDIFF_NEED([SODIUM], [libsodium], [libsodium-dev])
SHIPDIFF_NEED([ZLIB], [zlib], [zlib1g-dev])
SHIPDIFF_NEED([ZSTD], [libzstd], [libzstd-dev])
SHIPDIFF_NEED([LZ4], [liblz4], [liblz4-dev])
SHIPDIFF_NEED([LZMA], [liblzma], [liblzma-dev])
SHIPDIFF_NEED([UTF8PROC], [libutf8proc], [libutf8proc-dev])
SHIPDIFF_STUDIO_NEED([NCURSES], [ncursesw], [libncurses-dev])
SHIPDIFF_STUDIO_NEED([DIVSUFSORT], [libdivsufsort], [libdivsufsort-dev])
SHIPDIFF_STUDIO_NEED([JANSSON], [jansson], [libjansson-dev])
SHIPDIFF_STUDIO_NEED([ARCHIVE], [libarchive], [libarchive-dev])
SHIPDIFF_STUDIO_NEED([STB], [stb], [libstb-dev])
SHIPDIFF_STUDIO_NEED([WEBP], [libwebpdemux], [libwebp-dev])
SHIPDIFF_STUDIO_NEED([SNDFILE], [sndfile], [libsndfile1-dev])
SHIPDIFF_STUDIO_NEED([EBUR128], [libebur128], [libebur128-dev])
AS_IF([test "$enable_studio" != no], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lm"])
SHIPDIFF_STUDIO_NEED([UNARR], [libunarr], [libunarr-dev])
dnl Debian's bzip2 has no pkg-config module.
AS_IF([test "$enable_studio" != no],
  [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lbz2"
   AS_IF([! echo '#include <bzlib.h>' | $CC $CPPFLAGS -E - >/dev/null 2>&1],
     [SHIPDIFF_LACK([bzip2], [libbz2-dev])])])
dnl Nor has libiberty, which demangles names.
AS_IF([test "$enable_studio" != no],
  [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -liberty"
   AS_IF([! echo '#include <libiberty/demangle.h>' | $CC $CPPFLAGS -E - >/dev/null 2>&1],
     [SHIPDIFF_LACK([libiberty], [libiberty-dev])])])
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing or too old: $missing
On Debian and Ubuntu, run: apt-get install$packages])])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
AS_IF([test $windows = no], [AC_SEARCH_LIBS([dlopen], [dl])])

dnl A library's own prefix may hold GNU libiconv, whose header then hides that of libc.
given_cppflags=$CPPFLAGS
CPPFLAGS="$DEPENDENCY_CFLAGS $CPPFLAGS"
AC_CHECK_DECL([libiconv_open], [LIBS="$LIBS -liconv"], [], [[#include <iconv.h>]])
CPPFLAGS=$given_cppflags

dnl What only the tests need may be installed later, without configuring again.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [CMOCKA_LIBS=-lcmocka
   SHIPDIFF_LACK([cmocka], [libcmocka-dev])])
AS_IF([! command -v python3 >/dev/null], [SHIPDIFF_LACK([python3], [python3])])

AC_CONFIG_FILES([Makefile shipdiff.pc:src/player/api/shipdiff.pc.in])
AC_OUTPUT

AS_IF([test -n "$missing" && test "$enable_studio" != no],
  [AC_MSG_NOTICE([missing for make check: $missing
On Debian and Ubuntu, run: apt-get install$packages])])
