AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir) $(DEPENDENCY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
ARFLAGS = cr
AR_FLAGS = cr
ACLOCAL_AMFLAGS = -I build-aux/m4
shipdiff_LDADD = libcli.a libbrowser.a libstudio.a libplayer.la libcore.la $(DEPENDENCY_LIBS)
PLAYER_LIBS = $(XML_LIBS) $(HASHES_LIBS) $(SODIUM_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) \
	$(LZ4_LIBS) $(LZMA_LIBS) $(UTF8PROC_LIBS)

bin_PROGRAMS =
noinst_LTLIBRARIES = libcore.la libplayer.la
noinst_LIBRARIES = libcli.a
if STUDIO
bin_PROGRAMS += shipdiff
noinst_LIBRARIES += libstudio.a libbrowser.a
endif

# Each folder's local.am adds its own files to these lists.
libcore_la_SOURCES =
libplayer_la_SOURCES =
libstudio_a_SOURCES =
libbrowser_a_SOURCES =
shipdiff_SOURCES =
dist_man_MANS =
check_PROGRAMS =
TESTS =
EXTRA_DIST =

# Includes run one way: a folder may use only those above it, except that src/cli also uses ui.
include src/core/base/local.am
include src/core/os/local.am
include src/core/io/local.am
include src/core/delta/local.am
include src/core/deflate/local.am
include src/core/expand/local.am
include src/core/package/local.am
include src/core/split/local.am
include src/core/patch/local.am
include src/core/feed/local.am
include src/player/install/local.am
include src/player/net/local.am
include src/player/update/local.am
include src/player/api/local.am
include src/cli/shared/local.am
include src/cli/update/local.am
include src/studio/files/local.am
include src/studio/formats/local.am
include src/studio/encode/local.am
include src/studio/tree/local.am
include src/studio/plan/local.am
include src/studio/pair/local.am
include src/studio/inspect/local.am
include src/studio/view/local.am
include src/studio/view/code/local.am
include src/studio/view/managed/local.am
include src/studio/view/media/local.am
include src/studio/view/text/local.am
include src/studio/view/engine/local.am
include src/studio/explain/local.am
include src/studio/show/local.am
include src/studio/build/local.am
include src/studio/report/local.am
include src/studio/releases/local.am
include src/studio/audit/local.am
include src/studio/publish/local.am
include src/studio/bundles/local.am
include src/cli/local.am
include ui/local.am
include man/local.am
if STUDIO
include completions/local.am
endif
include tests/local.am
include bench/local.am
include scripts/local.am
include docs/local.am
include examples/local.am
