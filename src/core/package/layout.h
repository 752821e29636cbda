/*
 * Layout: all that it takes, besides the old package and the changed members' contents, to rebuild
 * a package byte for byte. shipdiff-script(5) specifies its bytes. That is format 1, whose reader
 * works out the old package's skeleton itself; see core/package/member_map.h for format 2.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_LAYOUT_H
#define SHIPDIFF_CORE_PACKAGE_LAYOUT_H

#include "core/package/package.h"

#define LAYOUT_MAGIC "SDLAYOT"

enum {
    LAYOUT_MAGIC_BYTES = sizeof LAYOUT_MAGIC - 1,
    LAYOUT_VERSION = 1,
};

MUST_CHECK bool layout_target_size(Source *layout, uint64_t *size, Error *error);

/*
 * Writes the target package. `payloads` opens the new content of an edit, by its index in the list
 * that layout_write had. A damaged layout is an ERROR_FORMAT. If this machine's compressor makes
 * other bytes than the builder's, the error says so and names --no-recompress.
 */
MUST_CHECK bool layout_rebuild(const Package *old, Source *layout, ContentOpener payloads,
                               Sink sink, Work *work, Error *error);

#endif
