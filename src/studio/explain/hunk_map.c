#include "studio/explain/hunk_map.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/formats/encoding.h"
#include "studio/plan/hunks.h"

typedef ARRAY(uint32_t) Offsets;

static bool same_bytes(const Buffer *left, const Buffer *right)
{
    return left->size == right->size &&
           memcmp(buffer_text(left), buffer_text(right), left->size) == 0;
}

static const Text *text_of(const HunkMap *map, Side side)
{
    return &map->explanation->change.texts[side];
}

/* What is no text gives no lines. */
static bool decode(const HunkMap *map, Source *file, Text *text, Error *error)
{
    ContentKind kind;
    return text_read(file, map->encoding, text, &kind, NULL, error);
}

static bool read_side(const Plan *plan, EntryId entry, Side side, HunkMap *map, Error *error)
{
    Source *content = NULL;
    Buffer *file = &map->files[side];
    bool ok = plan_open_content(plan, entry, side, &content, error) &&
              hunks_read_side(content, file, error);
    source_release(content);
    Source *copy = source_from_copy(buffer_text(file), file->size, plan_name(plan, entry));
    Text text = {0};
    ok = ok && decode(map, copy, &text, error) &&
         ((text.encoding == text_of(map, side)->encoding &&
           same_bytes(&text.bytes, &text_of(map, side)->bytes)) ||
          error_set(error, "the %s file is not the text that is shown", side_name(side)));
    text_free(&text);
    source_release(copy);
    return ok;
}

/* Turns rising offsets in a side's decoded text into offsets in its file. */
static bool locate(const HunkMap *map, Side side, uint32_t *offsets, size_t count, Error *error)
{
    const TextEncoding encoding = text_of(map, side)->encoding;
    const size_t mark = strlen(text_encoding_mark(encoding));
    const Buffer *file = &map->files[side];
    const char *name = encoding == ENCODING_STATED ? map->encoding : text_encoding_name(encoding);
    if (encoding > ENCODING_UTF8_BOM &&
        !encoding_locate(name, buffer_text(file) + mark, file->size - mark, offsets, count))
        return error_set(error, "text in %s cannot be cut between its lines", name);
    for (size_t i = 0; i < count; i++)
        offsets[i] += (uint32_t)mark;
    return true;
}

static uint32_t start_of(const HunkMap *map, const Fragments *fragments, Side side, uint32_t line)
{
    const Text *text = text_of(map, side);
    if (line >= (fragments ? fragments->starts[side].count : text->starts.count))
        return (uint32_t)text->bytes.size;
    return fragments ? fragments->starts[side].items[line] : text->starts.items[line];
}

/* `bounds` has the start and the end of each part. */
static void add_splices(const Offsets bounds[SIDE_COUNT], Splices *splices)
{
    for (size_t i = 0; i < bounds[SIDE_OLD].count; i += 2) {
        const uint32_t *old = bounds[SIDE_OLD].items + i, *new = bounds[SIDE_NEW].items + i;
        array_push(splices, (Splice){{old[0], old[1] - old[0]}, {new[0], new[1] - new[0]}});
    }
}

static bool map_hunks(HunkMap *map, const TextDiff *diff, const Fragments *fragments, Error *error)
{
    Offsets bounds[SIDE_COUNT] = {{0}, {0}};
    uint32_t next[SIDE_COUNT] = {0, 0}, row = 0;
    for (size_t i = 0; i < diff->hunks.count; i++) {
        const Hunk *hunk = &diff->hunks.items[i];
        const uint32_t equal = hunk->old_start - next[SIDE_OLD];
        const uint32_t rows = MAX(hunk->count[SIDE_OLD], hunk->count[SIDE_NEW]);
        const uint32_t parts = hunk->count[SIDE_OLD] == hunk->count[SIDE_NEW] ? rows : 1;
        for (uint32_t part = 0; part < parts; part++) {
            array_push(&map->first_rows, row + equal + part);
            array_push(&map->continues, part > 0);
        }
        row += equal + rows;
        for (Side side = 0; side < SIDE_COUNT; side++) {
            next[side] += equal;
            for (uint32_t part = 0; part < parts; part++) {
                array_push(&bounds[side], start_of(map, fragments, side, next[side]));
                next[side] += hunk->count[side] / parts;
                array_push(&bounds[side], start_of(map, fragments, side, next[side]));
            }
        }
    }
    add_splices(bounds, &map->decoded.splices);
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++)
        ok = locate(map, side, bounds[side].items, bounds[side].count, error);
    if (ok)
        add_splices(bounds, &map->stored.splices);
    array_free(&bounds[SIDE_OLD]);
    array_free(&bounds[SIDE_NEW]);
    return ok;
}

