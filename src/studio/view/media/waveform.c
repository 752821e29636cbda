#include "studio/view/media/waveform.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"

enum {
    WIDTH = 512,
    HEIGHT = 96,
    LEAST_REACH = 4, /* from the middle, so that silence and its changes show */
    SIXTY = 60,
    NEARLY_ALL_PERCENT = 95
};

static const Pixel same_colour = {170, 200, 230, UINT8_MAX};
static const Pixel changed_colours[SIDE_COUNT] = {{255, 140, 130, UINT8_MAX},
                                                  {120, 230, 130, UINT8_MAX}};

/* Steps of time in which both sounds have whole moments. */
typedef struct {
    uint64_t step_milliseconds, steps;
} Scale;

static uint64_t measured_milliseconds(const Sound *sound)
{
    return sound ? (uint64_t)sound->moment_count * sound->moment_milliseconds : 0;
}

static Scale scale_of(const Sound *old, const Sound *new)
{
    const uint64_t step =
        MAX(old ? old->moment_milliseconds : 1, new ? new->moment_milliseconds : 1);
    return (Scale){step,
                   DIVIDE_UP(MAX(measured_milliseconds(old), measured_milliseconds(new)), step)};
}

static Moment sum_steps(const Sound *sound, Scale scale, uint64_t first, uint64_t end)
{
    const uint64_t each = scale.step_milliseconds / sound->moment_milliseconds;
    Moment sum = {0};
    for (uint64_t i = first * each; i < MIN(end * each, sound->moment_count); i++)
        sum = (Moment){fminf(sum.lowest, sound->moments[i].lowest),
                       fmaxf(sum.highest, sound->moments[i].highest),
                       sum.hash + sound->moments[i].hash};
    return sum;
}

static bool steps_differ(const Sound *old, const Sound *new, Scale scale, uint64_t first,
                         uint64_t end)
{
    return sum_steps(old, scale, first, end).hash != sum_steps(new, scale, first, end).hash;
}

/* Of unequal lengths, the shorter's last step may be partly filled. */
static uint64_t count_shared_steps(const Sound *old, const Sound *new, Scale scale)
{
    const uint64_t shorter = MIN(measured_milliseconds(old), measured_milliseconds(new));
    const uint64_t steps = DIVIDE_UP(shorter, scale.step_milliseconds);
    return steps - (steps > 0 && old->measured_frames != new->measured_frames);
}

SoundChange waveform_find_change(const Sound *old, const Sound *new)
{
    const Scale scale = scale_of(old, new);
    const uint64_t shared = count_shared_steps(old, new, scale);
    uint64_t first = 0, end = shared;
    while (first < end && !steps_differ(old, new, scale, first, first + 1))
        first++;
    if (first == end)
        return (SoundChange){0};
    while (!steps_differ(old, new, scale, end - 1, end))
        end--;
    return (SoundChange){first * scale.step_milliseconds, end * scale.step_milliseconds,
                         100 * (end - first) >= NEARLY_ALL_PERCENT * shared};
}

static float find_top(const Sound *const sounds[SIDE_COUNT], Scale scale)
{
    float top = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Moment all =
            sounds[side] ? sum_steps(sounds[side], scale, 0, scale.steps) : (Moment){0};
        top = fmaxf(top, fmaxf(-all.lowest, all.highest));
    }
    return top;
}

/* fmaxf turns the 0 / 0 of silence into the least. */
static size_t reach_of(float level, float top)
{
    const float most = HEIGHT / 2.0F;
    return (size_t)fminf(fmaxf(level / top * most, LEAST_REACH), most);
}

bool waveform_draw(const Sound *const sounds[SIDE_COUNT], Side side, Picture *picture, Error *error)
{
    const Sound *old = sounds[SIDE_OLD], *new = sounds[SIDE_NEW];
    const Scale scale = scale_of(old, new);
    const float top = find_top(sounds, scale);
    Pixel *pixels = NULL;
    if (!picture_make(WIDTH, HEIGHT, picture, &pixels, error))
        return false;
    snprintf(picture->caption, sizeof picture->caption, "0 to %s",
             waveform_time(scale.steps * scale.step_milliseconds).text);
    for (size_t x = 0; x < WIDTH; x++) {
        const uint64_t first = x * scale.steps / WIDTH;
        const uint64_t end = MAX((x + 1) * scale.steps / WIDTH, first + 1);
        if (first * scale.step_milliseconds >= measured_milliseconds(sounds[side]))
            break;
        const Moment column = sum_steps(sounds[side], scale, first, end);
        const bool changed = old && new &&steps_differ(old, new, scale, first, end);
        const size_t bottom = HEIGHT / 2 + reach_of(-column.lowest, top);
        for (size_t y = HEIGHT / 2 - reach_of(column.highest, top); y < bottom; y++)
            pixels[y * WIDTH + x] = changed ? changed_colours[side] : same_colour;
    }
    return true;
}

TimeText waveform_time(uint64_t milliseconds)
{
    const uint64_t seconds = milliseconds / MILLISECONDS, minutes = seconds / SIXTY;
    char fraction[sizeof ".000"];
    snprintf(fraction, sizeof fraction, ".%03u", (unsigned)(milliseconds % MILLISECONDS));
    for (size_t i = strlen(fraction); i > 0 && strchr(".0", fraction[i - 1]); i--)
        fraction[i - 1] = '\0';
    TimeText time;
    if (minutes == 0)
        snprintf(time.text, sizeof time.text, "%" PRIu64 "%s s", seconds, fraction);
    else
        snprintf(time.text, sizeof time.text, "%" PRIu64 ":%02u%s", minutes,
                 (unsigned)(seconds % SIXTY), fraction);
    return time;
}
