#include "core/expand/description.h"

#include "core/base/memory.h"
#include "core/expand/formula.h"
#include "core/expand/outline.h"

typedef struct {
    Outline outline;
    Cursor columns[DESCRIBED_COLUMNS];
    Work *work;
    uint64_t plain_parts; /* how many open parts come before the next container */
    uint64_t rows_left;   /* of the limit */
    /* What is left of the current runs. */
    uint64_t same_choice, same_tag, hits;
    bool open;
    uint8_t tag;
    /* An absent file gets no parts, but what is said of it must be passed over. */
    uint32_t *unseen_parts; /* by file: how many would be open in the newest level */
    bool has_unseen_parts;
    size_t next_unseen; /* the first file whose unseen parts in this level are still to come */
} Reader;

static bool refuse(Error *error)
{
    return error_format(error, "damaged: the old files do not expand as the patch says");
}

static bool is_used_up(const Cursor *column)
{
    return column->at == column->size;
}

/* Past a column's end, its last run goes on for ever. */
static uint64_t take_run(Reader *reader, DescribedColumn which)
{
    Cursor *column = &reader->columns[which];
    return is_used_up(column) || column->overrun ? UINT64_MAX : cursor_varint(column);
}

static bool take_tag(Reader *reader, bool framed, uint8_t *tag)
{
    if (framed) {
        for (; reader->same_choice == 0; reader->open = !reader->open)
            reader->same_choice = take_run(reader, DESCRIBED_CHOICES);
        reader->same_choice--;
    }
    *tag = TAG_PLAIN;
    if (framed && !reader->open)
        return true;
    if (reader->same_tag == 0) {
        reader->tag = (uint8_t)cursor_le(&reader->columns[DESCRIBED_TAGS], 1);
        reader->same_tag = take_run(reader, DESCRIBED_TAGS);
    }
    *tag = reader->tag;
    return reader->same_tag-- > 0 && span_coder_for(*tag);
}

/* A bit for each value of the next row that its formula gets wrong. */
static uint8_t take_misses(Reader *reader)
{
    if (reader->hits > 0) {
        reader->hits--;
        return 0;
    }
    const uint8_t misses = (uint8_t)cursor_le(&reader->columns[DESCRIBED_MISSES], 1);
    reader->hits = take_run(reader, DESCRIBED_MISSES);
    return misses;
}

static bool take_row(Reader *reader, Guesser *guesser, const Formula *formulas, SpanMap *map,
                     Error *error)
{
    SpanRow row = {0};
    if (!take_tag(reader, map->framed, &row.tag))
        return refuse(error);
    const uint8_t misses = take_misses(reader);
    for (RowValue which = 0; which < ROW_VALUES; which++) {
        if (!description_states(which, map->framed, row.tag))
            continue;
        if (!guesser_apply(guesser, &formulas[which], &row.values[which], error))
            return false;
        if (misses >> which & 1)
            row.values[which] += (uint64_t)cursor_signed(&reader->columns[DESCRIBED_CORRECTIONS]);
        guesser_learn(guesser, which, row.values[which]);
    }
    if (row.tag == TAG_STORED)
        row.values[ROW_SIZE] = row.values[ROW_END] - row.values[ROW_START];
    array_push(&map->rows, row);
    return true;
}

static bool take_formulas(Reader *reader, bool framed, Formula *formulas)
{
    for (RowValue which = 0; which < ROW_VALUES; which++)
        if ((which == ROW_SIZE || description_states(which, framed, TAG_PLAIN)) &&
            !formula_read(&reader->columns[DESCRIBED_FORMULAS], &formulas[which]))
            return false;
    return true;
}

static bool take_sums_places(Cursor *column, SpanMap *map)
{
    map->sums_count = (uint8_t)cursor_le(column, 1);
    if (map->sums_count > MARKS_PER_SPAN)
        return false;
    for (SumsPlace *sums = map->sums; sums < map->sums + map->sums_count; sums++) {
        sums->type = (uint8_t)cursor_le(column, 1);
        sums->place = (uint8_t)cursor_le(column, 1);
        sums->distance = (uint8_t)cursor_le(column, 1);
        if ((sums->type != MARK_ZIP_SUMS && sums->type != MARK_GZIP_SUMS) ||
            sums->place >= ROW_PLACES)
            return false;
    }
    return true;
}

static bool take_map(Reader *reader, Source *file, SpanMap *map, Error *error)
{
    const uint64_t code = cursor_varint(&reader->columns[DESCRIBED_CONTAINERS]), count = code >> 1;
    map->framed = code & 1;
    if (count > reader->rows_left ||
        (map->framed && (count > FRAME_LIMIT_SPANS ||
                         !take_sums_places(&reader->columns[DESCRIBED_FORMULAS], map))))
        return refuse(error);
    reader->rows_left -= count;
    Formula formulas[ROW_VALUES] = {0};
    Guesser guesser;
    guesser_start(&guesser, file);
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++) {
        if (i % DESCRIPTION_GROUP_ROWS == 0)
            ok = (take_formulas(reader, map->framed, formulas) || refuse(error)) &&
                 work_advance(reader->work, 0, 0, error);
        ok = ok && take_row(reader, &guesser, formulas, map, error);
    }
    guesser_free(&guesser);
    return ok;
}

