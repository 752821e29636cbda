/* Something that `build` writes: made in a hidden folder beside its place, then renamed. */
#ifndef SHIPDIFF_STUDIO_BUILD_DESTINATION_H
#define SHIPDIFF_STUDIO_BUILD_DESTINATION_H

#include "studio/files/drafts.h"

/* Starts zeroed. */
typedef struct {
    const char *name; /* as the user gave it */
    DraftClaim claim; /* holds the draft, its signature, and what it replaces */
    char *path, *draft;
    int folder; /* the draft, if that is a folder */
} Destination;

MUST_CHECK bool destination_start(Destination *destination, const char *name, bool as_folder,
                                  Error *error);
/* Replaces what is there: build_check_outputs has said that it may. */
MUST_CHECK bool destination_publish(Destination *destination, Error *error);
/* The same, with the signature beside a compact patch. That of a replaced one goes. */
MUST_CHECK bool destination_publish_patch(Destination *destination, Error *error);
/* Takes back what was published in a place that was free, as far as that can be done. */
void destination_withdraw(Destination *destination);
/* Removes the draft if it is still there. */
void destination_free(Destination *destination);

#endif
