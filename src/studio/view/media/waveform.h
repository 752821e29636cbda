/* Two sounds on one scale of time. Either may be NULL. */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_WAVEFORM_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_WAVEFORM_H

#include "studio/inspect/picture.h"
#include "studio/plan/plan.h"
#include "studio/view/media/sound.h"

/* Where samples differ, in milliseconds. What only the longer sound has is left out. */
typedef struct {
    uint64_t start, end; /* both 0 if none do */
    bool throughout;
} SoundChange;

SoundChange waveform_find_change(const Sound *old, const Sound *new);
/* Where their samples differ, each side has a colour of its own, so there the pictures differ. */
MUST_CHECK bool waveform_draw(const Sound *const sounds[SIDE_COUNT], Side side, Picture *picture,
                              Error *error);

/* "0.25 s", or "62:03.5" from a minute on. */
typedef struct {
    char text[sizeof "18446744073709551615:00:00.000"];
} TimeText;

TimeText waveform_time(uint64_t milliseconds);

#endif
