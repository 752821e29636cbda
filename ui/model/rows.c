#include "ui/model/rows.h"

#include <string.h>

#include "ui/model/joins.h"

enum {
    MARK_SHOWN = 1 << 0, /* even while unchanged entries are hidden; so are all above it */
    MARK_UNFOLDED = 1 << 1,
    MARK_LINES_HIDDEN = 1 << 2, /* folded, if it has a row in the plan */
    MARKS_OF_FOLDING = MARK_UNFOLDED | MARK_LINES_HIDDEN,
};

/* Past this many, listing all lines is quicker. */
enum {
    MOST_SPLICES = 16
};

static bool has_mark(const Rows *rows, EntryId entry, unsigned mark)
{
    return rows->marks.items[entry] & mark;
}

static bool is_shown(const Rows *rows, EntryId entry)
{
    return (has_mark(rows, entry, MARK_SHOWN) ||
            (rows->filter_cache.takes_unchanged && !join_lends_name(rows->plan, entry))) &&
           filter_cache_passes(&rows->filter_cache, entry);
}

/* True if it was not marked before. */
static bool mark_shown(Rows *rows, EntryId entry)
{
    const bool fresh = !has_mark(rows, entry, MARK_SHOWN);
    for (; !has_mark(rows, entry, MARK_SHOWN); entry = walk_parent(rows->plan, entry))
        rows->marks.items[entry] |= MARK_SHOWN;
    return fresh;
}

/* A member that both ends of a pair of packages have is shown once, and only if it differs. */
static bool shows_by_itself(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    const Counterpart other = plan_counterpart(plan, entry);
    if (join_lends_name(plan, entry))
        return false;
    if (found->decided.listed || !other.by_path)
        return found->decided.listed || found->change != CHANGE_NONE;
    return other.change != CHANGE_NONE && !found->compared.look_only;
}

static void mark_changes(Rows *rows, EntryId first)
{
    rows->marks.items[ROOT_ENTRY] |= MARK_SHOWN | MARK_UNFOLDED;
    for (EntryId entry = first; entry < rows->marks.count; entry++)
        if (shows_by_itself(rows->plan, entry) || filter_cache_adds_row(&rows->filter_cache, entry))
            mark_shown(rows, entry);
}

