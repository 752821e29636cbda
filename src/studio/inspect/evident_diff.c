#include "studio/inspect/evident_diff.h"

#include <stdlib.h>
#include <zlib.h>

#include "core/base/arithmetic.h"

enum {
    MOST_LINES = 2000 /* beyond this, the start of a program costs little beside its work */
};

typedef struct {
    const Text *text;
    ARRAY(uint32_t) hashes; /* of its lines, sorted */
    uint32_t next;
} Walk;

static uint32_t hash_line(TextLine line)
{
    return (uint32_t)crc32_z(0, (const Bytef *)line.bytes, line.size);
}

static int order_hashes(const void *left, const void *right)
{
    return ORDER_OF(*(const uint32_t *)left, *(const uint32_t *)right);
}

static Walk start_walk(const Text *text)
{
    Walk walk = {.text = text};
    array_reserve(&walk.hashes, 1); /* bsearch takes no NULL */
    for (uint32_t line = 0; line < text_line_count(text); line++)
        array_push(&walk.hashes, hash_line(text_line(text, line)));
    array_sort(&walk.hashes, order_hashes);
    return walk;
}

static bool is_over(const Walk *walk)
{
    return walk->next == text_line_count(walk->text);
}

/* Passes the lines that the other text lacks, and counts them. */
static uint32_t pass_own_lines(Walk *walk, const Walk *other)
{
    const uint32_t start = walk->next;
    for (; !is_over(walk); walk->next++) {
        const uint32_t hash = hash_line(text_line(walk->text, walk->next));
        if (bsearch(&hash, other->hashes.items, other->hashes.count, sizeof hash, order_hashes))
            break;
    }
    return walk->next - start;
}

/* As for GNU diff, a last line without an end differs from one that has any. */
static bool pass_equal_line(Walk *old, Walk *new)
{
    const TextLine left = text_line(old->text, old->next++),
                   right = text_line(new->text, new->next++);
    return text_lines_equal(left, right) &&
           (left.end == LINE_END_NONE) == (right.end == LINE_END_NONE);
}

static bool walk_both(Walk *old, Walk *new, Hunks *hunks)
{
    do {
        Hunk hunk = {.old_start = old->next};
        hunk.count[SIDE_OLD] = pass_own_lines(old, new);
        hunk.count[SIDE_NEW] = pass_own_lines(new, old);
        if (hunk.count[SIDE_OLD] > 0 || hunk.count[SIDE_NEW] > 0)
            array_push(hunks, hunk);
        if (is_over(old) || is_over(new))
            return is_over(old) && is_over(new);
    } while (pass_equal_line(old, new));
    return false;
}

bool evident_diff_find(const Text *const texts[SIDE_COUNT], Hunks *hunks)
{
    /* A mark belongs to the first line, which then equals no other. */
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (text_line_count(texts[side]) > MOST_LINES || texts[side]->encoding == ENCODING_UTF8_BOM)
            return false;
    Walk old = start_walk(texts[SIDE_OLD]), new = start_walk(texts[SIDE_NEW]);
    const bool found = walk_both(&old, &new, hunks);
    if (!found)
        hunks->count = 0;
    array_free(&old.hashes);
    array_free(&new.hashes);
    return found;
}
