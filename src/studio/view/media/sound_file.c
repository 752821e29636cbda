/* WAV, Ogg, FLAC, MP3 and AIFF. No change to one is cosmetic: games read more than the samples. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/view/media/waveform.h"
#include "studio/view/viewer.h"

enum {
    KIND_AT = 8,
    OGG_CODEC_AT = 28,
    MPEG_SYNC = 0xE0,
    TENTHS = 10
};

static const double least_told_decibels = 0.5;

static bool has_at(const Subject *subject, size_t offset, const char *mark)
{
    return memcmp(subject->head + offset, mark, strlen(mark)) == 0;
}

static bool recognise(const Subject *subject)
{
    static const struct {
        const char *mark;
        size_t kind_at;
        const char *kind;
    } kinds[] = {{"RIFF", KIND_AT, "WAVE"},
                 {"RIFX", KIND_AT, "WAVE"},
                 {"RF64", KIND_AT, "WAVE"},
                 {"FORM", KIND_AT, "AIF"},
                 {"OggS", OGG_CODEC_AT, "\1vorbis"},
                 {"OggS", OGG_CODEC_AT, "OpusHead"},
                 {"fLaC", 0, ""},
                 {"ID3", 0, ""}};
    bool found = text_ends_with(subject->name, ".mp3") && subject->head[0] == UINT8_MAX &&
                 (subject->head[1] & MPEG_SYNC) == MPEG_SYNC;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        found |=
            has_at(subject, 0, kinds[i].mark) && has_at(subject, kinds[i].kind_at, kinds[i].kind);
    return found && !subject->text;
}

static uint64_t milliseconds_of(uint64_t frames, uint32_t rate)
{
    return (frames * MILLISECONDS + rate / 2) / rate;
}

static TimeText length_of(const Sound *sound)
{
    return waveform_time(milliseconds_of(sound->frames, sound->rate));
}

static void list_level(Rendering *rendering, const char *name, double level, const char *unit)
{
    if (isfinite(level))
        rendering_printf(rendering, "%s: %.1f %s", name, level, unit);
}

static void list(const Sound *sound, Rendering *rendering)
{
    rendering_printf(rendering, "format: %s", sound->format);
    rendering_printf(rendering, "rate: %" PRIu32 " Hz", sound->rate);
    rendering_printf(rendering, "channels: %" PRIu32, sound->channels);
    rendering_printf(rendering, "length: %s, %" PRIu64 " samples", length_of(sound).text,
                     sound->frames);
    if (sound->measured_frames < sound->frames)
        rendering_printf(rendering, "measured: only the first %s",
                         waveform_time(milliseconds_of(sound->measured_frames, sound->rate)).text);
    if (!isfinite(sound->peak))
        rendering_printf(rendering, "peak: silence");
    list_level(rendering, "peak", sound->peak, "dBFS");
    if (isfinite(sound->loudness))
        list_level(rendering, "loudness", sound->loudness, "LUFS");
    else
        list_level(rendering, "loudness", sound->mean_level, "dBFS RMS");
    for (size_t i = 0; i < sound->note_count; i++) {
        rendering_set_place(rendering, "%s", sound->notes[i].name);
        rendering_printf(rendering, "%s: %s", sound->notes[i].name, sound->notes[i].value);
    }
}

static void free_sound(void *sound)
{
    sound_free(sound);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    Sound *sound = NULL;
    const bool ok =
        subject_read(subject, &file, work, error) && sound_decode(&file, &sound, work, error);
    buffer_free(&file);
    if (!ok)
        return false;
    rendering->extra = sound;
    rendering->free_extra = free_sound;
    list(sound, rendering);
    return true;
}

static bool relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    const Sound *const sounds[SIDE_COUNT] = {sides[SIDE_OLD].extra, sides[SIDE_NEW].extra};
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (sounds[side] && !waveform_draw(sounds, side, &sides[side].picture, error))
            return false;
    return work_advance(work, 0, 0, error);
}

static Buffer *next_clause(Buffer *out)
{
    if (out->size > 0)
        buffer_append_text(out, ", ");
    return out;
}

static void compare_lengths(const Sound *old, const Sound *new, Buffer *out)
{
    const double longer = sound_seconds(new) - sound_seconds(old);
    const uint64_t milliseconds = (uint64_t)llround(fabs(longer) * MILLISECONDS);
    const char *word = longer > 0 ? "longer" : "shorter";
    if (milliseconds > 0)
        buffer_printf(next_clause(out), "%s %s", waveform_time(milliseconds).text, word);
    else if (old->rate == new->rate && old->frames != new->frames)
        buffer_printf(next_clause(out), "under 0.001 s %s", word);
}

static void compare_levels(const Sound *old, const Sound *new, Buffer *out)
{
    const double louder = isfinite(old->loudness) && isfinite(new->loudness)
                              ? new->loudness - old->loudness
                              : new->mean_level - old->mean_level;
    if (isinf(louder))
        buffer_append_text(next_clause(out), louder < 0 ? "now silent" : "no longer silent");
    else if (fabs(louder) >= least_told_decibels)
        buffer_printf(next_clause(out), "%g dB %s", round(fabs(louder) * TENTHS) / TENTHS,
                      louder > 0 ? "louder" : "quieter");
}

static void compare_formats(const Sound *old, const Sound *new, Buffer *out)
{
    if (old->rate != new->rate)
        buffer_printf(next_clause(out), "%" PRIu32 " Hz became %" PRIu32, old->rate, new->rate);
    if (old->channels != new->channels)
        buffer_printf(next_clause(out), "%" PRIu32 " channel%s became %" PRIu32, old->channels,
                      text_plural(old->channels), new->channels);
    if (strcmp(old->format, new->format) != 0)
        buffer_printf(next_clause(out), "now %s", new->format);
}

/* That all samples differ goes without saying after another clause. */
static void compare_samples(const Sound *old, const Sound *new, Buffer *out)
{
    const SoundChange change = waveform_find_change(old, new);
    if (change.end > 0 && !change.throughout)
        buffer_printf(next_clause(out), "differs from %s to %s", waveform_time(change.start).text,
                      waveform_time(change.end).text);
    else if (out->size == 0)
        buffer_append_text(out, change.end > 0 ? "differs throughout" : "the same samples");
    if (old->measured_frames < old->frames || new->measured_frames < new->frames)
        buffer_append_text(out, " as far as measured");
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    const Sound *old = diff->sides[SIDE_OLD].extra, *new = diff->sides[SIDE_NEW].extra;
    if (!old || !new) {
        if (old || new)
            buffer_printf(out, "%s of sound", length_of(old ? old : new).text);
        return;
    }
    compare_lengths(old, new, out);
    compare_levels(old, new, out);
    compare_formats(old, new, out);
    compare_samples(old, new, out);
    view_diff_name_other_places(diff, out);
}

const Viewer sound_viewer = {.name = "sound",
                             .style = LINES_LISTING,
                             .recognise = recognise,
                             .render = render,
                             .relate = relate,
                             .summarise = summarise};
