#include "studio/view/media/sound.h"

#include <ebur128.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "studio/inspect/child.h"

enum {
    BATCH_SAMPLES = 16384,
    /* Stopping before the child is killed keeps what was measured. */
    MEASURING_SECONDS = CHILD_CPU_SECONDS - 2,
    LONGEST_MOMENT_MILLISECONDS = 1 << 20,
    DECIBELS_A_DECADE = 20
};

typedef struct {
    const Buffer *file;
    sf_count_t at;
} Reading;

static sf_count_t reading_size(void *context)
{
    return (sf_count_t)((Reading *)context)->file->size;
}

static sf_count_t reading_tell(void *context)
{
    return ((Reading *)context)->at;
}

static sf_count_t reading_seek(sf_count_t offset, int whence, void *context)
{
    Reading *reading = context;
    const sf_count_t size = reading_size(context);
    const sf_count_t from = whence == SEEK_END ? size : whence == SEEK_CUR ? reading->at : 0;
    reading->at = from + MAX(-from, MIN(offset, size - from));
    return reading->at;
}

static sf_count_t reading_read(void *bytes, sf_count_t size, void *context)
{
    Reading *reading = context;
    size = MAX(0, MIN(size, reading_size(context) - reading->at));
    memcpy(bytes, reading->file->bytes + reading->at, (size_t)size);
    reading->at += size;
    return size;
}

static const char *name_format(int format)
{
    SF_FORMAT_INFO info = {.format = format};
    return sf_command(NULL, SFC_GET_FORMAT_INFO, &info, sizeof info) == 0 ? info.name : "unknown";
}

PRINTF_LIKE(3, 4) static void note(Sound *sound, const char *name, const char *format, ...)
{
    if (sound->note_count == SOUND_MOST_NOTES)
        return;
    SoundNote *added = &sound->notes[sound->note_count++];
    snprintf(added->name, sizeof added->name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->value, sizeof added->value, format, arguments);
    va_end(arguments);
}

static void take_notes(SNDFILE *file, Sound *sound)
{
    static const char *const tags[] = {
        [SF_STR_TITLE] = "title",       [SF_STR_COPYRIGHT] = "copyright",
        [SF_STR_SOFTWARE] = "software", [SF_STR_ARTIST] = "artist",
        [SF_STR_COMMENT] = "comment",   [SF_STR_DATE] = "date",
        [SF_STR_ALBUM] = "album",       [SF_STR_LICENSE] = "licence"};
    for (int tag = SF_STR_FIRST; tag < (int)COUNT_OF(tags); tag++)
        if (sf_get_string(file, tag))
            note(sound, tags[tag], "%s", sf_get_string(file, tag));
    SF_INSTRUMENT instrument = {0};
    sf_command(file, SFC_GET_INSTRUMENT, &instrument, sizeof instrument);
    for (int i = 0; i < MIN(instrument.loop_count, (int)COUNT_OF(instrument.loops)); i++)
        note(sound, "loop", "samples %u to %u", instrument.loops[i].start, instrument.loops[i].end);
    SF_CUES cues = {0};
    sf_command(file, SFC_GET_CUE, &cues, sizeof cues);
    for (size_t i = 0; i < MIN(cues.cue_count, COUNT_OF(cues.cue_points)); i++)
        note(sound, "cue", "sample %u", cues.cue_points[i].sample_offset);
}

/* Reversible at each place, so one changed sample always changes the sum. */
static uint64_t hash_sample(double sample, uint64_t place)
{
    static const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    enum {
        HALF = 32
    };
    uint64_t bits;
    memcpy(&bits, &sample, sizeof bits);
    bits += (place + 1) * odd;
    bits = (bits ^ bits >> HALF) * odd;
    bits = (bits ^ bits >> HALF) * odd;
    return bits ^ bits >> HALF;
}

static void merge_moments(Sound *sound)
{
    for (size_t i = 0; i < SOUND_MOST_MOMENTS / 2; i++) {
        const Moment first = sound->moments[2 * i], second = sound->moments[2 * i + 1];
        sound->moments[i] = (Moment){MIN(first.lowest, second.lowest),
                                     MAX(first.highest, second.highest), first.hash + second.hash};
    }
    memset(sound->moments + SOUND_MOST_MOMENTS / 2, 0, sizeof sound->moments / 2);
    sound->moment_milliseconds *= 2;
}

static Moment *reach_moment(Sound *sound)
{
    const uint64_t time = sound->measured_frames * MILLISECONDS / sound->rate;
    while (time / sound->moment_milliseconds >= SOUND_MOST_MOMENTS)
        merge_moments(sound);
    sound->moment_count = (uint32_t)(time / sound->moment_milliseconds) + 1;
    return &sound->moments[sound->moment_count - 1];
}

