#include "studio/view/text/renaming.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/text.h"
#include "studio/view/text/reordering.h"

enum {
    /* Fewer renamed lines drown nothing, and are shown. */
    FEWEST_IGNORED_LINES = 20,
    MASK = '\x01'
};

typedef struct {
    uint32_t line, column;
    uint8_t size;
    bool is_declared;
} ShortName;

typedef struct {
    ARRAY(ShortName) uses;                 /* in order */
    uint32_t ignored_lines, ignored_moves; /* on the new side */
} ShortNames;

/* A use of a name, in two lines that are equal but for such names. */
typedef struct {
    uint32_t spelling[SIDE_COUNT];
    uint32_t old_line;
    bool is_declared;
} Use;

typedef ARRAY(Use) Uses;

static void free_names(void *extra)
{
    ShortNames *names = extra;
    array_free(&names->uses);
    free(names);
}

void renaming_note(Rendering *rendering, size_t column, size_t size, bool is_declared)
{
    if (!rendering->extra) {
        rendering->extra = memory_zeroed(1, sizeof(ShortNames));
        rendering->free_extra = free_names;
    }
    ShortNames *names = rendering->extra;
    array_push(&names->uses, (ShortName){text_line_count(&rendering->text), (uint32_t)column,
                                         (uint8_t)size, is_declared});
}

static void mask_names(const Rendering *rendering, Text *masked)
{
    const ShortNames *names = rendering->extra;
    size_t next = 0;
    for (uint32_t i = 0; i < text_line_count(&rendering->text); i++) {
        const TextLine line = text_line(&rendering->text, i);
        size_t column = 0;
        array_push(&masked->starts, (uint32_t)masked->bytes.size);
        for (; next < names->uses.count && names->uses.items[next].line == i; next++) {
            const ShortName *name = &names->uses.items[next];
            buffer_append(&masked->bytes, line.bytes + column, name->column - column);
            buffer_append_byte(&masked->bytes, MASK);
            column = name->column + name->size;
        }
        buffer_append(&masked->bytes, line.bytes + column, line.size - column);
        buffer_append_byte(&masked->bytes, '\n');
    }
}

/* The next short name in `line`, as a number, or 0. Lines are to be asked for in order. */
static uint32_t next_spelling(const Rendering *rendering, uint32_t line, size_t *next)
{
    const ShortNames *names = rendering->extra;
    while (*next < names->uses.count && names->uses.items[*next].line < line)
        ++*next;
    if (*next == names->uses.count || names->uses.items[*next].line > line)
        return 0;
    const ShortName *name = &names->uses.items[(*next)++];
    const char *bytes = text_line(&rendering->text, line).bytes + name->column;
    return (uint32_t)binary_load_le((const uint8_t *)bytes, name->size);
}

/* Sets `twins`, by old line, to the new line that differs from it only in names, or NO_LINE. */
static void pair_lines(const Rendering sides[SIDE_COUNT], const TextDiff *masked, uint32_t *twins,
                       Uses *uses)
{
    const ShortNames *old_names = sides[SIDE_OLD].extra;
    size_t next[SIDE_COUNT] = {0};
    for (size_t i = 0; i < masked->rows.count; i++) {
        const TextRow *row = &masked->rows.items[i];
        const uint32_t old = row->line[SIDE_OLD], new = row->line[SIDE_NEW];
        if (old != NO_LINE)
            twins[old] = NO_LINE;
        while (!row->changed) {
            Use use = {.old_line = old};
            for (Side side = 0; side < SIDE_COUNT; side++)
                use.spelling[side] = next_spelling(&sides[side], row->line[side], &next[side]);
            if (use.spelling[SIDE_OLD] == 0 || use.spelling[SIDE_NEW] == 0)
                break;
            use.is_declared = old_names->uses.items[next[SIDE_OLD] - 1].is_declared;
            array_push(uses, use);
            if (use.spelling[SIDE_OLD] != use.spelling[SIDE_NEW])
                twins[old] = new;
        }
    }
}

static int order_uses(const void *left, const void *right)
{
    return ORDER_OF(((const Use *)left)->spelling[SIDE_OLD],
                    ((const Use *)right)->spelling[SIDE_OLD]);
}

static bool renamed_alike(const Use *left, const Use *right)
{
    return right && left->spelling[SIDE_NEW] == right->spelling[SIDE_NEW];
}

static void drop_lone_renamings(Uses *uses, uint32_t *twins)
{
    array_sort(uses, order_uses);
    for (size_t i = 0; i < uses->count; i++) {
        const Use *use = &uses->items[i];
        const Use *before = i > 0 && order_uses(use, use - 1) == 0 ? use - 1 : NULL;
        const Use *after = i + 1 < uses->count && order_uses(use, use + 1) == 0 ? use + 1 : NULL;
        const bool is_unused = use->is_declared && !before && !after;
        if (use->spelling[SIDE_OLD] != use->spelling[SIDE_NEW] && !is_unused &&
            !renamed_alike(use, before) && !renamed_alike(use, after))
            twins[use->old_line] = NO_LINE;
    }
}

