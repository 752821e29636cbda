#include "studio/view/viewer.h"

#include <string.h>

enum {
    MOST_NAMED_PLACES = 3,
    ENOUGH_NAMED_BYTES = 60
};

bool subject_read(const Subject *subject, Buffer *out, Work *work, Error *error)
{
    return source_copy(subject->content, sink_to_buffer(out), work, error);
}

typedef ARRAY(const char *) Places;

static size_t count_distinct(Places *places)
{
    size_t count = 0;
    array_sort(places, order_texts);
    for (size_t i = 0; i < places->count; i++)
        count += i == 0 || strcmp(places->items[i - 1], places->items[i]) != 0;
    return count;
}

static bool is_among(const char *const *places, size_t count, const char *place)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(places[i], place) == 0)
            return true;
    return false;
}

static Places changed_places(const ViewDiff *diff)
{
    Places places = {0};
    for (size_t i = 0; i < diff->lines.rows.count; i++) {
        const TextRow *row = &diff->lines.rows.items[i];
        for (Side side = 0; row->changed && side < SIDE_COUNT; side++) {
            const char *place = row->line[side] == NO_LINE
                                    ? ""
                                    : rendering_place_of(&diff->sides[side], row->line[side]);
            if (*place)
                array_push(&places, place);
        }
    }
    return places;
}

void view_diff_name_places(const ViewDiff *diff, Buffer *out)
{
    Places places = changed_places(diff);
    const char *named[MOST_NAMED_PLACES];
    size_t count = 0;
    for (size_t i = 0;
         i < places.count && count < MOST_NAMED_PLACES && out->size < ENOUGH_NAMED_BYTES; i++) {
        if (is_among(named, count, places.items[i]))
            continue;
        buffer_printf(out, "%s%s", count > 0 ? ", " : "", places.items[i]);
        named[count++] = places.items[i];
    }
    const size_t all = count_distinct(&places);
    if (all > count)
        buffer_printf(out, " and %zu more", all - count);
    array_free(&places);
}

void view_diff_name_other_places(const ViewDiff *diff, Buffer *out)
{
    Buffer places = {0};
    view_diff_name_places(diff, &places);
    if (places.size > 0)
        buffer_printf(out, "; changed: %s", buffer_text(&places));
    buffer_free(&places);
}

void view_diff_free(ViewDiff *diff)
{
    text_diff_free(&diff->lines);
    picture_diff_free(&diff->picture);
    for (Side side = 0; side < SIDE_COUNT; side++)
        rendering_free(&diff->sides[side]);
}

const char *cosmetic_name(Cosmetic cosmetic)
{
    static const char *const names[] = {
        [COSMETIC_LINE_ENDS] = "line-ends",   [COSMETIC_ENCODING] = "encoding",
        [COSMETIC_FORMATTING] = "formatting", [COSMETIC_PIXELS] = "pixels",
        [COSMETIC_REPACKED] = "repacked",     [COSMETIC_STAMP] = "stamp",
    };
    return names[cosmetic];
}
