/* Which members differ between two packages. */
#ifndef SHIPDIFF_STUDIO_ENCODE_LAYOUT_EDITS_H
#define SHIPDIFF_STUDIO_ENCODE_LAYOUT_EDITS_H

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

#endif
