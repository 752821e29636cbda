#include "ui/views/entry.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/plan/estimate.h"
#include "studio/plan/hunks.h"
#include "ui/model/joins.h"
#include "ui/model/walk.h"
#include "ui/views/renaming.h"

enum {
    SIZE_COLUMNS = 9,
    ACTION_WIDTH = 8,
    HEAVY_PERCENT = 20,
    SHORT_NAME = 14,
    NOTE_WIDTH = 19,
    WIDTH_FOR_SIZES = 25,
    WIDTH_FOR_WORDS = 44,
    WIDTH_FOR_NOTES = 66,
};

Style entry_change_style(Change change)
{
    static const Ink inks[CHANGE_COUNT] = {[CHANGE_ADD] = INK_GREEN,
                                           [CHANGE_DELETE] = INK_RED,
                                           [CHANGE_REPLACE] = INK_YELLOW,
                                           [CHANGE_MOVE] = INK_CYAN,
                                           [CHANGE_MODE] = INK_YELLOW};
    return (Style){.ink = (uint8_t)inks[change]};
}

const char *entry_change_sign(const Canvas *canvas, Change change)
{
    static const char *const signs[CHANGE_COUNT] = {[CHANGE_NONE] = " ",
                                                    [CHANGE_ADD] = "+",
                                                    [CHANGE_DELETE] = "-",
                                                    [CHANGE_REPLACE] = "~",
                                                    [CHANGE_MODE] = "*"};
    return change == CHANGE_MOVE ? canvas_glyph(canvas, GLYPH_MOVED) : signs[change];
}

uint32_t entry_shipped_lines(const Tally *tally)
{
    uint32_t lines = 0;
    for (Change change = 0; change < CHANGE_COUNT; change++)
        lines += tally->shipped[change];
    return lines;
}

/* Takes `text`. A figure that is cut short would read as another, so it is left out instead. */
static void draw_figure(Pen *pen, Style style, char *text)
{
    const int width = canvas_measure(pen->canvas, text);
    if (width <= pen_room(pen))
        pen_text(pen, style, text);
    else
        pen_skip(pen, width);
    free(text);
}

void entry_draw_totals(const Tally *tally, Pen *pen)
{
    for (Change change = CHANGE_ADD; change < CHANGE_COUNT; change++) {
        if (change >= CHANGE_MOVE && tally->shipped[change] == 0)
            continue;
        draw_figure(
            pen, entry_change_style(change),
            string_format("%s%u", entry_change_sign(pen->canvas, change), tally->shipped[change]));
        pen_skip(pen, 1);
    }
    if (tally->held > 0)
        draw_figure(pen, STYLE_BOLD, string_format("  %u held", tally->held));
    if (tally->forced > 0)
        draw_figure(pen, STYLE_FORCED, string_format("  %u forced", tally->forced));
    if (tally->kept > 0)
        draw_figure(pen, STYLE_BOLD, string_format("  %u kept", tally->kept));
    draw_figure(pen, STYLE_PLAIN, string_format("  patch %s", estimate_short(tally).text));
}

const char *entry_box(const Plan *plan, EntryId entry)
{
    static const char *const boxes[] = {[DECISION_INCLUDE] = "[x]",
                                        [DECISION_EXCLUDE] = "[ ]",
                                        [DECISION_FORCE] = "[F]",
                                        [DECISION_KEEP] = "[P]"};
    const Entry *found = plan_entry(plan, entry);
    if (found->child_count > 0 && found->decision != DECISION_FORCE) {
        const Tally tally = plan_tally(plan, entry);
        if (tally.held > 0)
            return entry_shipped_lines(&tally) > 0 ? "[~]" : "[ ]";
        if (found->kind == NODE_FOLDER && entry_shipped_lines(&tally) > 0)
            return "[x]";
    }
    return plan_hunks(plan, entry) ? "[~]" : boxes[found->decision];
}

static void draw_size(Pen *pen, SizeText size)
{
    Pen column = pen_take_right(pen, SIZE_COLUMNS);
    pen_text_right(&column, STYLE_PLAIN, size.text);
}

/* What a folder adds to the patch, and its share of the whole. NULL if nothing. */
static char *describe_share(const Plan *plan, EntryId folder, Style *style)
{
    const Tally tally = plan_tally(plan, folder);
    const uint64_t cost = tally.cost, all = plan_tally(plan, ROOT_ENTRY).cost;
    if (cost == 0 || cost > all)
        return NULL;
    const unsigned percent = (unsigned)(100.0 * (double)cost / (double)all);
    *style = percent >= HEAVY_PERCENT ? STYLE_BOLD : STYLE_DIM;
    if (!estimate_is_known(&tally))
        return string_copy(" ?");
    return string_format(" %s%u%% %s", percent == 0 ? "<" : "", MAX(percent, 1),
                         estimate_short(&tally).text);
}

