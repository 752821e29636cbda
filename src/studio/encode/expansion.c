#include "studio/encode/expansion.h"

#include "core/base/memory.h"
#include "core/expand/description.h"
#include "core/expand/outline.h"
#include "core/split/splitters.h"
#include "studio/encode/base_use.h"
#include "studio/encode/description_write.h"
#include "studio/formats/containers.h"

/* Two spans that only seem equal both stay closed, which costs bytes but is never wrong. */
typedef ARRAY(uint64_t) Fingerprints;

static uint64_t fingerprint_of(const Part *span)
{
    return span->sums.stored_size << 32 | span->sums.crc;
}

static int order_fingerprints(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Adds to `*texts` the newest spans that are texts with CRLF, and returns how many CRLFs they have.
 */
static uint64_t count_crlfs(const Outline *outline, uint64_t *texts)
{
    uint64_t crlfs = 0;
    for (size_t i = outline->level_start; i < outline->parts.count; i++) {
        const Part *span = &outline->parts.items[i];
        if (span->tag == TAG_LINE_ENDS) {
            crlfs += span->sums.stored_size - span->sums.size;
            ++*texts;
        }
    }
    return crlfs;
}

/* Opening a text costs about as much as two changed ends, and gains nothing if both have CRLF. */
static bool line_ends_changed(const Outline *one, const Outline *other)
{
    uint64_t texts = 0;
    const uint64_t here = count_crlfs(one, &texts), there = count_crlfs(other, &texts);
    return (here > there ? here - there : there - here) > 2 * texts;
}

/* Asks for the newest spans that are not also among the newest of `other`. */
static void choose_spans(Outline *outline, const Outline *other, bool recompress)
{
    Fingerprints others = {0};
    array_reserve(&others, 1); /* bsearch takes no NULL */
    for (size_t i = other->level_start; i < other->parts.count; i++)
        array_push(&others, fingerprint_of(&other->parts.items[i]));
    array_sort(&others, order_fingerprints);
    const bool opens_texts = line_ends_changed(outline, other);
    for (size_t i = outline->level_start; i < outline->parts.count; i++) {
        Part *span = &outline->parts.items[i];
        const uint64_t key = fingerprint_of(span);
        const bool is_wanted =
            span->tag == TAG_LINE_ENDS ? opens_texts : recompress || span->tag == TAG_STORED;
        span->open = span->sums.size > 0 && is_wanted &&
                     !bsearch(&key, others.items, others.count, sizeof key, order_fingerprints);
    }
    array_free(&others);
}

/* Closes the newest spans of the base that a description has no room for. */
static void keep_within_description(Outline *base, size_t *frameless_rows)
{
    for (size_t index = 0; index < base->level_start; index++) {
        const Part *part = &base->parts.items[index];
        if (!part->frameless || part->first_span < base->level_start)
            continue;
        for (size_t i = 0; i < part->span_count; i++) {
            Part *span = &base->parts.items[part->first_span + i];
            span->open &= *frameless_rows < DESCRIPTION_LIMIT_ROWS - OUTLINE_FRAMED_SPANS;
            *frameless_rows += span->open;
        }
    }
}

/* Makes plain again what was taken apart in vain. A frame is of use by itself, for its offsets. */
static void prune(Outline *outline)
{
    for (size_t index = outline->parts.count; index-- > 0;) {
        Part *part = &outline->parts.items[index];
        bool is_of_use = !part->frameless && part->span_count > 1;
        for (size_t i = 0; i < part->span_count; i++) {
            Part *span = &outline->parts.items[part->first_span + i];
            span->open &= !part->frameless || span->tag != TAG_STORED || span->span_count > 0;
            is_of_use |= span->open;
        }
        if (!is_of_use)
            part->span_count = 0;
    }
}

static bool open_levels(Outline *base, Outline *target, bool recompress, Work *work, Error *error)
{
    size_t frameless_rows = 0;
    while (outline_descend(base, work, error) && outline_descend(target, work, error)) {
        if (!outline_has_new_level(base) && !outline_has_new_level(target))
            return true;
        if (!outline_fingerprint(base, work, error) || !outline_fingerprint(target, work, error))
            return false;
        choose_spans(base, target, recompress);
        choose_spans(target, base, recompress);
        keep_within_description(base, &frameless_rows);
    }
    return false;
}

/* The lengths of the runs of closed and of open spans in turn, then the stream's size. */
static void write_span_choices(const Outline *base, uint64_t size, Buffer *out)
{
    bool open = false;
    for (size_t i = base->file_count; i < base->parts.count; open = !open) {
        const size_t start = i;
        while (i < base->parts.count && base->parts.items[i].open == open)
            i++;
        binary_append_varint(out, i - start);
    }
    binary_append_varint(out, size);
}

static uint64_t *ends_of(const Source *stream, size_t count)
{
    uint64_t *ends = memory_zeroed(count, sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[i] = expand_file_start(stream, i + 1);
    return ends;
}

static bool drop_unused_bases(Expansion *expansion, size_t count, Work *work, Error *error)
{
    const BaseFiles files = {expansion->base, expansion->base_ends, count};
    if (!expansion->spare)
        return true;
    if (!base_use_find(files, expansion->target, expansion->spare, work, error))
        return false;
    expansion->base = base_without(files, expansion->spare);
    source_release(files.stream);
    uint64_t start = 0, dropped = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t end = expansion->base_ends[i];
        dropped += expansion->spare[i] ? end - start : 0;
        expansion->base_ends[i] = end - dropped;
        start = end;
    }
    return true;
}

bool expand_both(CompactFormat format, FileList bases, FileList targets, bool recompress,
                 Expansion *expansion, Work *work, Error *error)
{
    Outline base, target;
    const bool describes = format != COMPACT_FORMAT_1;
    OutlineSplitter *splitter = describes ? container_split : split_any;
    outline_start(&base, format, bases, splitter, false, work);
    outline_start(&target, format, targets, splitter, true, work);
    bool ok = open_levels(&base, &target, recompress, work, error);
    if (ok && describes) {
        prune(&base);
        prune(&target);
    }
    const Outline described = base; /* its store lives on in the stream */
    ok = ok && outline_to_stream(&base, &expansion->base, work, error) &&
         outline_to_stream(&target, &expansion->target, work, error);
    if (ok) {
        expansion->base_ends = ends_of(expansion->base, bases.count);
        expansion->target_ends = ends_of(expansion->target, targets.count);
    }
    if (ok && describes)
        ok = drop_unused_bases(expansion, bases.count, work, error) &&
             description_write(&described, expansion->spare, &expansion->span_choices, work, error);
    else if (ok)
        write_span_choices(&base, expansion->base->size, &expansion->span_choices);
    if (!ok)
        expansion_free(expansion);
    outline_free(&base);
    outline_free(&target);
    return ok;
}

void expansion_free(Expansion *expansion)
{
    if (!expansion)
        return;
    source_release(expansion->base);
    source_release(expansion->target);
    buffer_free(&expansion->span_choices);
    free(expansion->base_ends);
    free(expansion->target_ends);
    *expansion = (Expansion){0};
}
