AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir) $(DEPENDENCY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
ARFLAGS = cr
shipdiff_LDADD = libbrowser.a libshipdiff.a $(DEPENDENCY_LIBS)

bin_PROGRAMS = shipdiff
noinst_LIBRARIES = libshipdiff.a libbrowser.a

# Each folder's local.am adds its own files to these lists.
libshipdiff_a_SOURCES =
libbrowser_a_SOURCES =
shipdiff_SOURCES =
dist_man_MANS =
check_PROGRAMS =
TESTS =
EXTRA_DIST =

# Includes run one way: a folder may use only those above it, except that src/cli also uses ui.
include src/base/local.am
include src/io/local.am
include src/delta/local.am
include src/tree/local.am
include src/package/local.am
include src/expand/local.am
include src/plan/local.am
include src/inspect/local.am
include src/patch/local.am
include src/apply/local.am
include src/build/local.am
include src/report/local.am
include src/releases/local.am
include src/bundles/local.am
include src/cli/local.am
include ui/local.am
include man/local.am
include completions/local.am
include tests/local.am
include bench/local.am
include scripts/local.am
include docs/local.am