static bool take_container(Reader *reader, size_t index, Error *error)
{
    Outline *outline = &reader->outline;
    Source *file = NULL;
    SpanMap map = {0};
    Split split = {0};
    bool ok = region_store_open(outline->store, outline->parts.items[index].bytes, &file, error) &&
              take_map(reader, file, &map, error) && span_map_split(&map, file, &split, error);
    array_free(&map.rows);
    ok = ok && outline_add_spans(outline, index, &split, error);
    split_free(&split);
    source_release(file);
    return ok && (outline->parts.items[index].span_count > 0 || refuse(error));
}

static bool pass_container(Reader *reader, size_t file, Error *error)
{
    Source *zeros = NULL;
    SpanMap map = {0};
    const bool ok = (reader->outline.depth <= EXPANSION_NESTING || refuse(error)) &&
                    region_store_open(reader->outline.store,
                                      reader->outline.parts.items[file].bytes, &zeros, error) &&
                    take_map(reader, zeros, &map, error);
    for (size_t i = 0; i < map.rows.count; i++)
        reader->unseen_parts[file] += map.rows.items[i].tag != TAG_PLAIN;
    reader->has_unseen_parts |= reader->unseen_parts[file] > 0;
    reader->plain_parts = take_run(reader, DESCRIBED_CONTAINERS);
    array_free(&map.rows);
    source_release(zeros);
    return ok;
}

/* Within a level, parts are in the order of their files. */
static bool pass_unseen_parts(Reader *reader, size_t end_file, Error *error)
{
    for (; reader->next_unseen < end_file; reader->next_unseen++) {
        uint32_t left = reader->unseen_parts[reader->next_unseen];
        reader->unseen_parts[reader->next_unseen] = 0;
        for (; left > 0; left--)
            if (reader->plain_parts-- == 0 && !pass_container(reader, reader->next_unseen, error))
                return false;
    }
    return true;
}

/* Takes the containers among the parts from `start` that outline_descend has just opened. */
static bool take_level(Reader *reader, size_t start, Error *error)
{
    Outline *outline = &reader->outline;
    reader->next_unseen = 0;
    reader->has_unseen_parts = false;
    for (size_t i = start; i < outline->level_start; i++) {
        if (!pass_unseen_parts(reader, outline->parts.items[i].file, error))
            return false;
        const Part *part = &outline->parts.items[i];
        if (!part->open && part->tag != TAG_PLAIN)
            return refuse(error);
        if (!part->open || part->absent || reader->plain_parts-- > 0)
            continue;
        if (outline->depth > EXPANSION_NESTING)
            return refuse(error);
        if (!take_container(reader, i, error))
            return false;
        reader->plain_parts = take_run(reader, DESCRIBED_CONTAINERS);
    }
    for (size_t i = outline->level_start; i < outline->parts.count; i++)
        outline->parts.items[i].open = outline->parts.items[i].tag != TAG_PLAIN;
    return pass_unseen_parts(reader, outline->file_count, error);
}

/* An empty description has empty columns. */
static bool take_columns(Reader *reader, const Buffer *description)
{
    Cursor all = {.bytes = description->bytes, .size = description->size};
    for (size_t i = 0; all.size > 0 && i < DESCRIBED_COLUMNS; i++) {
        const uint64_t size = cursor_varint(&all);
        reader->columns[i] = (Cursor){.bytes = cursor_bytes(&all, size), .size = size};
    }
    return !all.overrun && is_used_up(&all);
}

static bool take_levels(Reader *reader, Error *error)
{
    reader->plain_parts = take_run(reader, DESCRIBED_CONTAINERS);
    reader->hits = take_run(reader, DESCRIBED_MISSES);
    while (outline_has_new_level(&reader->outline) || reader->has_unseen_parts) {
        const size_t start = reader->outline.level_start;
        if (!outline_descend(&reader->outline, reader->work, error) ||
            !take_level(reader, start, error))
            return false;
    }
    for (size_t i = 0; i < DESCRIBED_COLUMNS; i++)
        if (reader->columns[i].overrun || !is_used_up(&reader->columns[i]))
            return refuse(error);
    return true;
}

bool description_expand(FileList bases, const Buffer *description, Source **base, Work *work,
                        Error *error)
{
    Reader reader = {.work = work, .rows_left = DESCRIPTION_LIMIT_ROWS, .open = true};
    outline_start(&reader.outline, COMPACT_FORMAT_2, bases, NULL, false, work);
    reader.unseen_parts = memory_zeroed(bases.count, sizeof *reader.unseen_parts);
    for (size_t i = 0; bases.absent && i < bases.count; i++)
        reader.unseen_parts[i] = bases.absent[i];
    const bool ok = (take_columns(&reader, description) || refuse(error)) &&
                    take_levels(&reader, error) &&
                    outline_to_stream(&reader.outline, base, work, error);
    outline_free(&reader.outline);
    memory_free(reader.unseen_parts);
    return ok;
}