static void draw_marks(const Rows *rows, EntryId entry, Pen *pen)
{
    const Tally tally = join_tally(rows->plan, entry);
    if (tally.rejected > 0 || plan_mark(rows->plan, entry) == MARK_REJECTED)
        pen_text_right(pen, tally.rejected > 0 ? STYLE_ERROR : STYLE_DIM, " rejected");
    else if (tally.stale > 0 || plan_entry(rows->plan, entry)->decided.stale)
        pen_text_right(pen, STYLE_WARNING, " stale");
    else if (tally.counted > 0 && tally.reviewed == tally.counted)
        pen_text_right(pen, STYLE_GOOD, " ok");
    if (filter_cache_is_warned(&rows->filter_cache, entry) &&
        !plan_entry(rows->plan, entry)->decided.stale)
        pen_text_right(pen, STYLE_WARNING, " (!)");
    if (filter_cache_is_cosmetic(&rows->filter_cache, entry)) {
        pen_text_right(pen, STYLE_DIM,
                       pen_room(pen) >= WIDTH_FOR_WORDS ? "cosmetic"
                                                        : canvas_glyph(pen->canvas, GLYPH_ALIKE));
        pen_take_right(pen, 1);
    }
}

/* A held entry is dim, and says so in the margin too. */
static Style draw_margin(const Plan *plan, EntryId entry, Side side, Pen *pen)
{
    static const char *const flags[] = {[DECISION_INCLUDE] = " ",
                                        [DECISION_EXCLUDE] = "!",
                                        [DECISION_FORCE] = "F",
                                        [DECISION_KEEP] = "P"};
    const Entry *found = plan_entry(plan, entry);
    const Change change =
        walk_other_end(plan, entry) != NO_ENTRY ? walk_action(plan, entry) : found->change;
    const Decision decision = walk_is_decidable(plan, entry) ? found->decision : DECISION_INCLUDE;
    const bool marked = side == SIDE_NEW || !plan_node(plan, entry, SIDE_NEW);
    Style style = decision == DECISION_EXCLUDE ? STYLE_DIM : entry_change_style(change);
    if (decision == DECISION_FORCE)
        style.ink = INK_MAGENTA;
    pen_printf(pen, marked ? style : STYLE_PLAIN, "%s%s",
               entry_change_sign(pen->canvas, marked ? change : CHANGE_NONE),
               !marked                   ? " "
               : plan_hunks(plan, entry) ? "/"
                                         : flags[decision]);
    return marked ? style : STYLE_PLAIN;
}

static void indent(const Plan *plan, EntryId entry, Pen *pen)
{
    const int room = pen_room(pen), wanted = 2 * (walk_depth(plan, entry) - 1);
    /* Deep levels take one column each, so that the name keeps its room. */
    const int columns = wanted <= room / 4 ? wanted : (wanted + room / 4) / 2;
    pen_skip(pen, MIN(columns, room / 2));
}

static void draw_other_end(const Plan *plan, EntryId entry, Side side, Pen pen)
{
    const EntryId partner = change_end(plan, entry, side);
    pen_skip(&pen, 2);
    indent(plan, entry, &pen);
    if (partner != NO_ENTRY) {
        char *path = plan_path_text(plan, partner);
        pen_text(&pen, entry_change_style(CHANGE_MOVE), side == SIDE_OLD ? "  from " : "  to ");
        pen_text_tail(&pen, entry_change_style(CHANGE_MOVE), path);
        free(path);
    }
}

/* Draws a file's size or a folder's share, unless that would leave too little of the name. */
static void draw_weight(const Plan *plan, EntryId entry, Side side, int name_width, Pen *pen)
{
    const Node *node = plan_node(plan, entry, side);
    char *text = NULL;
    Style style = STYLE_PLAIN;
    if (plan_entry(plan, entry)->kind != NODE_FOLDER)
        text = string_format(" %s",
                             plan_knows_size(plan, side, node) ? text_size(node->size).text : "?");
    else if (side == SIDE_NEW)
        text = describe_share(plan, entry, &style);
    if (text && canvas_measure(pen->canvas, text) + MIN(name_width, SHORT_NAME) <= pen_room(pen))
        pen_text_right(pen, style, text);
    free(text);
}

