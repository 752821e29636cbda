#include "studio/view/text/reordering.h"

#include <string.h>

#include "studio/inspect/text_diff.h"

enum {
    SHORTEST_RUN = 8,
    FEWEST_MOVES = 8
};

/* The lines of both are numbered as one list, the old ones first. */
typedef struct {
    const Text *old, *new;
    uint32_t old_count, new_count;
} Texts;

static TextLine line_at(const Texts *texts, uint32_t index)
{
    return index < texts->old_count ? text_line(texts->old, index)
                                    : text_line(texts->new, index - texts->old_count);
}

static int order_lines(uint32_t left_index, uint32_t right_index, const void *context)
{
    const TextLine left = line_at(context, left_index), right = line_at(context, right_index);
    return left.size != right.size ? ORDER_OF(left.size, right.size)
                                   : memcmp(left.bytes, right.bytes, left.size);
}

/* Sets `matches`, by old line, to the new one if each text has that line once; else to NO_LINE. */
static void match_unique_lines(const Texts *texts, uint32_t *matches)
{
    const uint32_t count = texts->old_count + texts->new_count;
    uint32_t *sorted = memory_zeroed(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    for (uint32_t i = 0; i < texts->old_count; i++)
        matches[i] = NO_LINE;
    sort_indices(sorted, count, order_lines, texts);
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && order_lines(sorted[start], sorted[end], texts) == 0)
            end++;
        if (end - start == 2 && sorted[start] < texts->old_count &&
            sorted[start + 1] >= texts->old_count)
            matches[sorted[start]] = sorted[start + 1] - texts->old_count;
    }
    free(sorted);
}

static bool lines_match(const Texts *texts, uint32_t old, uint32_t new)
{
    if (old >= texts->old_count || new >= texts->new_count)
        return false;
    return order_lines(old, texts->old_count + new, texts) == 0;
}

/* Sets `keys`, by old line, to where its run, or the last before it, begins in the new text. */
static uint32_t find_runs(const Texts *texts, const uint32_t *matches, uint32_t *keys)
{
    uint32_t moves = 0, key = 0, taken = 0;
    for (uint32_t line = 0; line < texts->old_count; line++) {
        keys[line] = key;
        const uint32_t match = matches[line];
        if (match == NO_LINE)
            continue;
        uint32_t before = 0, after = 1;
        while (line - before > taken && lines_match(texts, line - before - 1, match - before - 1))
            before++;
        while (lines_match(texts, line + after, match + after))
            after++;
        if (before + after < SHORTEST_RUN)
            continue;
        moves += match - before < key;
        key = match - before;
        taken = line + after;
        for (line -= before; line < taken; line++)
            keys[line] = key;
        line--;
    }
    return moves;
}

static int order_keys(uint32_t left, uint32_t right, const void *context)
{
    const uint32_t *keys = context;
    return ORDER_OF(keys[left], keys[right]);
}

uint32_t reordering_find(const Text *old, const Text *new, uint32_t *order)
{
    const Texts texts = {old, new, text_line_count(old), text_line_count(new)};
    uint32_t *matches = memory_zeroed(texts.old_count, sizeof *matches);
    uint32_t *keys = memory_zeroed(texts.old_count, sizeof *keys);
    match_unique_lines(&texts, matches);
    const uint32_t moves = find_runs(&texts, matches, keys);
    for (uint32_t i = 0; i < texts.old_count; i++)
        order[i] = i;
    if (moves >= FEWEST_MOVES)
        sort_indices(order, texts.old_count, order_keys, keys);
    free(matches);
    free(keys);
    return moves >= FEWEST_MOVES ? moves : 0;
}
