#include "core/expand/outline.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/codec.h"

/*
 * A thread takes a batch of neighbours, each of whose settings are the guess for the next. What a
 * wave of batches found is adopted, in order, before the next wave, which bounds the memory in use.
 */
#define BATCH_BYTES KIB(256)
enum {
    BATCH_PARTS = 32,
    WAVE_BATCHES = 128,
};

/* What one file may expand to. Part of the format. */
#define FREE_CONTENT_BYTES MIB(512)
enum {
    CONTENT_RATIO = 100,
    FILE_SPANS = 1000000,
};

typedef struct {
    size_t start, end;
    Split splits[BATCH_PARTS]; /* without their frames, which are in the store */
} Batch;

typedef struct {
    Outline *outline;
    Batch *batches;
    Work *work;
} Wave;

void outline_start(Outline *outline, CompactFormat format, FileList files,
                   OutlineSplitter *splitter, bool is_target, const Work *work)
{
    *outline = (Outline){.format = format,
                         .splitter = splitter,
                         .store = region_store_new(files, work),
                         .file_count = files.count,
                         .budgets = memory_zeroed(files.count, sizeof *outline->budgets),
                         .is_target = is_target};
    for (size_t i = 0; i < files.count; i++)
        array_push(&outline->parts, (Part){.file = (uint32_t)i,
                                           .tag = TAG_PLAIN,
                                           .open = true,
                                           .absent = files.absent && files.absent[i]});
}

void outline_free(Outline *outline)
{
    region_store_free(outline->store);
    array_free(&outline->parts);
    memory_free(outline->budgets);
}

static bool find_crc(const Wave *wave, Part *part, Error *error)
{
    return region_store_crc(wave->outline->store, part->bytes, &part->sums.crc, wave->work, error);
}

static bool fingerprint_span(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Wave *wave = context;
    Outline *outline = wave->outline;
    Part *span = &outline->parts.items[outline->level_start + index];
    return span->has_crc || (span->sums.size == 0 && outline->format != COMPACT_FORMAT_1) ||
           find_crc(wave, span, error);
}

bool outline_fingerprint(Outline *outline, Work *work, Error *error)
{
    return work_each(work, outline->parts.count - outline->level_start, fingerprint_span,
                     &(Wave){.outline = outline, .work = work}, error);
}

/* Leaves closed what is damaged, and in a target what cannot be compressed again. */
static bool decode_span(const Wave *wave, Part *part, PackedSettings *guess, Error *error)
{
    RegionStore *store = wave->outline->store;
    const SpanCoder *coder = span_coder_for(part->tag);
    Source *stored = NULL, *content = NULL;
    Region region = {0};
    Buffer detail = {0};
    bool ok = region_store_open(store, part->bytes, &stored, error) &&
              region_store_reserve(store, part->sums.size, &region, error);
    RegionWriter writer = {store, region};
    CrcCounter counter;
    const Sink sink = crc_start(&counter, region_sink(&writer));
    ok = ok && coder->decode(stored, region.size, sink, &detail, wave->work, error);
    if (ok && wave->outline->is_target) {
        ok = region_store_open(store, region, &content, error) &&
             (coder->describe
                  ? coder->describe(content, stored, guess, &detail, &part->open, wave->work, error)
                  : coder->find_settings(content, stored, guess, &part->open, wave->work, error));
        part->settings = *guess;
        part->open &= detail.size <= CORRECTED_DETAIL_LIMIT_BYTES;
    }
    if (ok && part->open) {
        part->bytes = region;
        part->sums.crc = counter.crc;
        ok = region_store_add(store, &detail, &part->detail, error);
    }
    part->open &= ok;
    source_release(stored);
    source_release(content);
    buffer_free(&detail);
    return ok || error->kind == ERROR_FORMAT;
}

/* Moves the frame into the store. If it is past the limits, format 1 loses the spans too. */
static bool store_frame(Outline *outline, Part *part, unsigned depth, Split *split, Error *error)
{
    Buffer frame = {0};
    bool ok = true;
    if (split->spans.count > 0 && !split->frameless) {
        frame_shift_offsets(&split->frame, false);
        frame_write(&split->frame, &frame);
        if (frame.size <= FRAME_LIMIT_BYTES >> depth &&
            split->spans.count <= FRAME_LIMIT_SPANS >> depth)
            ok = region_store_add(outline->store, &frame, &part->frame, error);
        else if (outline->format == COMPACT_FORMAT_1)
            array_free(&split->spans);
        else
            split->frameless = true;
    }
    frame_free(&split->frame);
    buffer_free(&frame);
    return ok;
}

static bool split_part(const Wave *wave, Part *part, Split *split, Error *error)
{
    Outline *outline = wave->outline;
    Source *source = NULL;
    split->format = outline->format;
    const bool ok = region_store_open(outline->store, part->bytes, &source, error) &&
                    outline->splitter(source, outline->depth, split, wave->work, error) &&
                    store_frame(outline, part, outline->depth, split, error);
    frame_free(&split->frame);
    source_release(source);
    return ok;
}