/* The entry whose name and size a row has on this side, or NO_ENTRY. */
static EntryId named_in_tree(const Rows *rows, EntryId entry, Side side)
{
    if (plan_node(rows->plan, entry, side))
        return entry;
    const Counterpart other = plan_counterpart(rows->plan, entry);
    const bool is_lent = other.entry != NO_ENTRY && join_lends_name(rows->plan, other.entry) &&
                         !rows_contain(rows, &rows->tree, other.entry);
    return other.by_path || is_lent ? other.entry : NO_ENTRY;
}

void entry_draw_tree_row(const Rows *rows, EntryId entry, Side side, Pen pen)
{
    const Plan *plan = rows->plan;
    const Entry *found = plan_entry(plan, entry);
    const EntryId named = named_in_tree(rows, entry, side);
    if (named == NO_ENTRY) {
        draw_other_end(plan, entry, side, pen);
        return;
    }
    Style style = draw_margin(plan, entry, side, &pen);
    const bool weighed = pen_room(&pen) >= WIDTH_FOR_SIZES;
    indent(plan, entry, &pen);
    Pen fold = pen;
    if (found->child_count > 0 || found->package == PACKAGE_CLOSED)
        pen_glyph(&fold, style, rows_is_unfolded(rows, entry) ? GLYPH_UNFOLDED : GLYPH_FOLDED);
    pen_skip(&pen, 2);
    const char *suffix = found->kind == NODE_FOLDER ? "/" : found->kind == NODE_LINK ? "@" : "";
    const char *label = rows_label(rows, entry);
    char *name = string_format("%s%s", label ? label : plan_name(plan, named), suffix);
    if (weighed)
        draw_weight(plan, named, side, canvas_measure(pen.canvas, name), &pen);
    if (side == SIDE_NEW || !plan_node(plan, entry, SIDE_NEW))
        draw_marks(rows, entry, &pen);
    style.bold = found->kind == NODE_FOLDER;
    pen_text_tail(&pen, style, name);
    free(name);
}

static char *path_with(const Plan *plan, EntryId entry, const char *suffix)
{
    char *path = plan_path_text(plan, entry);
    char *text = string_format("%s%s", path, suffix);
    free(path);
    return text;
}

static char *describe_pair(const Plan *plan, EntryId entry, bool is_relative, const Canvas *canvas)
{
    char *(*const path_of)(const Plan *, EntryId) =
        is_relative ? plan_inner_path_text : plan_path_text;
    char *from = path_of(plan, change_end(plan, entry, SIDE_OLD));
    char *to = path_of(plan, change_end(plan, entry, SIDE_NEW));
    char *text = renaming_of_pair(canvas, from, to);
    free(from);
    free(to);
    return text;
}

/* Takes over `path`, and puts the label in place of its last part. */
static char *put_label(char *path, const char *name, const char *label)
{
    char *labelled = string_format("%.*s%s", (int)(strlen(path) - strlen(name)), path, label);
    free(path);
    return labelled;
}

char *entry_title(const Plan *plan, EntryId entry, const char *label, const Canvas *canvas)
{
    if (plan_counterpart(plan, entry).entry != NO_ENTRY)
        return describe_pair(plan, entry, false, canvas);
    char *path = plan_path_text(plan, entry);
    return label ? put_label(path, plan_name(plan, entry), label) : path;
}

static char *describe_path(const Plan *plan, EntryId entry, EntryId package, const Canvas *canvas)
{
    const Entry *found = plan_entry(plan, entry);
    char *outer = package == NO_ENTRY ? NULL : plan_path_text(plan, package);
    const size_t skip = outer ? strlen(outer) + 1 : 0;
    const char *slash = found->kind == NODE_FOLDER ? "/" : "";
    const EntryId source = *slash ? walk_moved_from(plan, entry) : found->partner;
    char *path = path_with(plan, entry, slash);
    char *from = source != NO_ENTRY ? path_with(plan, source, slash) : NULL;
    char *text =
        from ? renaming_of_move(canvas, from + skip, path + skip) : string_copy(path + skip);
    free(from);
    free(path);
    free(outer);
    return text;
}

