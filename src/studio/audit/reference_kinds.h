/* The searches behind references_find_broken, for the files of this folder alone. */
#ifndef SHIPDIFF_STUDIO_AUDIT_REFERENCE_KINDS_H
#define SHIPDIFF_STUDIO_AUDIT_REFERENCE_KINDS_H

#include "studio/audit/references.h"

/* What one version of a file offers or needs. */
typedef struct {
    const char *name;
    int64_t object; /* within what has that name; 0 for all of it */
    EntryId entry;
    Side side;
} Mention;

/* Starts zeroed. */
typedef struct {
    ARRAY(Mention) list;
    Arena names;
} Mentions;

/* Adds to `mentions`. An ERROR_FORMAT means that the file has none. */
typedef bool MentionReader(const Plan *plan, EntryId entry, Side side, Mentions *mentions,
                           Work *work, Error *error);

/* References by a name that is no path. Of several files that offer it, the nearest is meant. */
typedef struct {
    MentionReader *read_offers, *read_needs;
    bool offers_by_name; /* no file is read for them, so the unchanged ones are asked too */
    bool (*can_use)(const Plan *plan, EntryId user, EntryId offering); /* NULL if any can */
} ReferenceKind;

MUST_CHECK bool references_search(const Plan *plan, const ReferenceKind *kind,
                                  BrokenReferences *broken, Work *work, Error *error);

/*
 * The next file or link; start from ROOT_ENTRY. It enters only the packages that comparing opens,
 * so that what has been unfolded in the browser makes no difference.
 */
EntryId references_next_file(const Plan *plan, EntryId id);

MUST_CHECK bool references_search_bundles(const Plan *plan, BrokenReferences *broken, Work *work,
                                          Error *error);
MUST_CHECK bool references_search_libraries(const Plan *plan, BrokenReferences *broken, Work *work,
                                            Error *error);
MUST_CHECK bool references_search_godot(const Plan *plan, BrokenReferences *broken, Work *work,
                                        Error *error);

#endif
