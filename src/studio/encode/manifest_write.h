/* Writes the manifest of a compact patch. */
#ifndef SHIPDIFF_STUDIO_ENCODE_MANIFEST_WRITE_H
#define SHIPDIFF_STUDIO_ENCODE_MANIFEST_WRITE_H

#include "core/patch/compact.h"

/* Appends the manifest of a script that has full hashes. */
void compact_write_manifest(const Script *script, const Compact *compact, Buffer *out);

#endif
