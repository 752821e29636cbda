#include "studio/encode/description_write.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/expand/description.h"
#include "studio/encode/formula_search.h"
#include "studio/formats/containers.h"

typedef struct {
    const Outline *base;
    Work *work;
    Buffer columns[DESCRIBED_COLUMNS];
    ARRAY(uint32_t) open_parts;      /* in the order in which a reader comes to them */
    Formula formulas[2][ROW_VALUES]; /* the last written, without a frame and with one */
    /* The lengths of the current runs. The last of each is never written. */
    uint64_t same_choice, same_tag, hits;
    bool open;
    uint8_t tag;
} Writer;

static void end_run(Writer *writer, DescribedColumn column, uint64_t *length)
{
    binary_append_varint(&writer->columns[column], *length);
    *length = 0;
}

static void put_tag(Writer *writer, bool framed, uint8_t tag)
{
    if (framed && writer->open != (tag != TAG_PLAIN)) {
        end_run(writer, DESCRIBED_CHOICES, &writer->same_choice);
        writer->open = !writer->open;
    }
    writer->same_choice += framed;
    if (tag == TAG_PLAIN)
        return;
    if (tag != writer->tag) {
        if (writer->same_tag > 0)
            end_run(writer, DESCRIBED_TAGS, &writer->same_tag);
        buffer_append_byte(&writer->columns[DESCRIBED_TAGS], tag);
        writer->tag = tag;
    }
    writer->same_tag++;
}

static bool put_row(Writer *writer, Guesser *guesser, bool framed, const SpanRow *row, Error *error)
{
    put_tag(writer, framed, row->tag);
    uint8_t misses = 0;
    for (RowValue which = 0; which < ROW_VALUES; which++) {
        uint64_t guess = 0;
        if (!description_states(which, framed, row->tag))
            continue;
        if (!guesser_apply(guesser, &writer->formulas[framed][which], &guess, error))
            return false;
        if (guess != row->values[which]) {
            misses |= (uint8_t)(1U << which);
            binary_append_signed(&writer->columns[DESCRIBED_CORRECTIONS],
                                 (int64_t)(row->values[which] - guess));
        }
        guesser_learn(guesser, which, row->values[which]);
    }
    if (misses) {
        end_run(writer, DESCRIBED_MISSES, &writer->hits);
        buffer_append_byte(&writer->columns[DESCRIBED_MISSES], misses);
    } else {
        writer->hits++;
    }
    return true;
}

static bool put_formula(Writer *writer, Guesser guesser, bool framed, const SpanRow *rows,
                        size_t count, RowValue wanted, Error *error)
{
    ARRAY(Example) examples = {0};
    for (const SpanRow *row = rows; row < rows + count; row++) {
        for (RowValue which = 0; which < ROW_VALUES; which++) {
            if (!description_states(which, framed, row->tag))
                continue;
            if (which == wanted) {
                Example example = {.value = row->values[which]};
                memcpy(example.origins, guesser.origins, sizeof example.origins);
                array_push(&examples, example);
            }
            guesser_learn(&guesser, which, row->values[which]);
        }
    }
    Formula *formula = &writer->formulas[framed][wanted];
    const bool ok = examples.count == 0 ||
                    formula_search(guesser, examples.items, examples.count, formula, error);
    formula_write(formula, &writer->columns[DESCRIBED_FORMULAS]);
    array_free(&examples);
    return ok;
}

