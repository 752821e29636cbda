AC_INIT([shipdiff], [0.1.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

dnl SHIPDIFF_NEED(VARIABLE, pkg-config module, Debian package)
AC_DEFUN([SHIPDIFF_NEED],
  [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 is missing; on Debian and Ubuntu, install $3])])
   DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $[]$1_CFLAGS"
   DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"])

SHIPDIFF_NEED([NCURSES], [ncursesw], [libncurses-dev])
SHIPDIFF_NEED([XML], [libxml-2.0], [libxml2-dev])
SHIPDIFF_NEED([GCRYPT], [libgcrypt], [libgcrypt20-dev])
SHIPDIFF_NEED([ZLIB], [zlib], [zlib1g-dev])
SHIPDIFF_NEED([ZSTD], [libzstd], [libzstd-dev])
SHIPDIFF_NEED([LZ4], [liblz4], [liblz4-dev])
SHIPDIFF_NEED([LZMA], [liblzma], [liblzma-dev])
SHIPDIFF_NEED([DIVSUFSORT], [libdivsufsort], [libdivsufsort-dev])
SHIPDIFF_NEED([JANSSON], [jansson], [libjansson-dev])
SHIPDIFF_NEED([UTF8PROC], [libutf8proc], [libutf8proc-dev])
SHIPDIFF_NEED([CURL], [libcurl >= 7.80], [libcurl4-openssl-dev])
SHIPDIFF_NEED([STB], [stb], [libstb-dev])
dnl glibc keeps its base64 functions in libresolv.
AC_SEARCH_LIBS([__b64_pton], [resolv])
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([make check needs cmocka; on Debian and Ubuntu, install libcmocka-dev])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
