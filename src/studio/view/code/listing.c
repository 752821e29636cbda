#include "studio/view/code/listing.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"

enum {
    MOST_LISTED_ALONE = 100,
    MOST_NAMED_TABLES = 5
};

static const struct {
    const char *noun, *place;
    const char *lead; /* what its line begins with */
} words[ITEM_KIND_COUNT] = {
    [ITEM_MEMBER] = {"member", "members", "member "},
    [ITEM_HEADER] = {"header field", "header", ""},
    [ITEM_VERSION] = {"version field", "version", ""},
    [ITEM_LIBRARY] = {"dependency", "needed libraries", "needs "},
    [ITEM_IMPORT] = {"import", "imports", "import "},
    [ITEM_EXPORT] = {"export", "exports", "export "},
    [ITEM_FUNCTION] = {"function", "functions", "function "},
    [ITEM_STRING] = {"string", "strings", "string "},
    [ITEM_SECTION] = {"section", "sections", "section "},
    [ITEM_STAMP] = {"stamp", "stamps", ""},
};

const char *item_kind_noun(ItemKind kind)
{
    return words[kind].noun;
}

static void describe(const Item *item, Buffer *line)
{
    buffer_append_text(line, words[item->kind].lead);
    buffer_append_text(line, item->kind == ITEM_STRING ? "\"" : "");
    buffer_append_text(line, item->name);
    buffer_append_text(line, item->kind == ITEM_STRING ? "\"" : "");
    if (item->value)
        buffer_printf(line, *words[item->kind].lead ? " (%s)" : ": %s", item->value);
    if (item->kind == ITEM_FUNCTION || (item->kind == ITEM_SECTION && item->role < SECTION_TABLE))
        buffer_printf(line, ": %" PRIu64 " byte%s", item->size, text_plural(item->size));
    if (item->edited_bytes > 0)
        buffer_printf(line, ", %" PRIu32 " changed", item->edited_bytes);
}

static const char *part_of(const Program *program, const Item *item)
{
    return program->parts.items[item->part].name;
}

static size_t group_size(const Program *program, const Item *first)
{
    const Item *item = first, *end = program->items.items + program->items.count;
    while (item < end && item->kind == first->kind &&
           strcmp(part_of(program, item), part_of(program, first)) == 0)
        item++;
    return (size_t)(item - first);
}

static void write_group(const Program *program, const Item *group, size_t count,
                        Rendering *rendering)
{
    const char *part = part_of(program, group);
    Buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        if (group[i].state == ITEM_FOLDED)
            continue;
        buffer_truncate(&line, 0);
        /* Lines of two parts must not be taken for each other. */
        if (*part)
            buffer_printf(&line, "%s: ", part);
        describe(&group[i], &line);
        rendering_add_line(rendering, line.bytes, line.size);
    }
    buffer_free(&line);
}

static void set_place(const Program *program, const Item *item, Rendering *rendering)
{
    const char *part = part_of(program, item);
    rendering_set_place(rendering, "%s%s%s", part, *part ? ": " : "", words[item->kind].place);
}

void listing_write_alone(const Program *program, Rendering *rendering)
{
    for (size_t at = 0, count = 0; at < program->items.count; at += count) {
        const Item *group = &program->items.items[at];
        count = group_size(program, group);
        set_place(program, group, rendering);
        if (count > MOST_LISTED_ALONE)
            rendering_printf(rendering, "%zu %s", count, words[group->kind].place);
        else
            write_group(program, group, count, rendering);
    }
}

/* Both sides get a heading for each group of either, so that no run of changes spans two groups. */
static void write_groups(const ProgramChanges *changes, Side side, Rendering *rendering)
{
    Program *const *programs = changes->programs;
    const Item *next[SIDE_COUNT];
    size_t left[SIDE_COUNT];
    for (Side each = 0; each < SIDE_COUNT; each++) {
        next[each] = programs[each]->items.items;
        left[each] = programs[each]->items.count;
    }
    while (left[SIDE_OLD] + left[SIDE_NEW] > 0) {
        const int order = left[SIDE_OLD] == 0 ? 1
                          : left[SIDE_NEW] == 0
                              ? -1
                              : program_order_groups(programs[SIDE_OLD], next[SIDE_OLD],
                                                     programs[SIDE_NEW], next[SIDE_NEW]);
        const Side first = order <= 0 ? SIDE_OLD : SIDE_NEW;
        set_place(programs[first], next[first], rendering);
        rendering_printf(rendering, "[%s]", words[next[first]->kind].place);
        for (Side each = first; each <= (order < 0 ? SIDE_OLD : SIDE_NEW); each++) {
            const size_t count = group_size(programs[each], next[each]);
            if (each == side)
                write_group(programs[each], next[each], count, rendering);
            next[each] += count;
            left[each] -= count;
        }
    }
    rendering_set_place(rendering, "the rest");
    rendering_printf(rendering, "[the rest]");
}

static bool is_named(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

/* The members of an archive have tables of the same names. */
static void write_tables(const ProgramChanges *changes, Rendering *rendering)
{
    const char *named[MOST_NAMED_TABLES];
    size_t count = 0;
    Buffer line = {0};
    for (size_t i = 0; i < changes->tables.count; i++) {
        const char *name = changes->tables.items[i]->name;
        if (is_named(named, count, name))
            continue;
        buffer_printf(&line, "%s%s", count > 0 ? ", " : "",
                      count < MOST_NAMED_TABLES ? name : "...");
        if (count == MOST_NAMED_TABLES)
            break;
        named[count++] = name;
    }
    if (count > 0)
        rendering_printf(rendering, "changed tables: %s", buffer_text(&line));
    buffer_free(&line);
}

static void write_folded(const Renumberings *all, Rendering *rendering)
{
    Buffer edit = {0};
    for (size_t at = 0, run = 0; at < all->count; at += run) {
        run = renumberings_run(all, at);
        if (!renumberings_are_folded(&all->items[at], run))
            continue;
        buffer_truncate(&edit, 0);
        renumbering_describe(&all->items[at], &edit);
        rendering_printf(rendering, "%s in %zu more strings", buffer_text(&edit), run - 1);
    }
    buffer_free(&edit);
}

void listing_write_compared(const ProgramChanges *changes, Side side, Rendering *rendering)
{
    write_groups(changes, side, rendering);
    if (side == SIDE_OLD)
        return;
    write_folded(&changes->renumberings, rendering);
    if (changes->unlisted_functions > 0)
        rendering_printf(rendering,
                         "%zu functions keep their size, but differ in code or constants",
                         changes->unlisted_functions);
    write_tables(changes, rendering);
    if (changes->other_bytes)
        rendering_printf(
            rendering,
            "other bytes changed: in headers, addresses, padding or the order of strings");
}
