/*
 * Short runs are sampled from the spare files at even steps, and looked for at every place of the
 * target. Each that is found there, and in no file that stays, stands for one step's worth of gain.
 */
#include "studio/encode/base_use.h"

#include <limits.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
    RUN_BYTES = 2 * sizeof(uint64_t),
    MOST_SAMPLES = 1 << 18,
    FILTER_BITS_PER_SAMPLE = 64,
    BLOCK_BYTES = 1 << 20,
    /* A gain below this, or below this part of a small file, counts as chance. */
    LEAST_GAIN_BYTES = 256,
    LEAST_GAIN_ONE_IN = 4,
    LEAST_HITS = 2,
};

typedef struct {
    uint64_t hash;
    uint32_t file;
    bool is_needed;
} Sample;

typedef struct {
    BaseFiles bases;
    Work *work;
    uint64_t step;
    ARRAY(Sample) samples; /* by hash, each once for a file */
    uint8_t *filter;       /* a bit for the top bits of each hash that is still looked for */
    unsigned filter_shift;
    Buffer block;
} Survey;

static uint64_t start_of(const BaseFiles *bases, size_t file)
{
    return file > 0 ? bases->ends[file - 1] : 0;
}

static uint64_t size_of(const BaseFiles *bases, size_t file)
{
    return bases->ends[file] - start_of(bases, file);
}

static inline uint64_t hash_run(const uint8_t *run)
{
    uint64_t words[2];
    memcpy(words, run, sizeof words);
    return words[0] * UINT64_C(0x9E3779B97F4A7C15) + words[1] * UINT64_C(0xC2B2AE3D27D4EB4F);
}

static int order_samples(const void *left_item, const void *right_item)
{
    const Sample *left = left_item, *right = right_item;
    return left->hash != right->hash ? ORDER_OF(left->hash, right->hash)
                                     : ORDER_OF(left->file, right->file);
}

static bool read_block(Survey *survey, Source *stream, uint64_t start, uint64_t end, Error *error)
{
    buffer_truncate(&survey->block, 0);
    return source_append(stream, start, MIN(end - start, BLOCK_BYTES), &survey->block, error) &&
           work_advance(survey->work, 0, 0, error);
}

static bool sample_file(Survey *survey, uint32_t file, Error *error)
{
    const uint64_t end = survey->bases.ends[file];
    for (uint64_t start = start_of(&survey->bases, file); start + RUN_BYTES <= end;) {
        if (!read_block(survey, survey->bases.stream, start, end, error))
            return false;
        for (uint64_t at = 0; at + RUN_BYTES <= survey->block.size;
             at += survey->step, start += survey->step)
            array_push(&survey->samples,
                       (Sample){.hash = hash_run(survey->block.bytes + at), .file = file});
    }
    return true;
}

/* Padding and other repeats count once. */
static void drop_repeats(Survey *survey)
{
    Sample *samples = survey->samples.items;
    size_t kept = 0;
    array_sort(&survey->samples, order_samples);
    for (size_t i = 0; i < survey->samples.count; i++)
        if (kept == 0 || order_samples(&samples[kept - 1], &samples[i]) != 0)
            samples[kept++] = samples[i];
    survey->samples.count = kept;
}

/* Looks from now on for the samples that are, or are not, needed so far. */
static void look_for(Survey *survey, bool needed)
{
    unsigned bits = CHAR_BIT;
    while ((UINT64_C(1) << bits) < survey->samples.count * FILTER_BITS_PER_SAMPLE)
        bits++;
    free(survey->filter);
    survey->filter = memory_zeroed(((size_t)1 << bits) / CHAR_BIT, 1);
    survey->filter_shift = (unsigned)sizeof(uint64_t) * CHAR_BIT - bits;
    for (size_t i = 0; i < survey->samples.count; i++) {
        const uint64_t slot = survey->samples.items[i].hash >> survey->filter_shift;
        survey->filter[slot / CHAR_BIT] |=
            (uint8_t)((survey->samples.items[i].is_needed == needed) << slot % CHAR_BIT);
    }
}

