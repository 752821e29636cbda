/* The engine's many steps, told as the four phases that a launcher shows. */
#ifndef SHIPDIFF_PLAYER_API_PHASES_H
#define SHIPDIFF_PLAYER_API_PHASES_H

#include "core/base/work.h"
#include "player/api/shipdiff.h"

typedef struct {
    shipdiff_phase phase;
    uint64_t done, total;
} PhaseCount;

/* The caller sets the first three fields, and zeroes the rest. `report` may be NULL. */
typedef struct {
    const Progress *progress;
    shipdiff_progress *report;
    void *context;
    bool in_step, has_reported;
    PhaseCount reported;
    uint64_t done_before_step; /* in the same phase */
} PhaseMeter;

/* A Watcher for a PhaseMeter. Within a phase `done` only grows, and never passes `total`. */
void phase_meter_look(void *context, WatchEvent event);

#endif
