#include "studio/releases/trail.h"

#include <string.h>

#include "studio/releases/follow.h"

Trail trail_start(const Releases *releases, const PackageReading *reading, const char *path,
                  size_t start)
{
    return (Trail){.releases = releases,
                   .reading = reading,
                   .path = string_copy(path),
                   .start = start,
                   .sightings = memory_zeroed(releases->versions.count, sizeof(Sighting)),
                   .next = start};
}

void sighting_free(Sighting *sighting)
{
    free(sighting->path);
    free(sighting->trouble);
    free(sighting->unfollowed);
    memset(sighting, 0, sizeof *sighting);
}

void trail_free(Trail *trail)
{
    for (size_t i = 0; trail->sightings && i < trail->releases->versions.count; i++)
        sighting_free(&trail->sightings[i]);
    free(trail->sightings);
    free(trail->path);
}

/* The nearest version on one side whose state is known, or NO_VERSION. */
static size_t known_beside(const Trail *trail, size_t version, bool earlier)
{
    do
        version = earlier ? version - 1 : version + 1;
    while (version < trail->releases->versions.count && trail->sightings[version].trouble);
    return version < trail->releases->versions.count && trail->sightings[version].path ? version
                                                                                       : NO_VERSION;
}

static bool read_state(const Trail *trail, Sighting *sighting, Work *work, Error *error)
{
    return path_state_read(trail->releases->versions.items[trail->next].path, sighting->path,
                           trail->reading, &sighting->state, work, error);
}

/* Only here are two whole versions compared. */
static bool follow_from(const Trail *trail, size_t known, Sighting *sighting, Work *work,
                        Error *error)
{
    const bool forward = trail->goes_forward;
    Plan *plan = NULL;
    char *other = NULL;
    const bool ok =
        releases_compare(trail->releases, forward ? known : trail->next,
                         forward ? trail->next : known, trail->reading, &plan, work, error) &&
        follow_path(plan, sighting->path, forward ? SIDE_OLD : SIDE_NEW, &other, work, error);
    plan_free(plan);
    if (!other)
        return ok;
    free(sighting->path);
    sighting->path = other;
    return read_state(trail, sighting, work, error);
}

bool trail_look(const Trail *trail, Sighting *sighting, Work *work, Error *error)
{
    const size_t known = known_beside(trail, trail->next, trail->goes_forward);
    const Sighting beside =
        known != NO_VERSION ? trail->sightings[known] : (Sighting){.path = trail->path};
    const Sighting *earlier = &trail->sightings[trail->next];
    sighting_free(sighting);
    sighting->path = string_copy(beside.path);
    const bool was_absent =
        earlier->path && !earlier->trouble && strcmp(earlier->path, sighting->path) == 0;
    char **failure = NULL;
    if (!was_absent && !read_state(trail, sighting, work, error))
        failure = &sighting->trouble;
    else if (!sighting->state.present && beside.state.present &&
             !follow_from(trail, known, sighting, work, error))
        failure = &sighting->unfollowed;
    if (failure)
        *failure = string_copy(error->message);
    return !failure || error->kind != ERROR_CANCELLED;
}

/* The way forward begins after the last version that has the path as it was asked for. */
static size_t turn(const Trail *trail)
{
    for (size_t version = trail->start + 1; version-- > 0;)
        if (trail->sightings[version].state.present)
            return version + 1;
    return trail->start + 1;
}

void trail_record(Trail *trail, Sighting *sighting)
{
    if (sighting->trouble)
        sighting->state = (PathState){0};
    sighting_free(&trail->sightings[trail->next]);
    trail->sightings[trail->next] = *sighting;
    *sighting = (Sighting){0};
    if (trail->goes_forward) {
        trail->next++;
    } else if (trail->next-- == 0) {
        trail->goes_forward = true;
        trail->next = turn(trail);
    }
    if (trail->next == trail->releases->versions.count)
        trail->next = NO_VERSION;
}

bool trail_is_settled(const Trail *trail, size_t version)
{
    if (trail->goes_forward)
        return version < trail->next;
    return version < turn(trail) && trail->sightings[version].path &&
           known_beside(trail, version, true) != NO_VERSION;
}

TrailStep trail_step(const Trail *trail, size_t version)
{
    const Sighting *now = &trail->sightings[version];
    TrailStep step = {.before = known_beside(trail, version, true)};
    if (now->trouble || step.before == NO_VERSION)
        return step;
    const Sighting *before = &trail->sightings[step.before];
    step.change = path_state_change(&before->state, &now->state);
    if (before->state.present && now->state.present && strcmp(before->path, now->path) != 0)
        step.from = before->path;
    if (step.from && step.change == CHANGE_NONE)
        step.change = CHANGE_MOVE;
    return step;
}

bool trail_compare(const Trail *trail, size_t version, Plan **plan, EntryId ends[SIDE_COUNT],
                   Work *work, Error *error)
{
    const size_t before = known_beside(trail, version, true);
    return releases_compare(trail->releases, before, version, trail->reading, plan, work, error) &&
           follow_reach(*plan, trail->sightings[before].path, SIDE_OLD, &ends[SIDE_OLD], work,
                        error) &&
           follow_reach(*plan, trail->sightings[version].path, SIDE_NEW, &ends[SIDE_NEW], work,
                        error);
}
