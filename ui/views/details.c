#include "ui/views/details.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/plan/estimate.h"
#include "ui/model/decide.h"
#include "ui/model/joins.h"
#include "ui/model/walk.h"
#include "ui/views/entry.h"

enum {
    LABEL_WIDTH = 12,
    LEAST_PATH_WIDTH = 24,
    PATH_BESIDE_SUMMARY_PERCENT = 42
};

typedef struct {
    const char *state, *advice;
} Verdict;

static Verdict judge(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->compared.look_only)
        return (Verdict){"goes with its deleted package", ""};
    if (found->decision == DECISION_FORCE && found->compared.uncovered)
        return (Verdict){"is forced, as the MD5 list leaves it out", "Space holds it back."};
    if (found->compared.object)
        return (Verdict){"goes with its bundle", "Space decides the bundle."};
    if (found->opened.bundle && found->decided.composed)
        return (Verdict){"cannot be split as a rule asks", "Space decides all of it."};
    if (found->decision == DECISION_FORCE)
        return (Verdict){"is forced", found->compared.member ? "Its package is still checked."
                                                             : "f takes that back."};
    if (found->decision == DECISION_KEEP)
        return (Verdict){"belongs to the player", "It is added only where absent."};
    const Wish wish = decide_toggle_wish(plan, entry);
    if (wish == WISH_NONE)
        return (Verdict){"is unchanged", "f forces it into the patch."};
    if (wish == WISH_INCLUDE)
        return (Verdict){"is held back", "Space puts it in the patch."};
    if (plan_mark(plan, entry) == MARK_REJECTED && plan_tally(plan, entry).rejected > 0)
        return (Verdict){"is rejected, yet in the patch", "Space holds it back."};
    if (plan_tally(plan, entry).held > 0)
        return (Verdict){"is partly held back", "Space holds back all of it."};
    return (Verdict){"is in the patch", "Space holds it back."};
}

void details_draw_verdict(const Plan *plan, EntryId entry, Pen pen)
{
    Verdict verdict = judge(plan, entry);
    if (plan->finished)
        verdict.advice = "";
    char *path = plan_path_text(plan, entry);
    char *state = string_format(" %s. ", verdict.state);
    const int state_width = canvas_measure(pen.canvas, state);
    const int full_width = state_width + canvas_measure(pen.canvas, verdict.advice);
    const bool advises = pen_room(&pen) - full_width >= LEAST_PATH_WIDTH;
    Pen head = pen;
    pen_take_right(&head, advises ? full_width : state_width);
    pen_text_tail(&head, STYLE_PLAIN, path);
    pen.x = MIN(head.x, head.right);
    pen_text(&pen, STYLE_PLAIN, state);
    pen_text(&pen, STYLE_DIM, advises ? verdict.advice : "");
    free(state);
    free(path);
}

/* The path's room does not depend on the summary, so nothing moves when that arrives. */
void details_draw_summary(const Plan *plan, EntryId entry, const char *summary, Pen pen)
{
    const Verdict verdict = judge(plan, entry);
    char *path = plan_path_text(plan, entry);
    Pen head = pen;
    pen_take_right(&head, pen_room(&pen) * (100 - PATH_BESIDE_SUMMARY_PERCENT) / 100);
    pen_text_tail(&head, STYLE_PLAIN, path);
    free(path);
    pen.x = MIN(head.x, head.right);
    pen_printf(&pen, STYLE_PLAIN, " %s. ", verdict.state);
    pen_take_right(&pen, 1);
    if (!*summary)
        return;
    const int width = canvas_measure(pen.canvas, summary);
    Pen end = pen_take_right(&pen, MIN(width, pen_room(&pen)));
    pen_text_head(&end, STYLE_PLAIN, summary);
    if (!plan->finished && canvas_measure(pen.canvas, verdict.advice) < pen_room(&pen))
        pen_text(&pen, STYLE_DIM, verdict.advice);
}

static Pen start_field(Area *area, const char *label)
{
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_printf(&pen, STYLE_DIM, "%-*s", LABEL_WIDTH, label);
    return pen;
}

static void draw_field(Area *area, const char *label, const char *text)
{
    Notes lines = {0};
    canvas_wrap(area->canvas, text, area->width - LABEL_WIDTH, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        Pen pen = start_field(area, i == 0 ? label : "");
        pen_text(&pen, STYLE_PLAIN, lines.items[i]);
    }
    notes_free(&lines);
}

static void draw_path(Area *area, const char *label, const Plan *plan, EntryId entry)
{
    char *path = plan_path_text(plan, entry);
    draw_field(area, label, path);
    free(path);
}

static void draw_other_paths(Area *area, ShownSides sides)
{
    const Plan *plan = sides.explainer->plan;
    const Entry *found = plan_entry(plan, sides.entry);
    const EntryId counterpart = plan_counterpart(plan, sides.entry).entry;
    if (found->partner != NO_ENTRY)
        draw_path(area, found->change == CHANGE_ADD ? "From" : "Moves to", plan, found->partner);
    if (counterpart != NO_ENTRY)
        draw_path(area, plan_node(plan, sides.entry, SIDE_NEW) ? "Was" : "Becomes", plan,
                  counterpart);
}

