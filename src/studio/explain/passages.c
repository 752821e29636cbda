#include "studio/explain/passages.h"

#include <string.h>

#include "core/base/arithmetic.h"

enum {
    MOST_PLACES = 6 /* that one passage names */
};

typedef struct {
    Passages *passages;
    Passage open; /* none while its `end` is 0 */
    const char *named[MOST_PLACES];
    size_t named_count;
    bool has_more;
} Finder;

static void close_passage(Finder *finder)
{
    if (finder->open.end == 0)
        return;
    Buffer places = {0};
    for (size_t i = 0; i < finder->named_count; i++)
        buffer_printf(&places, "%s%s", i > 0 ? ", " : "", finder->named[i]);
    buffer_append_text(&places, finder->has_more ? ", ..." : "");
    finder->open.places = buffer_take_text(&places);
    array_push(finder->passages, finder->open);
    *finder = (Finder){.passages = finder->passages};
}

static bool has_named(const Finder *finder, const char *place)
{
    for (size_t i = 0; i < finder->named_count; i++)
        if (strcmp(finder->named[i], place) == 0)
            return true;
    return !*place;
}

void passages_find(const Explanation *explanation, Passages *passages)
{
    const TextDiff *diff = explanation->lines;
    const uint32_t context = explanation_context(explanation), count = (uint32_t)diff->rows.count;
    Finder finder = {.passages = passages};
    for (uint32_t row = 0; row < count; row++) {
        if (!diff->rows.items[row].changed)
            continue;
        const uint32_t first = row - MIN(row, context);
        const char *place = explanation_place(explanation, &diff->rows.items[row]);
        if (first > finder.open.end || (context == 0 && !has_named(&finder, place)))
            close_passage(&finder);
        if (finder.open.end == 0)
            finder.open = (Passage){.first = first, .is_bare = context == 0};
        finder.open.end = MIN(row + 1 + context, count);
        if (has_named(&finder, place))
            continue;
        if (finder.named_count < MOST_PLACES)
            finder.named[finder.named_count++] = place;
        else
            finder.has_more = true;
    }
    close_passage(&finder);
}

void passages_free(Passages *passages)
{
    for (size_t i = 0; i < passages->count; i++)
        free(passages->items[i].places);
    array_free(passages);
}

bool passage_shares_heading(const Passages *passages, const Passage *passage)
{
    return passage->is_bare && passage > passages->items &&
           strcmp(passage[-1].places, passage->places) == 0;
}

void passage_unify(const TextDiff *diff, uint32_t first, uint32_t end, UnifiedLines *lines)
{
    const TextRow *rows = diff->rows.items;
    while (first < end) {
        uint32_t run_end = first;
        while (run_end < end && rows[run_end].changed)
            run_end++;
        for (Side side = 0; side < SIDE_COUNT; side++)
            for (uint32_t row = first; row < run_end; row++)
                if (rows[row].line[side] != NO_LINE)
                    array_push(lines, (UnifiedLine){row, side});
        if (run_end < end)
            array_push(lines, (UnifiedLine){run_end, SIDE_NEW});
        first = run_end + 1;
    }
}