/* LINE_END_NONE unless all the lines that have an end have the same. */
static LineEnd common_end(const Text *text)
{
    const LineEnd first = text_line_count(text) > 0 ? text_line(text, 0).end : LINE_END_NONE;
    for (uint32_t i = 1; i < text_line_count(text); i++) {
        const LineEnd end = text_line(text, i).end;
        if (end != first && end != LINE_END_NONE)
            return LINE_END_NONE;
    }
    return first;
}

static void copy_end(const Buffer *bytes, const uint32_t bounds[2], EncodedEnd *end)
{
    end->size = (uint8_t)MIN(bounds[1] - bounds[0], sizeof end->bytes);
    memcpy(end->bytes, buffer_text(bytes) + bounds[0], end->size);
}

static bool read_first_end(const HunkMap *map, Side side, EncodedEnd *decoded, EncodedEnd *stored,
                           Error *error)
{
    const Text *text = text_of(map, side);
    uint32_t bounds[2] = {(uint32_t)text_line(text, 0).size, start_of(map, NULL, side, 1)};
    copy_end(&text->bytes, bounds, decoded);
    if (!locate(map, side, bounds, 2, error))
        return false;
    copy_end(&map->files[side], bounds, stored);
    return true;
}

/* A new file that was saved with other line ends must not leave the composed one with two sorts. */
static bool map_ends(HunkMap *map, const TextDiff *diff, Error *error)
{
    const LineEnd old = common_end(text_of(map, SIDE_OLD));
    const LineEnd new = common_end(text_of(map, SIDE_NEW));
    return diff->only_line_ends || old == new || old == LINE_END_NONE || new == LINE_END_NONE ||
           (read_first_end(map, SIDE_OLD, &map->decoded.ends.old, &map->stored.ends.old, error) &&
            read_first_end(map, SIDE_NEW, &map->decoded.ends.new, &map->stored.ends.new, error));
}

bool hunk_map_make(const Plan *plan, EntryId entry, const Explanation *explanation,
                   const Fragments *fragments, HunkMap *map, Error *error)
{
    const TextDiff *diff = fragments ? fragments->shown.lines : &explanation->own_lines;
    map->explanation = explanation;
    map->encoding = plan->tree[SIDE_NEW]->reading->encoding;
    return read_side(plan, entry, SIDE_OLD, map, error) &&
           read_side(plan, entry, SIDE_NEW, map, error) && map_hunks(map, diff, fragments, error) &&
           map_ends(map, diff, error);
}

void hunk_map_free(HunkMap *map)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&map->files[side]);
    array_free(&map->first_rows);
    array_free(&map->continues);
    array_free(&map->stored.splices);
    array_free(&map->decoded.splices);
    *map = (HunkMap){0};
}

bool hunk_map_can_split(const HunkMap *map)
{
    for (size_t i = 0; i < map->continues.count; i++)
        if (map->continues.items[i])
            return true;
    return false;
}

static bool joins_previous(const HunkMap *map, const bool *ships, size_t part)
{
    return map->continues.items[part] && ships[part] == ships[part - 1];
}

size_t hunk_map_number(const HunkMap *map, const bool *ships, size_t part)
{
    size_t number = 0;
    for (size_t i = 0; i <= part; i++)
        number += !joins_previous(map, ships, i);
    return number;
}

static void extend(Splice *splice, const Splice *next)
{
    splice->old.size += next->old.size;
    splice->new.size += next->new.size;
}

/* How many parts from `first` on make up the splice; 0 if none do. */
static size_t count_parts(const HunkMap *map, size_t first, const Splice *wanted)
{
    const Splices *parts = &map->stored.splices;
    Splice joined = parts->items[first];
    if (joined.old.start != wanted->old.start)
        return 0;
    size_t end = first + 1;
    while (joined.old.size < wanted->old.size && end < parts->count && map->continues.items[end])
        extend(&joined, &parts->items[end++]);
    return memcmp(&joined, wanted, sizeof joined) == 0 ? end - first : 0;
}

