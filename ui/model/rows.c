#include "ui/model/rows.h"

#include <string.h>

#include "ui/model/walk.h"

enum {
    MARK_SHOWN = 1 << 0, /* even while unchanged entries are hidden; so are all above it */
    MARK_UNFOLDED = 1 << 1,
    MARK_LINES_HIDDEN = 1 << 2, /* a package that the operator folded */
};

static bool has_mark(const Rows *rows, EntryId entry, unsigned mark)
{
    return rows->marks.items[entry] & mark;
}

static EntryId parent_of(const Rows *rows, EntryId entry)
{
    return plan_entry(rows->plan, entry)->parent;
}

static bool is_shown(const Rows *rows, EntryId entry)
{
    return rows->show_unchanged || has_mark(rows, entry, MARK_SHOWN);
}

/* True if it was not marked before. */
static bool mark_shown(Rows *rows, EntryId entry)
{
    const bool fresh = !has_mark(rows, entry, MARK_SHOWN);
    for (; !has_mark(rows, entry, MARK_SHOWN); entry = parent_of(rows, entry))
        rows->marks.items[entry] |= MARK_SHOWN;
    return fresh;
}

static void mark_changes(Rows *rows, EntryId first)
{
    rows->marks.items[ROOT_ENTRY] |= MARK_SHOWN | MARK_UNFOLDED;
    for (EntryId entry = first; entry < rows->marks.count; entry++) {
        const Entry *found = plan_entry(rows->plan, entry);
        if (found->change != CHANGE_NONE || found->listed)
            mark_shown(rows, entry);
    }
}

size_t rows_seek(const Rows *rows, const RowList *list, EntryId entry)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (walk_order(rows->plan, list->items[middle], entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rows_contain(const Rows *rows, const RowList *list, EntryId entry)
{
    const size_t row = rows_seek(rows, list, entry);
    return row < list->count && list->items[row] == entry;
}

static void collect_beneath(const Rows *rows, EntryId parent, RowList *out)
{
    if (!has_mark(rows, parent, MARK_UNFOLDED))
        return;
    const Entry *found = plan_entry(rows->plan, parent);
    for (uint32_t i = 0; i < found->child_count; i++) {
        const EntryId child = found->first_child + i;
        if (is_shown(rows, child)) {
            array_push(out, child);
            collect_beneath(rows, child, out);
        }
    }
}

/* Lists afresh what is beneath `top`, which is the root or has a row. */
static void splice_tree(Rows *rows, EntryId top)
{
    RowList *tree = &rows->tree, fresh = {0};
    const EntryId after = plan_next(rows->plan, top, false);
    const size_t start = top == ROOT_ENTRY ? 0 : rows_seek(rows, tree, top) + 1;
    const size_t end = after == NO_ENTRY ? tree->count : rows_seek(rows, tree, after);
    collect_beneath(rows, top, &fresh);
    array_reserve(tree, fresh.count + 1);
    memmove(tree->items + start + fresh.count, tree->items + end,
            (tree->count - end) * sizeof *tree->items);
    for (size_t i = 0; i < fresh.count; i++)
        tree->items[start + i] = fresh.items[i];
    tree->count = tree->count - (end - start) + fresh.count;
    array_free(&fresh);
}

/* True if a line needs a row in the tree that it did not need before. */
static bool list_lines(Rows *rows)
{
    const Plan *plan = rows->plan;
    EntryId folded = NO_ENTRY;
    bool more_shown = false;
    rows->lines.count = 0;
    for (EntryId line = ROOT_ENTRY; (line = plan_next_listed(plan, line)) != NO_ENTRY;) {
        more_shown |= mark_shown(rows, line);
        if (folded != NO_ENTRY && walk_is_within(plan, line, folded))
            continue;
        array_push(&rows->lines, line);
        folded = has_mark(rows, line, MARK_LINES_HIDDEN) ? line : NO_ENTRY;
    }
    return more_shown;
}

void rows_follow_growth(Rows *rows)
{
    const size_t known = rows->marks.count, added = rows->plan->entries.count - known;
    if (added == 0)
        return;
    array_reserve(&rows->marks, added);
    memset(rows->marks.items + known, 0, added);
    rows->marks.count += added;
    mark_changes(rows, (EntryId)known);
}

void rows_build(Rows *rows, const Plan *plan)
{
    rows->plan = plan;
    rows_follow_growth(rows);
    for (EntryId entry = ROOT_ENTRY; entry < rows->marks.count; entry++) {
        const Entry *found = plan_entry(plan, entry);
        const bool opens = found->kind == NODE_FOLDER || found->change == CHANGE_REPLACE;
        if (opens && found->child_count > 0 && has_mark(rows, entry, MARK_SHOWN))
            rows->marks.items[entry] |= MARK_UNFOLDED;
    }
    list_lines(rows);
    splice_tree(rows, ROOT_ENTRY);
}

void rows_free(Rows *rows)
{
    array_free(&rows->tree);
    array_free(&rows->lines);
    array_free(&rows->marks);
}

void rows_follow_decision(Rows *rows)
{
    rows_follow_growth(rows);
    if (list_lines(rows))
        splice_tree(rows, ROOT_ENTRY);
}

void rows_show_unchanged(Rows *rows, bool show)
{
    rows->show_unchanged = show;
    for (size_t i = 0; i < rows->marks.count; i++)
        rows->marks.items[i] &= (uint8_t)~MARK_SHOWN;
    mark_changes(rows, ROOT_ENTRY);
    splice_tree(rows, ROOT_ENTRY);
}

bool rows_is_unfolded(const Rows *rows, EntryId entry)
{
    const size_t next = rows_seek(rows, &rows->tree, entry) + 1;
    return next < rows->tree.count && parent_of(rows, rows->tree.items[next]) == entry;
}

/* True if that changes which lines show. */
static bool mark_unfolded(Rows *rows, EntryId entry, bool unfolded)
{
    const bool hid = has_mark(rows, entry, MARK_LINES_HIDDEN);
    const bool hides = !unfolded && plan_entry(rows->plan, entry)->kind == NODE_FILE;
    rows->marks.items[entry] =
        (uint8_t)((rows->marks.items[entry] & MARK_SHOWN) | (unfolded ? MARK_UNFOLDED : 0) |
                  (hides ? MARK_LINES_HIDDEN : 0));
    return hid != hides;
}

void rows_set_unfolded(Rows *rows, EntryId entry, bool unfolded)
{
    if (mark_unfolded(rows, entry, unfolded))
        list_lines(rows);
    splice_tree(rows, entry);
    if (!unfolded || rows_is_unfolded(rows, entry))
        return;
    const Entry *found = plan_entry(rows->plan, entry);
    for (uint32_t i = 0; i < found->child_count; i++)
        mark_shown(rows, found->first_child + i);
    splice_tree(rows, entry);
}

void rows_reveal(Rows *rows, EntryId entry)
{
    if (entry == ROOT_ENTRY || rows_contain(rows, &rows->tree, entry))
        return;
    mark_shown(rows, entry);
    bool lines_differ = false;
    do {
        entry = parent_of(rows, entry);
        lines_differ |= mark_unfolded(rows, entry, true);
    } while (entry != ROOT_ENTRY && !rows_contain(rows, &rows->tree, entry));
    if (lines_differ)
        list_lines(rows);
    splice_tree(rows, entry);
}
