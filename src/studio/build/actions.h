/* From a plan to the actions of a script, before either form gives them their bytes. */
#ifndef SHIPDIFF_STUDIO_BUILD_ACTIONS_H
#define SHIPDIFF_STUDIO_BUILD_ACTIONS_H

#include "core/patch/script.h"
#include "studio/build/build.h"

/* Starts zeroed. */
typedef struct {
    const Plan *plan;
    const BuildOptions *options;
    Script script;
    EntryId *entry_of;        /* by action */
    ARRAY(size_t) beyond_zip; /* the PackageActions on packages of another format */
    ARRAY(size_t) mapped;     /* and those with a Layout of format 2 */
} PatchBuilder;

/*
 * Lists the actions on whole files, in the script's order and with their hashes. A changed package
 * is a replace, and a composed one has no new hash yet.
 */
MUST_CHECK bool builder_list_actions(PatchBuilder *builder, Work *work, Error *error);
void builder_free(PatchBuilder *builder);

/* Lists the files that the options require. A pattern that matches none is an error. */
MUST_CHECK bool builder_list_required(PatchBuilder *builder, Work *work, Error *error);
/* Gives the script its trees' digests if the review names a reviewer. It needs all the hashes. */
MUST_CHECK bool builder_state_digests(PatchBuilder *builder, Work *work, Error *error);

/* Whose bytes an action ships, unless they are composed. */
Side builder_shipped_side(const PatchBuilder *builder, size_t action);

/* Says what the script needs beyond Add, Delete, Replace and PackageActions. */
void builder_note_vocabulary(const PatchBuilder *builder, Notes *notes);

#endif