bool hunk_map_recognise(const HunkMap *map, const HunkChoice *choice, bool *ships)
{
    Splices chosen = {0};
    Error ignored; /* it has been parsed before */
    const bool parsed = splices_parse(choice->splices, &chosen, &ignored);
    size_t found = 0, shipped_end = 0;
    for (size_t i = 0; i < map->stored.splices.count; i++) {
        if (i >= shipped_end && parsed && found < chosen.count) {
            shipped_end = i + count_parts(map, i, &chosen.items[found]);
            found += shipped_end > i;
        }
        ships[i] = i < shipped_end;
    }
    const bool all = found == chosen.count;
    array_free(&chosen);
    return all;
}

static Splices pick(const HunkMap *map, const Splices *parts, const bool *ships)
{
    Splices picked = {0};
    for (size_t i = 0; i < parts->count; i++)
        if (ships[i] && picked.count > 0 && joins_previous(map, ships, i))
            extend(&picked.items[picked.count - 1], &parts->items[i]);
        else if (ships[i])
            array_push(&picked, parts->items[i]);
    return picked;
}

static bool breaks_syntax(const HunkMap *map, Source *file, const Text *text)
{
    const Viewer *viewer = map->explanation->viewer;
    if (!viewer || viewer->style != LINES_REFORMATTED || file->size == 0)
        return false;
    Subject subject = map->explanation->change.subjects[SIDE_NEW];
    subject.content = file;
    subject.text = text;
    Rendering rendering = {0};
    Error error;
    const bool breaks = subject.name && !viewer->render(&subject, &rendering, NULL, &error) &&
                        error.kind == ERROR_FORMAT;
    rendering_free(&rendering);
    return breaks;
}

/* Bytes of two encodings, or of one with shift states, may not mean together what they did apart.
 */
static bool check_reading(const HunkMap *map, const bool *ships, const Buffer *composed,
                          HunkOutcome *outcome, Error *error)
{
    const Text *old = text_of(map, SIDE_OLD), *new = text_of(map, SIDE_NEW);
    Splices picked = pick(map, &map->decoded.splices, ships);
    Source *file = source_from_copy(buffer_text(composed), composed->size, "the composed file");
    Buffer expected = {0};
    Text text = {0};
    const bool ok =
        splices_apply(&picked, &map->decoded.ends, &old->bytes, &new->bytes, &expected, error) &&
        decode(map, file, &text, error) &&
        ((same_bytes(&text.bytes, &expected) &&
          (old->encoding == new->encoding || text_is_utf8(&text))) ||
         error_set(error, "the encodings of its two sides (%s, %s) do not mix",
                   text_encoding_name(old->encoding), text_encoding_name(new->encoding)));
    outcome->breaks_syntax = ok && breaks_syntax(map, file, &text);
    text_free(&text);
    buffer_free(&expected);
    source_release(file);
    array_free(&picked);
    return ok;
}

bool hunk_map_choose(const HunkMap *map, const bool *ships, Arena *strings, HunkOutcome *outcome,
                     Error *error)
{
    const Buffer *old = &map->files[SIDE_OLD], *new = &map->files[SIDE_NEW];
    Splices picked = pick(map, &map->stored.splices, ships);
    const size_t hunks = hunk_map_number(map, ships, map->first_rows.count - 1);
    Buffer composed = {0}, spelled = {0};
    splices_render(&picked, &spelled);
    *outcome = (HunkOutcome){.choice = {.splices = arena_copy(strings, buffer_text(&spelled)),
                                        .shipped = (uint32_t)picked.count,
                                        .held = (uint32_t)(hunks - picked.count),
                                        .ends = map->stored.ends}};
    const bool ok = splices_apply(&picked, &map->stored.ends, old, new, &composed, error) &&
                    check_reading(map, ships, &composed, outcome, error);
    outcome->choice.result = digest_of_bytes(DIGEST_SHA256, buffer_text(&composed), composed.size);
    outcome->is_new_file = same_bytes(&composed, new);
    buffer_free(&spelled);
    buffer_free(&composed);
    array_free(&picked);
    return ok;
}
