/* The target's bytes. */
#ifndef SHIPDIFF_STUDIO_BUILD_TARGET_H
#define SHIPDIFF_STUDIO_BUILD_TARGET_H

#include "core/package/package.h"
#include "studio/plan/plan.h"

/* The content that the target has for a file outside any package, composed if need be. */
MUST_CHECK bool target_open(const Plan *plan, EntryId entry, Source **content, Work *work,
                            Error *error);

/* Writes the whole target into the empty folder `folder`, which messages call `name`. */
MUST_CHECK bool target_write_folder(const Plan *plan, int folder, const char *name, Work *work,
                                    Error *error);

/* Writes the whole target as a snapshot that is called `label`. */
MUST_CHECK bool target_write_snapshot(const Plan *plan, const char *path, const char *label,
                                      Work *work, Error *error);

/* The next entry that is a member of `package` itself, in path order; start from `package`. */
EntryId target_next_member(const Plan *plan, EntryId package, EntryId entry);

/* The index in `opened` of the member that `id` has on that side, or NO_MEMBER. */
uint32_t target_find_member(const Plan *plan, EntryId id, Side side, const Package *opened);

#endif