static void draw_side(Area *area, ShownSides sides, Side side)
{
    const Plan *plan = sides.explainer->plan;
    const EntryId entry = hashes_end(plan, sides.entry, side);
    const Node *node = entry != NO_ENTRY ? plan_node(plan, entry, side) : NULL;
    if (!node || node->kind == NODE_FOLDER)
        return;
    Pen pen = start_field(area, side == SIDE_NEW     ? "New"
                                : sides.is_candidate ? "Candidate"
                                                     : "Old");
    if (plan_knows_size(plan, side, node))
        pen_printf(&pen, STYLE_PLAIN, "%" PRIu64 " byte%s", node->size, text_plural(node->size));
    else
        pen_text(&pen, STYLE_PLAIN, "size unknown");
    pen_printf(&pen, STYLE_PLAIN, "%s%s", node->kind == NODE_LINK ? ", a symlink" : "",
               node->executable ? ", executable" : "");
}

static void draw_rule(Area *area, const Rule *rule)
{
    if (!rule)
        return;
    Pen pen = start_field(area, "Rule");
    pen_printf(&pen, STYLE_PLAIN, "%s ", rule_kind_name(rule->kind));
    pen_text_tail(&pen, STYLE_PLAIN, rule->text);
    if (rule->reason)
        draw_field(area, "Reason", rule->reason);
}

/* The candidate's is cut short, so that a hash still fits beside it in 80 columns. */
static char *label_hash(ShownSides sides, Side side, DigestKind kind)
{
    const bool of_candidate = side == SIDE_OLD && sides.is_candidate;
    const char *name = kind == DIGEST_MD5     ? "MD5"
                       : kind == DIGEST_SHORT ? "check"
                       : of_candidate         ? "SHA"
                                              : "SHA-256";
    return string_format("%s %s", of_candidate ? "Cand." : side == SIDE_OLD ? "Old" : "New", name);
}

static void draw_hashes(Area *area, Hashes *hashes, ShownSides sides)
{
    const Plan *plan = sides.explainer->plan;
    const bool ready = hashes_get(hashes, plan, sides.entry);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (hashes_end(plan, sides.entry, side) == NO_ENTRY)
            continue;
        const Digest digest = ready ? hashes->digests[side] : (Digest){0};
        char *label = label_hash(sides, side, digest.kind);
        const DigestText hex = digest_hex(&digest);
        draw_field(area, label,
                   digest.kind != DIGEST_NONE ? hex.text
                   : ready                    ? "unknown"
                                              : "hashing");
        free(label);
    }
}

static void draw_review(Area *area, const Plan *plan, EntryId entry)
{
    const Rule *mark = plan_mark_rule(plan, entry);
    if (plan_entry(plan, entry)->decided.stale && !(mark && mark->stale))
        draw_field(area, "Review", "Stale: the content has changed since it was decided on.");
    if (!mark)
        return;
    Buffer text = {0};
    buffer_append_text(&text, mark->kind == RULE_REJECT ? "Rejected" : "Reviewed");
    if (mark->by)
        buffer_printf(&text, " by %s", mark->by);
    if (mark->at)
        buffer_printf(&text, " at %s", mark->at);
    buffer_append_text(&text, mark->stale ? ". Stale: it has changed since." : ".");
    if (mark->reason)
        buffer_printf(&text, " %.*s", (int)strcspn(mark->reason, "\n"), mark->reason);
    draw_field(area, "Review", buffer_text(&text));
    buffer_free(&text);
}

void details_draw(Preview *preview, EntryId entry, Area area)
{
    const Plan *plan = preview->explainer->plan;
    const Entry *found = plan_entry(plan, entry);
    const Tally tally = plan_tally(plan, entry);
    const ShownSides sides = preview_sides(preview, entry);
    draw_path(&area, "Path", plan, entry);
    draw_other_paths(&area, sides);
    for (Side side = 0; side < SIDE_COUNT; side++)
        draw_side(&area, sides, side);
    if (tally.lines > 0) {
        const bool sums_up = found->child_count > 0 && join_other_end(plan, entry) == NO_ENTRY;
        Pen pen = start_field(&area, sums_up ? "Inside" : "Adds");
        if (sums_up)
            entry_draw_totals(&tally, &pen);
        else
            pen_printf(&pen, STYLE_PLAIN, "%s to the patch", estimate_long(&tally, "").text);
    }
    draw_rule(&area, plan_rule(plan, entry));
    draw_review(&area, plan, entry);
    if (plan_entry(sides.explainer->plan, sides.entry)->opened.repacked)
        draw_field(&area, "Note", "Repacked: its members are equal, but not its bytes.");
    if (found->opened.indivisible)
        draw_field(&area, "Note", "This package ships whole or not at all.");
    if (plan_note(plan, entry))
        draw_field(&area, "Note", plan_note(plan, entry));
    if (found->kind != NODE_FOLDER)
        draw_hashes(&area, &preview->hashes, sides);
}