static SpanBudget budget_for(uint64_t file_size)
{
    const uint64_t size = MIN(file_size, (UINT64_MAX - FREE_CONTENT_BYTES) / CONTENT_RATIO);
    return (SpanBudget){FILE_SPANS, FREE_CONTENT_BYTES + CONTENT_RATIO * size};
}

static bool open_part(const Wave *wave, Part *part, PackedSettings *guess, Error *error)
{
    Outline *outline = wave->outline;
    if (part->tag == TAG_STORED)
        return find_crc(wave, part, error);
    if (part->tag != TAG_PLAIN)
        return decode_span(wave, part, guess, error);
    if (!region_store_locate(outline->store, part->file, &part->bytes, error))
        return false;
    outline->budgets[part->file] = budget_for(part->bytes.size);
    return work_advance(wave->work, 0, 0, error);
}

static bool open_batch(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Wave *wave = context;
    Batch *batch = &wave->batches[index];
    PackedSettings guesses[TAG_COUNT] = {0};
    for (size_t i = batch->start; i < batch->end; i++) {
        Part *part = &wave->outline->parts.items[i];
        if (part->open && !open_part(wave, part, &guesses[part->tag], error))
            return false;
        const bool may_split = part->open && wave->outline->splitter &&
                               wave->outline->depth < EXPANSION_NESTING &&
                               (part->tag == TAG_PLAIN || span_coder_for(part->tag)->holds_files);
        if (may_split && !split_part(wave, part, &batch->splits[i - batch->start], error))
            return false;
    }
    return true;
}

/* Adds the spans to the next level, if the file's budget has room for all of them. */
static void adopt_spans(Outline *outline, size_t index, const Split *split)
{
    const Part container = outline->parts.items[index];
    SpanBudget left = outline->budgets[container.file];
    const size_t count = split->spans.count;
    if (count == 0 || count > left.spans || count > UINT32_MAX - outline->parts.count)
        return;
    left.spans -= count;
    for (size_t i = 0; i < count; i++) {
        if (split->spans.items[i].size > left.content_bytes)
            return;
        left.content_bytes -= split->spans.items[i].size;
    }
    outline->budgets[container.file] = left;
    outline->parts.items[index].first_span = (uint32_t)outline->parts.count;
    outline->parts.items[index].span_count = (uint32_t)count;
    const bool frameless =
        split->frameless || (outline->format != COMPACT_FORMAT_1 &&
                             outline->framed_spans + count > OUTLINE_FRAMED_SPANS);
    outline->parts.items[index].frameless = frameless;
    outline->framed_spans += frameless ? 0 : count;
    for (size_t i = 0; i < count; i++) {
        const SplitSpan *span = &split->spans.items[i];
        const Region bytes = {.offset = container.bytes.offset + span->offset,
                              .size = span->stored_size,
                              .file = container.bytes.file};
        array_push(
            &outline->parts,
            (Part){.bytes = bytes,
                   .sums = {.crc = span->crc, .stored_size = span->stored_size, .size = span->size},
                   .offset = span->offset,
                   .has_crc = span->has_crc,
                   .file = container.file,
                   .tag = span_tag_in(outline->format, span->tag)});
    }
}

bool outline_add_spans(Outline *outline, size_t index, Split *split, Error *error)
{
    if (!store_frame(outline, &outline->parts.items[index], outline->depth - 1, split, error))
        return false;
    adopt_spans(outline, index, split);
    return true;
}

static size_t batch_end(const Outline *outline, size_t start, size_t level_end)
{
    const size_t limit = MIN(level_end, start + (outline->depth == 0 ? 1 : BATCH_PARTS));
    uint64_t bytes = 0;
    size_t end = start;
    for (; end < limit && bytes < BATCH_BYTES; end++)
        if (outline->parts.items[end].open)
            bytes += outline->parts.items[end].sums.size;
    return end;
}

bool outline_descend(Outline *outline, Work *work, Error *error)
{
    const size_t level_end = outline->parts.count;
    Wave wave = {.outline = outline,
                 .batches = memory_zeroed(WAVE_BATCHES, sizeof *wave.batches),
                 .work = work};
    bool ok = true;
    for (size_t next = outline->level_start; ok && next < level_end;) {
        size_t count = 0;
        for (; count < WAVE_BATCHES && next < level_end; count++) {
            wave.batches[count].start = next;
            wave.batches[count].end = next = batch_end(outline, next, level_end);
        }
        ok = work_each(work, count, open_batch, &wave, error);
        for (Batch *batch = wave.batches; batch < wave.batches + count; batch++) {
            for (size_t i = batch->start; i < batch->end; i++) {
                adopt_spans(outline, i, &batch->splits[i - batch->start]);
                array_free(&batch->splits[i - batch->start].spans);
            }
        }
    }
    memory_free(wave.batches);
    outline->level_start = level_end;
    outline->depth++;
    return ok;
}