size_t rows_seek(const Rows *rows, const EntryList *list, EntryId entry)
{
    int (*const order)(const Plan *, EntryId, EntryId) =
        list == &rows->lines ? join_order_lines : plan_order;
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (order(rows->plan, list->items[middle], entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rows_contain(const Rows *rows, const EntryList *list, EntryId entry)
{
    const size_t row = rows_seek(rows, list, entry);
    return row < list->count && list->items[row] == entry;
}

static void collect_beneath(const Rows *rows, EntryId parent, EntryList *out)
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

/* Puts `fresh`, which it frees, in place of the rows from `start` to the last beneath `top`. */
static void splice(const Rows *rows, EntryList *list, size_t start, EntryId top, EntryList *fresh)
{
    const EntryId after = plan_next(rows->plan, top, false);
    const size_t end = after == NO_ENTRY ? list->count : rows_seek(rows, list, after);
    array_reserve(list, fresh->count + 1);
    memmove(list->items + start + fresh->count, list->items + end,
            (list->count - end) * sizeof *list->items);
    for (size_t i = 0; i < fresh->count; i++)
        list->items[start + i] = fresh->items[i];
    list->count = list->count - (end - start) + fresh->count;
    array_free(fresh);
}

/* Lists afresh what is beneath `top`, which is the root or has a row. */
static void splice_tree(Rows *rows, EntryId top)
{
    EntryList fresh = {0};
    collect_beneath(rows, top, &fresh);
    splice(rows, &rows->tree, top == ROOT_ENTRY ? 0 : rows_seek(rows, &rows->tree, top) + 1, top,
           &fresh);
}

static void list_paired_members(const Rows *rows, EntryId line, EntryList *out)
{
    if (!plan_counterpart(rows->plan, line).is_open || !has_mark(rows, line, MARK_UNFOLDED) ||
        join_other_end(rows->plan, line) == NO_ENTRY)
        return;
    EntryList members = {0};
    pair_list_members(rows->plan, line, false, &members);
    for (size_t i = 0; i < members.count; i++) {
        array_push(out, members.items[i]);
        list_paired_members(rows, members.items[i], out);
    }
    array_free(&members);
}

/* True if a line needs a row in the tree that it did not need before. */
static bool list_siblings(Rows *rows, EntryId first, uint32_t count, bool visible,
                          bool in_moved_folder, EntryList *out)
{
    const Plan *plan = rows->plan;
    const Since *since = rows->filter_cache.since;
    bool more_shown = false;
    for (EntryId at = first; at < first + count; at++) {
        const Entry *found = plan_entry(plan, at);
        if (!since && !found->decided.listed && found->child_count == 0)
            continue;
        const bool has_lines = found->child_count > 0 && plan_tally(plan, at).lines > 0;
        const bool moved = has_lines && !in_moved_folder && walk_moved_from(plan, at) != NO_ENTRY;
        const bool has_row = moved || (found->decided.listed && walk_line_of(plan, at) == at) ||
                             filter_cache_adds_row(&rows->filter_cache, at);
        if (found->decided.listed && !join_lends_name(plan, at))
            more_shown |= mark_shown(rows, at);
        if (has_row && visible && filter_cache_passes(&rows->filter_cache, at)) {
            array_push(out, at);
            list_paired_members(rows, at, out);
        }
        if (has_lines || (since && since_differs_beneath(since, at)))
            more_shown |=
                list_siblings(rows, found->first_child, found->child_count,
                              visible && !(has_row && has_mark(rows, at, MARK_LINES_HIDDEN)),
                              in_moved_folder || moved, out);
    }
    return more_shown;
}

static bool list_lines(Rows *rows)
{
    const Entry *root = plan_entry(rows->plan, ROOT_ENTRY);
    rows->lines.count = 0;
    const bool more_shown =
        list_siblings(rows, root->first_child, root->child_count, true, false, &rows->lines);
    if (rows->by_cost)
        ranking_sort(&rows->ranking, rows->plan, &rows->lines);
    return more_shown;
}

/* The outermost folder that may have a row itself: one that is new may have moved. */
static EntryId outermost_line(const Rows *rows, EntryId top)
{
    for (EntryId at = top; at != ROOT_ENTRY; at = walk_parent(rows->plan, at))
        if (plan_entry(rows->plan, at)->decided.listed || !plan_node(rows->plan, at, SIDE_OLD) ||
            filter_cache_adds_row(&rows->filter_cache, at))
            top = at;
    return top;
}

static bool splice_lines(Rows *rows, EntryId top)
{
    EntryList fresh = {0};
    const bool more_shown = list_siblings(rows, top, 1, true, false, &fresh);
    splice(rows, &rows->lines, rows_seek(rows, &rows->lines, top), top, &fresh);
    return more_shown;
}

static void filter_around(Rows *rows, EntryId top)
{
    const EntryId steady = filter_cache_run_around(&rows->filter_cache, top);
    if (steady == ROOT_ENTRY || rows_contain(rows, &rows->tree, steady))
        splice_tree(rows, steady);
}

/* The old end of a move passes a filter as the new end does. A pair may have joined or parted. */
static void add_far_ends(const Rows *rows, EntryId top, EntryList *tops)
{
    const Entry *found = plan_entry(rows->plan, top);
    const EntryId counterpart = plan_counterpart(rows->plan, top).entry;
    if (found->partner != NO_ENTRY && filter_cache_is_on(&rows->filter_cache))
        array_push(tops, found->partner);
    if (counterpart != NO_ENTRY) {
        array_push(tops, counterpart);
        return;
    }
    for (uint32_t i = 0; i < found->child_count && tops->count <= MOST_SPLICES; i++)
        add_far_ends(rows, found->first_child + i, tops);
}

/* Where rows may differ after a decision. False if it is quicker to list everything. */
static bool find_places(const Rows *rows, const EntryList *tops, EntryList *places)
{
    for (size_t i = 0; i < tops->count && places->count <= MOST_SPLICES; i++) {
        if (tops->items[i] == ROOT_ENTRY)
            return false;
        array_push(places, tops->items[i]);
        if (filter_cache_is_on(&rows->filter_cache) || rows->plan->counterparts.count > 0)
            add_far_ends(rows, tops->items[i], places);
    }
    return places->count <= MOST_SPLICES;
}

/* As list_siblings, true if the tree needs more rows. */
static bool follow_places(Rows *rows, const EntryList *places)
{
    EntryList ranked = {0};
    if (rows->by_cost && rows->lines.count > 0) {
        array_reserve(&ranked, rows->lines.count);
        ranked.count = rows->lines.count;
        memcpy(ranked.items, rows->lines.items, ranked.count * sizeof *ranked.items);
    }
    for (size_t i = 0; filter_cache_is_on(&rows->filter_cache) && i < places->count; i++)
        filter_around(rows, outermost_line(rows, places->items[i]));
    bool more_shown = false;
    for (size_t i = 0; i < places->count; i++)
        more_shown |= splice_lines(rows, outermost_line(rows, places->items[i]));
    if (rows->by_cost)
        ranking_follow(&rows->ranking, rows->plan, &ranked, &rows->lines);
    array_free(&ranked);
    return more_shown;
}

static void list_afresh(Rows *rows)
{
    filter_cache_run(&rows->filter_cache);
    list_lines(rows);
    splice_tree(rows, ROOT_ENTRY);
}

/* True if that may change which lines show. */
static bool mark_unfolded(Rows *rows, EntryId entry, bool unfolded)
{
    const bool hid = plan_counterpart(rows->plan, entry).is_open
                         ? !has_mark(rows, entry, MARK_UNFOLDED)
                         : has_mark(rows, entry, MARK_LINES_HIDDEN);
    rows->marks.items[entry] &= (uint8_t)~MARKS_OF_FOLDING;
    rows->marks.items[entry] |= unfolded ? MARK_UNFOLDED : MARK_LINES_HIDDEN;
    return hid == unfolded;
}

void rows_follow_growth(Rows *rows)
{
    const size_t known = rows->marks.count, added = rows->plan->entries.count - known;
    array_reserve(&rows->marks, added);
    memset(rows->marks.items + known, 0, added);
    rows->marks.count += added;
    mark_changes(rows, (EntryId)known);
    filter_cache_follow_growth(&rows->filter_cache);
}

static void fold_as_at_first(Rows *rows, const Plan *plan)
{
    rows->plan = rows->filter_cache.plan = plan;
    rows_follow_growth(rows);
    for (EntryId entry = ROOT_ENTRY; entry < rows->marks.count; entry++) {
        const Entry *found = plan_entry(plan, entry);
        const bool opens = found->kind == NODE_FOLDER || found->change == CHANGE_REPLACE;
        if (opens && found->child_count > 0 && has_mark(rows, entry, MARK_SHOWN))
            rows->marks.items[entry] |= MARK_UNFOLDED;
    }
    for (EntryId entry = ROOT_ENTRY; entry != NO_ENTRY;) {
        const EntryId source = walk_moved_from(plan, entry);
        if (source != NO_ENTRY) {
            mark_unfolded(rows, entry, false);
            mark_unfolded(rows, source, false);
        }
        entry = plan_next(plan, entry, source == NO_ENTRY);
    }
}

void rows_build(Rows *rows, const Plan *plan)
{
    fold_as_at_first(rows, plan);
    list_afresh(rows);
}

void rows_carry_over(Rows *rows, const Plan *plan, const EntryId *map)
{
    Rows fresh = {
        .by_cost = rows->by_cost,
        .filter_cache = {.filter = rows->filter_cache.filter,
                         .takes_unchanged = rows->filter_cache.takes_unchanged},
    };
    fold_as_at_first(&fresh, plan);
    for (EntryId entry = ROOT_ENTRY; entry < rows->marks.count; entry++)
        if (map[entry] != NO_ENTRY && has_mark(rows, entry, MARKS_OF_FOLDING))
            mark_unfolded(&fresh, map[entry], has_mark(rows, entry, MARK_UNFOLDED));
    rows->filter_cache.filter = (Filter){0};
    rows_free(rows);
    *rows = fresh;
    if (rows->by_cost)
        ranking_weigh(&rows->ranking, plan);
    list_afresh(rows);
}

void rows_free(Rows *rows)
{
    filter_cache_free(&rows->filter_cache);
    ranking_free(&rows->ranking);
    array_free(&rows->tree);
    array_free(&rows->lines);
    array_free(&rows->marks);
    array_free(&rows->labelled);
}

void rows_follow_decision(Rows *rows, const EntryList *tops)
{
    rows_follow_growth(rows);
    EntryList places = {0};
    if (!find_places(rows, tops, &places))
        list_afresh(rows);
    else if (follow_places(rows, &places))
        splice_tree(rows, ROOT_ENTRY);
    array_free(&places);
}

void rows_follow_pairs(Rows *rows)
{
    const Plan *plan = rows->plan;
    rows_follow_growth(rows);
    for (EntryId entry = ROOT_ENTRY; entry < plan->counterparts.count; entry++)
        if (plan_counterpart(plan, entry).by_path || join_lends_name(plan, entry))
            rows->marks.items[entry] &= (uint8_t)~MARK_SHOWN;
    for (EntryId entry = ROOT_ENTRY + 1; entry < rows->marks.count; entry++)
        if (has_mark(rows, entry, MARK_SHOWN))
            mark_shown(rows, walk_parent(plan, entry));
    mark_changes(rows, ROOT_ENTRY);
    list_afresh(rows);
}

void rows_follow_warnings(Rows *rows, const Warnings *warnings)
{
    if (filter_cache_take_warnings(&rows->filter_cache, warnings))
        list_afresh(rows);
}

void rows_follow_findings(Rows *rows, const Finding *findings, size_t count, bool are_last)
{
    rows_follow_growth(rows);
    for (size_t i = 0; i < count; i++) {
        if (findings[i].cosmetic != COSMETIC_NONE)
            filter_cache_mark_cosmetic(&rows->filter_cache, findings[i].entry);
        if (findings[i].label)
            array_push(&rows->labelled, findings[i]);
    }
    if (are_last && (rows->filter_cache.filter.states & 1U << STATE_COSMETIC))
        list_afresh(rows);
}

static int order_findings(const void *left, const void *right)
{
    return ORDER_OF(((const Finding *)left)->entry, ((const Finding *)right)->entry);
}

const char *rows_label(const Rows *rows, EntryId entry)
{
    const Finding *found = rows->labelled.count == 0
                               ? NULL
                               : bsearch(&(Finding){.entry = entry}, rows->labelled.items,
                                         rows->labelled.count, sizeof *found, order_findings);
    return found ? found->label : NULL;
}

void rows_set_filter(Rows *rows, const char *typed)
{
    filter_set(&rows->filter_cache.filter, typed);
    list_afresh(rows);
}

void rows_narrow(Rows *rows, const Since *since)
{
    rows->filter_cache.since = since;
    for (EntryId entry = ROOT_ENTRY; since && entry < rows->marks.count; entry++)
        if (since_differs_beneath(since, entry) && !has_mark(rows, entry, MARKS_OF_FOLDING))
            rows->marks.items[entry] |= MARK_UNFOLDED;
    rows_show_unchanged(rows, false);
}

void rows_sort_by_cost(Rows *rows, bool by_cost)
{
    rows->by_cost = by_cost;
    if (!by_cost)
        return;
    ranking_weigh(&rows->ranking, rows->plan);
    ranking_sort(&rows->ranking, rows->plan, &rows->lines);
}

EntryId rows_line_at(const Rows *rows, size_t row)
{
    return rows->lines.items[rows->by_cost ? rows->ranking.line_at.items[row] : row];
}

size_t rows_row_of(const Rows *rows, EntryId entry)
{
    const size_t line = rows_seek(rows, &rows->lines, entry);
    return rows->by_cost && line < rows->lines.count ? rows->ranking.row_of.items[line] : line;
}

void rows_show_unchanged(Rows *rows, bool show)
{
    rows->filter_cache.takes_unchanged = show;
    for (size_t i = 0; i < rows->marks.count; i++)
        rows->marks.items[i] &= (uint8_t)~MARK_SHOWN;
    mark_changes(rows, ROOT_ENTRY);
    list_afresh(rows);
}

bool rows_is_unfolded(const Rows *rows, EntryId entry)
{
    const size_t next = rows_seek(rows, &rows->tree, entry) + 1;
    return next < rows->tree.count && walk_parent(rows->plan, rows->tree.items[next]) == entry;
}

void rows_set_unfolded(Rows *rows, EntryId entry, bool unfolded)
{
    if (mark_unfolded(rows, entry, unfolded))
        list_lines(rows);
    splice_tree(rows, entry);
    if (!unfolded || rows_is_unfolded(rows, entry))
        return;
    const Entry *found = plan_entry(rows->plan, entry);
    for (uint32_t i = 0; i < found->child_count; i++) {
        mark_shown(rows, found->first_child + i);
        filter_cache_admit(&rows->filter_cache, found->first_child + i);
    }
    splice_tree(rows, entry);
}

void rows_reveal(Rows *rows, EntryId entry)
{
    const EntryId anchor = join_anchor(rows->plan, entry);
    if (anchor != entry && !has_mark(rows, anchor, MARK_UNFOLDED)) {
        rows_reveal(rows, anchor);
        rows_set_unfolded(rows, anchor, true);
    }
    if (entry == ROOT_ENTRY || rows_contain(rows, &rows->tree, entry))
        return;
    mark_shown(rows, entry);
    bool lines_differ = !filter_cache_passes(&rows->filter_cache, entry);
    filter_cache_admit(&rows->filter_cache, entry);
    do {
        entry = walk_parent(rows->plan, entry);
        lines_differ |= mark_unfolded(rows, entry, true);
    } while (entry != ROOT_ENTRY && !rows_contain(rows, &rows->tree, entry));
    if (lines_differ)
        list_lines(rows);
    splice_tree(rows, entry);
}
