#include "studio/encode/delta_match.h"

#include "studio/encode/align.h"

bool delta_match_start(DeltaMatcher *matcher, CompactFormat format, Source *target, Work *work,
                       Error *error)
{
    Source *base = matcher->need.base;
    if (format == COMPACT_FORMAT_1)
        return format_1_anchors_index(base, &matcher->format_1_index, work, error);
    matcher->repeats = repeats_new(target, base->size);
    return anchors_index(base, &matcher->index, work, error);
}

static bool match_coarsely(const DeltaMatcher *matcher, Matches *anchors, BaseRanges *ranges,
                           Work *work, Error *error)
{
    const PoolNeed *need = &matcher->need;
    if (matcher->format_1_index) {
        if (!format_1_anchors_find(matcher->format_1_index, need->chunk, need->expected, anchors,
                                   work, error))
            return false;
        *ranges = pool_choose_format_1(need, anchors);
        return true;
    }
    Matches runs = {0};
    const bool ok = anchors_find(matcher->index, need->chunk, need->expected, &runs, work, error) &&
                    pool_choose(need, &runs, anchors, ranges, work, error);
    array_free(&runs);
    return ok;
}

bool delta_match_chunk(DeltaMatcher *matcher, const Buffer *chunk, Matches *matches, Work *work,
                       Error *error)
{
    PoolNeed *need = &matcher->need;
    Matches anchors = {0};
    BaseRanges ranges = {0};
    Pool pool = {0};
    need->chunk = chunk;
    const bool ok =
        match_coarsely(matcher, &anchors, &ranges, work, error) &&
        pool_build(&pool, need->base, &ranges, work, error) &&
        align_chunk(&pool, chunk, &anchors, matches, work, error) &&
        (!matcher->repeats || repeats_find(matcher->repeats, chunk, need->start, matches, error));
    if (anchors.count > 0)
        need->expected =
            anchors.items[anchors.count - 1].base - anchors.items[anchors.count - 1].target;
    need->expected += chunk->size;
    need->start += chunk->size;
    pool_free(&pool);
    array_free(&ranges);
    array_free(&anchors);
    return ok;
}

void delta_match_free(DeltaMatcher *matcher)
{
    anchors_free(matcher->index);
    repeats_free(matcher->repeats);
    format_1_anchors_free(matcher->format_1_index);
}