static bool put_group(Writer *writer, Guesser *guesser, const SpanMap *map, size_t start,
                      Error *error)
{
    const SpanRow *rows = map->rows.items + start;
    const size_t count = MIN(map->rows.count - start, DESCRIPTION_GROUP_ROWS);
    bool ok = work_advance(writer->work, 0, 0, error);
    for (RowValue which = 0; ok && which < ROW_VALUES; which++)
        if (which == ROW_SIZE || description_states(which, map->framed, TAG_PLAIN))
            ok = put_formula(writer, *guesser, map->framed, rows, count, which, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = put_row(writer, guesser, map->framed, &rows[i], error);
    return ok;
}

static bool put_map(Writer *writer, Source *file, const SpanMap *map, Error *error)
{
    binary_append_varint(&writer->columns[DESCRIBED_CONTAINERS], map->rows.count * 2 + map->framed);
    Buffer *formulas = &writer->columns[DESCRIBED_FORMULAS];
    if (map->framed)
        buffer_append_byte(formulas, map->sums_count);
    for (const SumsPlace *sums = map->sums; sums < map->sums + map->sums_count; sums++)
        buffer_append(formulas, (const uint8_t[]){sums->type, sums->place, sums->distance}, 3);
    Guesser guesser;
    guesser_start(&guesser, file);
    bool ok = true;
    for (size_t i = 0; ok && i < map->rows.count; i += DESCRIPTION_GROUP_ROWS)
        ok = put_group(writer, &guesser, map, i, error);
    guesser_free(&guesser);
    return ok;
}

static void map_open_spans(const Part *container, const Part *spans, SpanMap *map)
{
    for (const Part *span = spans; span < spans + container->span_count; span++)
        if (span->open)
            array_push(&map->rows,
                       (SpanRow){.values = {[ROW_START] = span->offset,
                                            [ROW_END] = span->offset + span->sums.stored_size,
                                            [ROW_SIZE] = span->sums.size},
                                 .tag = span->tag});
}

/* An outline does not keep what the directory says, so that is read again. */
static bool map_all_spans(const Part *container, const Part *spans, Source *file, SpanMap *map,
                          Work *work, Error *error)
{
    if (!container_map(file, map, work, error))
        return false;
    if (map->rows.count != container->span_count)
        return error_set(error, "%s: changed while it was being read", file->name);
    uint32_t *order = span_map_order(map);
    for (size_t i = 0; i < map->rows.count; i++)
        map->rows.items[order[i]].tag = spans[i].open ? spans[i].tag : TAG_PLAIN;
    free(order);
    return true;
}

static bool put_container(Writer *writer, const Part *container, Error *error)
{
    const Part *spans = writer->base->parts.items + container->first_span;
    for (uint32_t i = 0; i < container->span_count; i++)
        if (spans[i].open)
            array_push(&writer->open_parts, container->first_span + i);
    Source *file = NULL;
    SpanMap map = {0};
    if (container->frameless)
        map_open_spans(container, spans, &map);
    const bool ok = region_store_open(writer->base->store, container->bytes, &file, error) &&
                    (container->frameless ||
                     map_all_spans(container, spans, file, &map, writer->work, error)) &&
                    put_map(writer, file, &map, error);
    array_free(&map.rows);
    source_release(file);
    return ok;
}

bool description_write(const Outline *base, const bool *dropped, Buffer *out, Work *work,
                       Error *error)
{
    Writer writer = {.base = base, .work = work};
    for (uint32_t i = 0; i < base->file_count; i++)
        if (!dropped || !dropped[i])
            array_push(&writer.open_parts, i);
    bool ok = true;
    uint64_t plain_parts = 0;
    for (size_t i = 0; ok && i < writer.open_parts.count; i++) {
        const Part *part = &base->parts.items[writer.open_parts.items[i]];
        if (part->span_count == 0) {
            plain_parts++;
            continue;
        }
        end_run(&writer, DESCRIBED_CONTAINERS, &plain_parts);
        ok = put_container(&writer, part, error);
    }
    const bool is_empty = writer.columns[DESCRIBED_CONTAINERS].size == 0;
    for (Buffer *column = writer.columns; column < writer.columns + DESCRIBED_COLUMNS; column++) {
        if (!is_empty) {
            binary_append_varint(out, column->size);
            buffer_append(out, buffer_text(column), column->size);
        }
        buffer_free(column);
    }
    array_free(&writer.open_parts);
    return ok;
}
