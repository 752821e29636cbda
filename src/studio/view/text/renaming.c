#include "studio/view/text/renaming.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/binary.h"
#include "core/base/text.h"

enum {
    /* Fewer renamed lines drown nothing, and are shown. */
    FEWEST_IGNORED_LINES = 20,
    MASK = '\x01'
};

typedef struct {
    uint32_t line, column, size;
} ShortName;

typedef struct {
    ARRAY(ShortName) uses; /* in order */
    uint32_t ignored_lines;
} ShortNames;

/* A use of a name, in two lines that are equal but for such names. */
typedef struct {
    uint32_t spelling[SIDE_COUNT];
    uint32_t old_line;
} Use;

typedef ARRAY(Use) Uses;

static void free_names(void *extra)
{
    ShortNames *names = extra;
    array_free(&names->uses);
    free(names);
}

void renaming_note(Rendering *rendering, size_t column, size_t size)
{
    if (!rendering->extra) {
        rendering->extra = memory_zeroed(1, sizeof(ShortNames));
        rendering->free_extra = free_names;
    }
    ShortNames *names = rendering->extra;
    array_push(&names->uses,
               (ShortName){text_line_count(&rendering->text), (uint32_t)column, (uint32_t)size});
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
    return memcmp(left->spelling, right->spelling, sizeof left->spelling) == 0;
}

static void drop_lone_renamings(Uses *uses, uint32_t *twins)
{
    array_sort(uses, order_uses);
    for (size_t i = 0; i < uses->count; i++) {
        const Use *use = &uses->items[i];
        if (use->spelling[SIDE_OLD] != use->spelling[SIDE_NEW] &&
            !(i > 0 && renamed_alike(use, use - 1)) &&
            !(i + 1 < uses->count && renamed_alike(use, use + 1)))
            twins[use->old_line] = NO_LINE;
    }
}

static void respell(Rendering *old, const Text *new, const uint32_t *twins)
{
    Text respelled = {0};
    for (uint32_t i = 0; i < text_line_count(&old->text); i++) {
        const TextLine line =
            twins[i] == NO_LINE ? text_line(&old->text, i) : text_line(new, twins[i]);
        array_push(&respelled.starts, (uint32_t)respelled.bytes.size);
        buffer_append(&respelled.bytes, line.bytes, line.size);
        buffer_append_byte(&respelled.bytes, '\n');
    }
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
        rendering_printf(new, "(Not shown: %" PRIu32 " lines that only rename short variables.)",
                         count);
    }
    array_free(&uses);
    free(twins);
}

bool renaming_relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    if (!sides[SIDE_OLD].extra || !sides[SIDE_NEW].extra)
        return true;
    Text old = {0}, new = {0};
    TextDiff masked = {0};
    mask_names(&sides[SIDE_OLD], &old);
    mask_names(&sides[SIDE_NEW], &new);
    const bool ok = text_diff_compare(&old, &new, &masked, work, error);
    if (ok)
        ignore_renamed_lines(sides, &masked);
    text_diff_free(&masked);
    text_free(&old);
    text_free(&new);
    return ok;
}

void renaming_summarise(const ViewDiff *diff, Buffer *out)
{
    const ShortNames *names = diff->sides[SIDE_NEW].extra;
    if (!names || names->ignored_lines == 0)
        return;
    /* The line that says so is not one of the file's. */
    const uint32_t added = diff->lines.changed_lines[SIDE_NEW] - 1;
    const uint32_t removed = diff->lines.changed_lines[SIDE_OLD];
    if (added > 0 || removed > 0)
        buffer_printf(out, "+%" PRIu32 " -%" PRIu32 " line%s; ", added, removed,
                      text_plural((uint64_t)added + removed));
    buffer_printf(out, "short names renamed in %" PRIu32 " lines", names->ignored_lines);
}