/* Marks the samples with this hash, and stops looking for it unless another shares its slot. */
static void mark(Survey *survey, uint64_t hash, bool needed)
{
    Sample *samples = survey->samples.items;
    const unsigned shift = survey->filter_shift;
    const uint64_t slot = hash >> shift;
    size_t low = 0;
    for (size_t high = survey->samples.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (samples[middle].hash >> shift < slot)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_done = true;
    for (; low < survey->samples.count && samples[low].hash >> shift == slot; low++) {
        if (samples[low].hash == hash)
            samples[low].is_needed = needed;
        is_done &= samples[low].is_needed == needed;
    }
    survey->filter[slot / CHAR_BIT] &= (uint8_t) ~(is_done << slot % CHAR_BIT);
}

static bool scan(Survey *survey, Source *stream, uint64_t start, uint64_t end, bool needed,
                 Error *error)
{
    const uint8_t *filter = survey->filter;
    const unsigned shift = survey->filter_shift;
    uint64_t last = 0;
    for (; start + RUN_BYTES <= end; start += survey->block.size - RUN_BYTES + 1) {
        if (!read_block(survey, stream, start, end, error))
            return false;
        const uint8_t *stop = survey->block.bytes + survey->block.size - RUN_BYTES;
        for (const uint8_t *run = survey->block.bytes; run <= stop; run++) {
            const uint64_t hash = hash_run(run), slot = hash >> shift;
            if (filter[slot / CHAR_BIT] >> slot % CHAR_BIT & 1 && hash != last)
                mark(survey, last = hash, needed);
        }
    }
    return true;
}

/* Whether any spare file gains enough. Unless `spare` is NULL, those are no longer marked in it. */
static bool find_gainful(const Survey *survey, bool *spare)
{
    uint32_t *hits = memory_zeroed(survey->bases.count, sizeof *hits);
    for (size_t i = 0; i < survey->samples.count; i++)
        hits[survey->samples.items[i].file] += survey->samples.items[i].is_needed;
    bool any = false;
    for (size_t file = 0; file < survey->bases.count; file++) {
        const uint64_t size = size_of(&survey->bases, file);
        const bool gains =
            hits[file] >= MIN(LEAST_HITS, DIVIDE_UP(size, survey->step)) && hits[file] > 0 &&
            hits[file] * survey->step >= MIN(LEAST_GAIN_BYTES, size / LEAST_GAIN_ONE_IN);
        any |= gains;
        if (gains && spare)
            spare[file] = false;
    }
    free(hits);
    return any;
}

static bool survey_spare_files(Survey *survey, Source *target, bool *spare, Error *error)
{
    const BaseFiles *bases = &survey->bases;
    for (uint32_t file = 0; file < bases->count; file++)
        if (spare[file] && !sample_file(survey, file, error))
            return false;
    if (survey->samples.count == 0)
        return true;
    drop_repeats(survey);
    look_for(survey, false);
    if (!scan(survey, target, 0, target->size, true, error))
        return false;
    if (!find_gainful(survey, NULL))
        return true;
    look_for(survey, true);
    for (size_t file = 0; file < bases->count; file++)
        if (!spare[file] &&
            !scan(survey, bases->stream, start_of(bases, file), bases->ends[file], false, error))
            return false;
    find_gainful(survey, spare);
    return true;
}

bool base_use_find(BaseFiles bases, Source *target, bool *spare, Work *work, Error *error)
{
    uint64_t bytes = 0;
    for (size_t file = 0; file < bases.count; file++)
        bytes += spare[file] ? size_of(&bases, file) : 0;
    Survey survey = {.bases = bases, .work = work, .step = MAX(RUN_BYTES, bytes / MOST_SAMPLES)};
    const bool ok = survey_spare_files(&survey, target, spare, error);
    array_free(&survey.samples);
    buffer_free(&survey.block);
    free(survey.filter);
    return ok;
}

/* A stretch of the whole stream that stays. */
typedef struct {
    uint64_t end;     /* in what is left */
    uint64_t skipped; /* before it */
} Stretch;

typedef struct {
    Source *whole;
    ARRAY(Stretch) stretches;
} Remainder;

static bool read_remainder(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Remainder *remainder = source->state;
    const Stretch *stretch = remainder->stretches.items;
    for (size_t count = remainder->stretches.count; count > 1;) {
        const size_t half = count / 2;
        stretch += stretch[half - 1].end <= offset ? half : 0;
        count -= half;
    }
    for (size_t done = 0, step = 0; done < size; done += step, stretch++) {
        step = MIN(size - done, stretch->end - (offset + done));
        if (!source_read(remainder->whole, offset + done + stretch->skipped,
                         (uint8_t *)bytes + done, step, error))
            return false;
    }
    return true;
}

static void free_remainder(void *state)
{
    Remainder *remainder = state;
    source_release(remainder->whole);
    array_free(&remainder->stretches);
    free(remainder);
}

Source *base_without(BaseFiles bases, const bool *dropped)
{
    static const SourceType type = {read_remainder, free_remainder};
    Remainder *remainder = memory_zeroed(1, sizeof *remainder);
    remainder->whole = source_retain(bases.stream);
    uint64_t skipped = 0;
    for (size_t file = 0; file < bases.count; file++) {
        if (dropped[file])
            skipped += size_of(&bases, file);
        else if (file + 1 == bases.count || dropped[file + 1])
            array_push(&remainder->stretches, (Stretch){bases.ends[file] - skipped, skipped});
    }
    return source_new(&type, remainder, bases.stream->size - skipped, bases.stream->name);
}