static void append_line(Text *text, TextLine line)
{
    array_push(&text->starts, (uint32_t)text->bytes.size);
    buffer_append(&text->bytes, line.bytes, line.size);
    buffer_append_byte(&text->bytes, '\n');
}

static int order_names(const void *left, const void *right)
{
    return ORDER_OF(((const ShortName *)left)->line, ((const ShortName *)right)->line);
}

static void rearrange(Rendering *rendering, const uint32_t *order)
{
    ShortNames *names = rendering->extra;
    const uint32_t count = text_line_count(&rendering->text);
    uint32_t *positions = memory_zeroed(count, sizeof *positions);
    Text arranged = {0};
    for (uint32_t i = 0; i < count; i++) {
        append_line(&arranged, text_line(&rendering->text, order[i]));
        positions[order[i]] = i;
    }
    for (size_t i = 0; i < names->uses.count; i++)
        names->uses.items[i].line = positions[names->uses.items[i].line];
    array_sort(&names->uses, order_names);
    text_free(&rendering->text);
    rendering->text = arranged;
    free(positions);
}

/* Keeps `old`, which is the old side with its names masked, in step. */
static void ignore_moves(Rendering sides[SIDE_COUNT], Text *old, const Text *new)
{
    ShortNames *names = sides[SIDE_NEW].extra;
    uint32_t *order = memory_zeroed(text_line_count(old), sizeof *order);
    names->ignored_moves = reordering_find(old, new, order);
    if (names->ignored_moves > 0) {
        rearrange(&sides[SIDE_OLD], order);
        text_free(old);
        mask_names(&sides[SIDE_OLD], old);
    }
    free(order);
}

static void respell(Rendering *old, const Text *new, const uint32_t *twins)
{
    Text respelled = {0};
    for (uint32_t i = 0; i < text_line_count(&old->text); i++)
        append_line(&respelled,
                    twins[i] == NO_LINE ? text_line(&old->text, i) : text_line(new, twins[i]));
    text_free(&old->text);
    old->text = respelled;
}

static void ignore_renamed_lines(Rendering sides[SIDE_COUNT], const TextDiff *masked)
{
    Rendering *old = &sides[SIDE_OLD], *new = &sides[SIDE_NEW];
    uint32_t *twins = memory_zeroed(text_line_count(&old->text), sizeof *twins);
    Uses uses = {0};
    pair_lines(sides, masked, twins, &uses);
    drop_lone_renamings(&uses, twins);
    uint32_t count = 0;
    for (uint32_t i = 0; i < text_line_count(&old->text); i++)
        count += twins[i] != NO_LINE;
    if (count >= FEWEST_IGNORED_LINES) {
        respell(old, &new->text, twins);
        ((ShortNames *)new->extra)->ignored_lines = count;
    }
    array_free(&uses);
    free(twins);
}

static void say_what_is_ignored(Rendering *new)
{
    const ShortNames *names = new->extra;
    if (names->ignored_lines > 0)
        rendering_printf(new, "(Not shown: %" PRIu32 " lines that only rename short variables.)",
                         names->ignored_lines);
    if (names->ignored_moves > 0)
        rendering_printf(new, "(Not shown: %" PRIu32 " moves of long runs of lines.)",
                         names->ignored_moves);
}

bool renaming_relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    if (!sides[SIDE_OLD].extra || !sides[SIDE_NEW].extra)
        return true;
    Text old = {0}, new = {0};
    TextDiff masked = {0};
    mask_names(&sides[SIDE_OLD], &old);
    mask_names(&sides[SIDE_NEW], &new);
    ignore_moves(sides, &old, &new);
    const bool ok = text_diff_compare(&old, &new, &masked, work, error);
    if (ok)
        ignore_renamed_lines(sides, &masked);
    say_what_is_ignored(&sides[SIDE_NEW]);
    text_diff_free(&masked);
    text_free(&old);
    text_free(&new);
    return ok;
}

void renaming_summarise(const ViewDiff *diff, Buffer *out)
{
    const ShortNames *names = diff->sides[SIDE_NEW].extra;
    const uint32_t remarks =
        names ? (uint32_t)(names->ignored_lines > 0) + (names->ignored_moves > 0) : 0;
    if (remarks == 0)
        return;
    const uint32_t added =
        diff->lines.changed_lines[SIDE_NEW] - MIN(remarks, diff->lines.changed_lines[SIDE_NEW]);
    const uint32_t removed = diff->lines.changed_lines[SIDE_OLD];
    if (added > 0 || removed > 0)
        buffer_printf(out, "+%" PRIu32 " -%" PRIu32 " line%s; ", added, removed,
                      text_plural((uint64_t)added + removed));
    if (names->ignored_lines > 0)
        buffer_printf(out, "short names renamed in %" PRIu32 " lines", names->ignored_lines);
    if (names->ignored_moves > 0)
        buffer_printf(out, "%s%" PRIu32 " blocks moved", names->ignored_lines > 0 ? ", " : "",
                      names->ignored_moves);
}
