/* One file's way through all the versions, under whatever names it had. */
#ifndef SHIPDIFF_STUDIO_RELEASES_TRAIL_H
#define SHIPDIFF_STUDIO_RELEASES_TRAIL_H

#include "studio/releases/path_state.h"
#include "studio/releases/releases.h"

#define NO_VERSION SIZE_MAX

/* What one version has of it. */
typedef struct {
    char *path; /* NULL until the version has been looked at */
    PathState state;
    char *trouble;    /* why the state is not known, or NULL */
    char *unfollowed; /* why no move could be looked for, or NULL */
} Sighting;

/* It goes back from `start` to the oldest version, and then on to the newest. */
typedef struct {
    const Releases *releases;
    const PackageReading *reading;
    char *path;
    size_t start;
    Sighting *sightings; /* one for each version */
    size_t next;         /* NO_VERSION once it is complete */
    bool goes_forward;
} Trail;

/* How a version differs from the last one before it that is known. */
typedef struct {
    size_t before;    /* that one, or NO_VERSION */
    Change change;    /* a move if only the path differs */
    const char *from; /* the path there, if it is another; else NULL */
} TrailStep;

/* `path` is as the version `start` has it, or else the nearest one before that. */
Trail trail_start(const Releases *releases, const PackageReading *reading, const char *path,
                  size_t start);
void trail_free(Trail *trail);

/* Looks at the version `next`, and only reads the trail. It fails only if it is cancelled. */
MUST_CHECK bool trail_look(const Trail *trail, Sighting *sighting, Work *work, Error *error);
/* Takes over what that found, and moves on. */
void trail_record(Trail *trail, Sighting *sighting);
void sighting_free(Sighting *sighting);

/* False while the version, or the one to compare it with, is still to be looked at. */
bool trail_is_settled(const Trail *trail, size_t version);
TrailStep trail_step(const Trail *trail, size_t version);
/*
 * Compares a version with the one before it, which there must be. `ends` gets the file's entry on
 * each side, or NO_ENTRY. The caller frees the plan, even after a failure.
 */
MUST_CHECK bool trail_compare(const Trail *trail, size_t version, Plan **plan,
                              EntryId ends[SIDE_COUNT], Work *work, Error *error);

#endif
