/* A sound, measured and reduced to what a waveform and a comparison need. */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_SOUND_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_SOUND_H

#include "core/base/buffer.h"
#include "core/base/work.h"

enum {
    SOUND_MOST_MOMENTS = 1 << 18,
    SOUND_NAME_BYTES = 96,
    SOUND_MOST_NOTES = 24,
    MILLISECONDS = 1000
};

/* All channels, for a short while. */
typedef struct {
    float lowest, highest;
    uint64_t hash; /* of the samples and their places; that of two moments is the sum of theirs */
} Moment;

/* A tag, a loop or a cue. */
typedef struct {
    char name[SOUND_NAME_BYTES], value[SOUND_NAME_BYTES];
} SoundNote;

typedef struct {
    char format[SOUND_NAME_BYTES];
    uint32_t rate, channels;
    uint64_t frames, measured_frames; /* fewer are measured if the decoder's time runs out */
    /* In decibels, and -INFINITY for silence. Less than 0.4 s has no loudness either. */
    double peak, loudness, mean_level;
    uint32_t note_count;
    SoundNote notes[SOUND_MOST_NOTES];
    uint32_t moment_milliseconds; /* a power of two */
    uint32_t moment_count;
    Moment moments[SOUND_MOST_MOMENTS];
} Sound;

/* The decoder runs in a child. Damage is an ERROR_FORMAT. */
MUST_CHECK bool sound_decode(const Buffer *file, Sound **sound, Work *work, Error *error);
void sound_free(Sound *sound);

static inline double sound_seconds(const Sound *sound)
{
    return (double)sound->frames / sound->rate;
}

#endif
