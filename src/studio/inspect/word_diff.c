#include "studio/inspect/word_diff.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"

enum {
    MOST_WORDS = 160
};

/* A word is a run of letters and digits, or any other single byte. */
typedef struct {
    const char *bytes;
    size_t starts[MOST_WORDS + 1]; /* and then the end */
    size_t count;
} Words;

static bool is_letter(char byte)
{
    return (uint8_t)byte >= 0x80 || byte == '_' || isalnum((uint8_t)byte);
}

static bool splits_word(TextLine line, size_t at)
{
    return at > 0 && at < line.size && is_letter(line.bytes[at - 1]) && is_letter(line.bytes[at]);
}

/* What lies between the whole words that both lines begin and end with. */
static void trim(TextLine old, TextLine new, Span middle[SIDE_COUNT])
{
    const size_t shorter = MIN(old.size, new.size);
    size_t head = 0, tail = 0;
    while (head < shorter && old.bytes[head] == new.bytes[head])
        head++;
    while (splits_word(old, head) || splits_word(new, head))
        head--;
    while (head + tail < shorter &&
           old.bytes[old.size - tail - 1] == new.bytes[new.size - tail - 1])
        tail++;
    while (splits_word(old, old.size - tail) || splits_word(new, new.size - tail))
        tail--;
    middle[SIDE_OLD] = (Span){head, old.size - tail};
    middle[SIDE_NEW] = (Span){head, new.size - tail};
}

/* False if there are too many. */
static bool split(TextLine line, Span part, Words *words)
{
    *words = (Words){.bytes = line.bytes, .starts = {part.start}};
    for (size_t at = part.start + 1; at <= part.end; at++) {
        if (splits_word(line, at))
            continue;
        if (words->count == MOST_WORDS)
            return false;
        words->starts[++words->count] = at;
    }
    return true;
}

static bool same_word(const Words *old, size_t i, const Words *new, size_t j)
{
    const size_t size = old->starts[i + 1] - old->starts[i];
    return size == new->starts[j + 1] - new->starts[j] &&
           memcmp(old->bytes + old->starts[i], new->bytes + new->starts[j], size) == 0;
}

static void mark(Spans *spans, size_t start, size_t end)
{
    if (spans->count > 0 && spans->items[spans->count - 1].end == start)
        spans->items[spans->count - 1].end = end;
    else if (start < end)
        array_push(spans, (Span){start, end});
}

/* Marks all but a longest common subsequence. */
static void align(const Words *old, const Words *new, Spans changed[SIDE_COUNT])
{
    uint8_t common[MOST_WORDS + 1][MOST_WORDS + 1] = {{0}};
    for (size_t i = old->count; i-- > 0;)
        for (size_t j = new->count; j-- > 0;)
            common[i][j] =
                (uint8_t)(same_word(old, i, new, j) ? common[i + 1][j + 1] + 1
                                                    : MAX(common[i + 1][j], common[i][j + 1]));
    size_t i = 0, j = 0;
    while (i < old->count && j < new->count) {
        if (same_word(old, i, new, j)) {
            i++;
            j++;
        } else if (common[i + 1][j] >= common[i][j + 1]) {
            mark(&changed[SIDE_OLD], old->starts[i], old->starts[i + 1]);
            i++;
        } else {
            mark(&changed[SIDE_NEW], new->starts[j], new->starts[j + 1]);
            j++;
        }
    }
    mark(&changed[SIDE_OLD], old->starts[i], old->starts[old->count]);
    mark(&changed[SIDE_NEW], new->starts[j], new->starts[new->count]);
}

void word_diff_compare(const TextLine lines[SIDE_COUNT], Spans changed[SIDE_COUNT])
{
    Span middle[SIDE_COUNT];
    Words old, new;
    trim(lines[SIDE_OLD], lines[SIDE_NEW], middle);
    if (split(lines[SIDE_OLD], middle[SIDE_OLD], &old) &&
        split(lines[SIDE_NEW], middle[SIDE_NEW], &new)) {
        align(&old, &new, changed);
        return;
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        mark(&changed[side], middle[side].start, middle[side].end);
}
