/*
 * Layout: all that it takes, besides the old package and the changed members' contents, to rebuild
 * a package byte for byte. shipdiff-script(5) specifies its bytes. A patch's packages are opened
 * with READING_FORMAT_1, since its reader works out the old one's skeleton itself.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_LAYOUT_H
#define SHIPDIFF_CORE_PACKAGE_LAYOUT_H

#include "core/package/package.h"

/* An add has no old member, a delete no new one, and a replace both. */
typedef struct {
    uint32_t old_member, new_member;
} MemberEdit;

typedef ARRAY(MemberEdit) MemberEdits;

/*
 * The members, folder records included, that differ by name or content: adds, then deletes, then
 * replaces, each sorted by name. The caller may add replaces of members that do not differ.
 */
MUST_CHECK bool layout_find_edits(const Package *old, const Package *target, MemberEdits *edits,
                                  Work *work, Error *error);

/* With `recompress` false, no compressor runs when the layout is used. */
MUST_CHECK bool layout_write(const Package *old, const Package *target, const MemberEdits *edits,
                             bool recompress, Sink sink, Work *work, Error *error);

MUST_CHECK bool layout_target_size(Source *layout, uint64_t *size, Error *error);

/*
 * Writes the target package. `payloads` opens the new content of an edit, by its index in the list
 * that layout_write had. A damaged layout is an ERROR_FORMAT. If this machine's compressor makes
 * other bytes than the builder's, the error says so and names --no-recompress.
 */
MUST_CHECK bool layout_rebuild(const Package *old, Source *layout, ContentOpener payloads,
                               Sink sink, Work *work, Error *error);

#endif
