/* Writing the compact form: one file of copies and deltas. */
#ifndef SHIPDIFF_STUDIO_BUILD_COMPACT_FORM_H
#define SHIPDIFF_STUDIO_BUILD_COMPACT_FORM_H

#include "core/patch/compact.h"
#include "studio/build/actions.h"

/* Gives composed packages their hashes, and writes the new file `path` unless that is NULL. */
MUST_CHECK bool compact_form_write(PatchBuilder *builder, const char *path, BuildReport *report,
                                   Work *work, Error *error);

/* Decides where each output comes from. Every output has its hash, and `origins` is zeroed. */
MUST_CHECK bool compact_form_choose_origins(PatchBuilder *builder, CompactOrigin *origins,
                                            Work *work, Error *error);

/* Whether the entry is an unchanged file that every install has: no rule excludes or keeps it. */
bool compact_form_may_rely_on(const Entry *entry);
/* Once the origins are chosen, makes bases of the unchanged files that added ones are much like. */
MUST_CHECK bool compact_form_find_relatives(PatchBuilder *builder, Compact *compact, Work *work,
                                            Error *error);

#endif
