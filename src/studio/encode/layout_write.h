/* Writes the Layout that core/package/layout.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_LAYOUT_WRITE_H
#define SHIPDIFF_STUDIO_ENCODE_LAYOUT_WRITE_H

#include "core/package/layout.h"
#include "studio/encode/layout_edits.h"

/* With `recompress` false, no compressor runs when the layout is used. */
MUST_CHECK bool layout_write(const Package *old, const Package *target, const MemberEdits *edits,
                             bool recompress, Sink sink, Work *work, Error *error);

/* What comes before that in a Layout of format 2: see core/package/member_map.h. */
MUST_CHECK bool layout_write_map(const Package *old, Sink sink, Error *error);

#endif