/* Returns the sum of their squares. */
static double add_frames(Sound *sound, const double *samples, uint64_t count)
{
    double energy = 0;
    while (count > 0) {
        Moment *moment = reach_moment(sound);
        const uint64_t end = (uint64_t)sound->moment_count * sound->moment_milliseconds;
        const uint64_t frames =
            MIN(count, DIVIDE_UP(end * sound->rate, MILLISECONDS) - sound->measured_frames);
        const uint64_t first = sound->measured_frames * sound->channels;
        for (uint64_t i = 0; i < frames * sound->channels; i++, samples++) {
            moment->lowest = MIN((float)*samples, moment->lowest);
            moment->highest = MAX((float)*samples, moment->highest);
            moment->hash += hash_sample(*samples, first + i);
            energy += *samples * *samples;
        }
        sound->measured_frames += frames;
        count -= frames;
    }
    return energy;
}

static double find_peak(const Sound *sound)
{
    float peak = 0;
    for (size_t i = 0; i < sound->moment_count; i++)
        peak = fmaxf(peak, fmaxf(-sound->moments[i].lowest, sound->moments[i].highest));
    return peak;
}

static void measure(SNDFILE *file, Sound *sound)
{
    ebur128_state *meter =
        ebur128_init(sound->channels, sound->rate, EBUR128_MODE_I | EBUR128_MODE_HISTOGRAM);
    double *samples = memory_alloc(BATCH_SAMPLES * sizeof *samples);
    double energy = 0;
    sf_count_t count = 0;
    while ((count = sf_readf_double(file, samples, BATCH_SAMPLES / sound->channels)) > 0 &&
           clock() / CLOCKS_PER_SEC < MEASURING_SECONDS) {
        energy += add_frames(sound, samples, (uint64_t)count);
        if (meter)
            ebur128_add_frames_double(meter, samples, (size_t)count);
    }
    free(samples);
    /* At the end the count is known, whatever the header said. */
    if (count <= 0)
        sound->frames = sound->measured_frames;
    const double mean = energy / (double)MAX(sound->measured_frames * sound->channels, 1);
    sound->mean_level = DECIBELS_A_DECADE * log10(sqrt(mean));
    sound->peak = DECIBELS_A_DECADE * log10(find_peak(sound));
    if (!meter || ebur128_loudness_global(meter, &sound->loudness) != EBUR128_SUCCESS)
        sound->loudness = -INFINITY;
}

/* What the libraries allocate ends with the process. */
static bool decode_confined(const void *context, void *shared)
{
    Sound *sound = shared;
    Reading reading = {.file = context};
    SF_VIRTUAL_IO calls = {reading_size, reading_seek, reading_read, NULL, reading_tell};
    SF_INFO info = {0};
    SNDFILE *file = sf_open_virtual(&calls, SFM_READ, &info, &reading);
    if (!file || info.samplerate <= 0 || info.channels <= 0)
        return false;
    /* The container's name goes on with its maker's, in brackets. */
    const char *container = name_format(info.format & SF_FORMAT_TYPEMASK);
    snprintf(sound->format, sizeof sound->format, "%.*s, %s", (int)strcspn(container, " "),
             container, name_format(info.format & SF_FORMAT_SUBMASK));
    sound->rate = (uint32_t)info.samplerate;
    sound->channels = (uint32_t)info.channels;
    sound->frames = (uint64_t)info.frames;
    sound->moment_milliseconds = 1;
    take_notes(file, sound);
    measure(file, sound);
    return true;
}

static bool check(Sound *sound, Error *error)
{
    sound->format[SOUND_NAME_BYTES - 1] = '\0';
    for (size_t i = 0; i < SOUND_MOST_NOTES; i++)
        sound->notes[i].name[SOUND_NAME_BYTES - 1] = sound->notes[i].value[SOUND_NAME_BYTES - 1] =
            0;
    return (sound->rate > 0 && sound->note_count <= SOUND_MOST_NOTES &&
            sound->moment_count <= SOUND_MOST_MOMENTS && sound->moment_milliseconds > 0 &&
            sound->moment_milliseconds <= LONGEST_MOMENT_MILLISECONDS) ||
           error_format(error, "its rate or length is out of all measure");
}

bool sound_decode(const Buffer *file, Sound **sound, Work *work, Error *error)
{
    void *shared = NULL;
    if (!child_share(sizeof(Sound), &shared, error))
        return false;
    if (!child_run_decoder(decode_confined, file, shared, work, error) || !check(shared, error)) {
        sound_free(shared);
        return false;
    }
    *sound = shared;
    return true;
}

void sound_free(Sound *sound)
{
    child_unshare(sound, sizeof *sound);
}