/* NULL if there is nothing to remark. */
static char *describe_note(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    const Rule *rule = plan_rule(plan, entry);
    const Tally tally = plan_tally(plan, entry);
    if (rule && rule->reason)
        return string_copy_bytes(rule->reason, strcspn(rule->reason, "\n"));
    if (!rule && found->decision == DECISION_KEEP && !found->compared.member && !plan->finished)
        return string_copy("as published");
    if (found->kind == NODE_FOLDER && tally.lines > 1)
        return string_format("%u files", tally.counted);
    if (plan_hunks(plan, entry))
        return hunks_describe(plan_hunks(plan, entry));
    if (found->decided.composed && found->opened.bundle)
        return string_copy("cannot be split");
    if (found->decided.composed && entry_shipped_lines(&tally) == tally.counted)
        return string_copy("some hunks held");
    if (found->decided.composed)
        return string_format("%u of %u changes", entry_shipped_lines(&tally), tally.counted);
    /* Later rules may have put all the members of an excluded package back in. */
    const bool overruled = rule && rule->kind == RULE_EXCLUDE && entry_shipped_lines(&tally) > 0;
    if (rule && rule->kind != RULE_INCLUDE && !rule->pattern.exact && !overruled)
        return string_format("%s %s", rule_kind_name(rule->kind), rule->text);
    if (found->opened.repacked)
        return string_copy("repacked");
    if (found->opened.bundle && tally.lines > 1)
        return string_format("%u object%s", tally.lines - 1, text_plural(tally.lines - 1));
    if (found->child_count > 0 && found->change == CHANGE_REPLACE)
        return string_format("%u change%s", tally.counted, text_plural(tally.counted));
    if (found->change == CHANGE_NONE && found->child_count == 0)
        return string_copy("unchanged");
    const char *note = plan_note(plan, entry);
    return note ? string_copy(note) : NULL;
}

/* In a plan with pairs, their two names need the room more than an empty note does. */
static void draw_note(const Plan *plan, EntryId entry, Pen *line)
{
    char *note = join_around(plan, entry) == NO_ENTRY ? describe_note(plan, entry) : NULL;
    if (!note && plan->counterparts.count > 0)
        return;
    Pen pen = pen_take_right(line, MAX(NOTE_WIDTH, pen_room(line) / 5));
    pen_skip(&pen, 2);
    if (note)
        pen_text_head(&pen, STYLE_DIM, note);
    free(note);
}

void entry_draw_line(const Plan *plan, EntryId entry, const Rows *rows, Pen pen)
{
    const Entry *found = plan_entry(plan, entry);
    const bool moved_folder = walk_moved_from(plan, entry) != NO_ENTRY;
    const Change action = moved_folder ? CHANGE_MOVE : walk_action(plan, entry);
    const bool held = strcmp(entry_box(plan, entry), "[ ]") == 0;
    const bool is_pair =
        join_other_end(plan, entry) != NO_ENTRY && !plan_counterpart(plan, entry).by_path;
    const int width = pen_room(&pen);
    if (width >= WIDTH_FOR_NOTES)
        draw_note(plan, entry, &pen);
    const Tally tally = plan_tally(plan, entry);
    if (width >= WIDTH_FOR_SIZES + ACTION_WIDTH && !held && action != CHANGE_DELETE &&
        tally.cost > 0)
        draw_size(&pen, estimate_short(&tally));
    else if (width >= WIDTH_FOR_NOTES)
        pen_take_right(&pen, SIZE_COLUMNS);
    if (rows)
        draw_marks(rows, entry, &pen);

    const bool forced = found->decision == DECISION_FORCE;
    const bool undone = rows && filter_cache_is_undone(&rows->filter_cache, entry);
    pen_text(&pen, forced ? STYLE_FORCED : STYLE_PLAIN, undone ? "   " : entry_box(plan, entry));
    pen_skip(&pen, 1);
    const EntryId package = rows ? plan_container(plan, entry) : NO_ENTRY;
    for (EntryId outer = package; outer != NO_ENTRY; outer = plan_container(plan, outer))
        pen_skip(&pen, 2);
    const bool by_members = action == CHANGE_REPLACE && found->child_count > 0 && !forced;
    pen_printf(&pen, held ? STYLE_DIM : entry_change_style(action), "%-*s", ACTION_WIDTH,
               is_pair      ? "pair"
               : undone     ? "undone"
               : by_members ? "package"
                            : change_name(action));
    char *path = is_pair ? describe_pair(plan, entry, rows != NULL, pen.canvas)
                         : describe_path(plan, entry, package, pen.canvas);
    if (rows && !is_pair && rows_label(rows, entry))
        path = put_label(path, plan_name(plan, entry), rows_label(rows, entry));
    pen_text_tail(&pen, held ? STYLE_DIM : STYLE_PLAIN, path);
    free(path);
}
