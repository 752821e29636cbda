#include "studio/explain/summary.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "studio/explain/cosmetic.h"
#include "studio/pair/pairs.h"

static void count_lines(const TextDiff *diff, Buffer *out)
{
    const uint32_t added = diff->changed_lines[SIDE_NEW], removed = diff->changed_lines[SIDE_OLD];
    if (added > 0)
        buffer_printf(out, "+%" PRIu32 " ", added);
    if (removed > 0)
        buffer_printf(out, "-%" PRIu32 " ", removed);
    buffer_printf(out, "line%s", text_plural((uint64_t)added + removed));
}

static void name_changed_ends(const TextDiff *diff, Buffer *out)
{
    for (size_t i = 0; i < diff->rows.count; i++) {
        const TextRow *row = &diff->rows.items[i];
        if (row->changed)
            continue;
        const LineEnd old = text_diff_line(diff, SIDE_OLD, row->line[SIDE_OLD]).end;
        const LineEnd new = text_diff_line(diff, SIDE_NEW, row->line[SIDE_NEW]).end;
        if (old != new) {
            buffer_printf(out, "; %s became %s", line_end_name(old), line_end_name(new));
            return;
        }
    }
}

static void name_recoding(const OpenChange *change, Buffer *out)
{
    const Text *old = &change->texts[SIDE_OLD], *new = &change->texts[SIDE_NEW];
    if (change->kind == CONTENT_TEXT && change->sides[SIDE_OLD] && change->sides[SIDE_NEW] &&
        old->encoding != new->encoding)
        buffer_printf(out, "; %s became %s", text_encoding_name(old->encoding),
                      text_encoding_name(new->encoding));
}

static void summarise_own_lines(const Explanation *explanation, Buffer *out)
{
    const TextDiff *diff = &explanation->own_lines;
    const TextEncoding old = diff->text[SIDE_OLD]->encoding, new = diff->text[SIDE_NEW]->encoding;
    if (diff->only_line_ends)
        buffer_append_text(out, cosmetic_describe(COSMETIC_LINE_ENDS));
    else if (diff->hunks.count > 0)
        count_lines(diff, out);
    else if (old == new)
        buffer_append_text(out, diff->rows.count > 0 ? "the same text" : "an empty file");
    else if (old <= ENCODING_UTF8_BOM && new <= ENCODING_UTF8_BOM)
        buffer_append_text(out, "only the BOM differs");
    else
        buffer_append_text(out, cosmetic_describe(COSMETIC_ENCODING));
}

static void count_pixels(const PictureDiff *diff, Buffer *out)
{
    const Extent old = diff->sides[SIDE_OLD], new = diff->sides[SIDE_NEW];
    if (old.width == 0 || new.width == 0) {
        buffer_printf(out, "%" PRIu32 "x%" PRIu32 " pixels", diff->frame.width, diff->frame.height);
        return;
    }
    /* Neither end of the scale is reached by rounding. */
    const uint64_t percent = 100 * diff->changed / diff->total;
    if (diff->changed == 0)
        buffer_append_text(out, cosmetic_describe(COSMETIC_PIXELS));
    else
        buffer_printf(out, "%s%" PRIu64 "%% of pixels", percent == 0 ? "<" : "", MAX(percent, 1));
    picture_diff_qualify(diff, out);
    if (old.width != new.width || old.height != new.height)
        buffer_printf(out, "; %" PRIu32 "x%" PRIu32 " became %" PRIu32 "x%" PRIu32, old.width,
                      old.height, new.width, new.height);
}

/* Equal pixels were not proved cosmetic, so it must say more than that they are equal. */
static void summarise_picture(const ViewDiff *view, Buffer *out)
{
    const PictureDiff *picture = &view->picture;
    count_pixels(picture, out);
    if (picture->sides[SIDE_OLD].width == 0 || picture->sides[SIDE_NEW].width == 0)
        return;
    view_diff_name_other_places(view, out);
    if (picture->changed == 0 && !strchr(buffer_text(out), ';'))
        buffer_append_text(out, "; other bytes differ");
}

/* Appends nothing if the view shows no difference. */
static void summarise_view(const Explanation *explanation, Buffer *out)
{
    const ViewDiff *view = &explanation->view;
    if (explanation->viewer->summarise)
        explanation->viewer->summarise(view, out);
    if (out->size == 0 && explanation_has_picture(explanation))
        summarise_picture(view, out);
    if (out->size == 0 && view->lines.hunks.count > 0)
        count_lines(explanation->lines, out);
}

static void summarise_bytes(const Explanation *explanation, Buffer *out)
{
    const OpenChange *change = &explanation->change;
    const Source *old = change->sides[SIDE_OLD], *new = change->sides[SIDE_NEW];
    if (!old || !new)
        buffer_append_text(out, text_size((old ? old : new)->size).text);
    else if (explanation->bytes.is_counted && explanation->bytes.places > 0)
        byte_sketch_summarise(&explanation->bytes, out);
    else if (old->size == new->size)
        buffer_append_text(out, "bytes differ");
    else
        buffer_printf(out, "%+" PRId64 " bytes", (int64_t)(new->size - old->size));
}

static void summarise_content(const Explanation *explanation, Buffer *out)
{
    const bool own = explanation_shows_own_lines(explanation);
    if (explanation->cosmetic > COSMETIC_ENCODING)
        buffer_append_text(out, cosmetic_describe(explanation->cosmetic));
    else if (explanation->likeness != COSMETIC_NONE)
        buffer_append_text(out, cosmetic_describe(explanation->likeness));
    else if (explanation->viewer)
        summarise_view(explanation, out);
    if (out->size == 0 && (own || explanation->own_lines.rows.count > 0))
        summarise_own_lines(explanation, out);
    if (out->size == 0)
        summarise_bytes(explanation, out);
    if (explanation->own_lines.changed_ends > 0 && !explanation->own_lines.only_line_ends)
        name_changed_ends(&explanation->own_lines, out);
    name_recoding(&explanation->change, out);
}

static void count_members(const Plan *plan, EntryId top, uint32_t counts[CHANGE_COUNT])
{
    const Entry *parent = plan_entry(plan, top);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const Entry *member = plan_entry(plan, id);
        if (member->kind == NODE_FOLDER)
            count_members(plan, id, counts);
        else if (member->partner == NO_ENTRY)
            counts[member->change]++;
        else
            counts[CHANGE_MOVE] += member->change == CHANGE_ADD;
    }
}

static void count_paired_members(const Plan *plan, EntryId added, uint32_t counts[CHANGE_COUNT])
{
    EntryList members = {0};
    pair_list_members(plan, added, false, &members);
    for (size_t i = 0; i < members.count; i++) {
        const Change change = plan_shown_change(plan, members.items[i]);
        if (plan_entry(plan, members.items[i])->kind != NODE_FOLDER)
            counts[change == CHANGE_NONE ? CHANGE_MOVE : change]++;
    }
    array_free(&members);
}

static void summarise_package(const Plan *plan, EntryId entry, Buffer *out)
{
    static const Change order[] = {CHANGE_REPLACE, CHANGE_ADD, CHANGE_DELETE, CHANGE_MOVE,
                                   CHANGE_MODE};
    static const char *const verbs[CHANGE_COUNT] = {
        [CHANGE_ADD] = "added",  [CHANGE_DELETE] = "deleted",       [CHANGE_REPLACE] = "changed",
        [CHANGE_MOVE] = "moved", [CHANGE_MODE] = "changed in mode",
    };
    const char *noun = plan_entry(plan, entry)->opened.bundle ? "object" : "member";
    uint32_t counts[CHANGE_COUNT] = {0};
    if (plan_counterpart(plan, entry).is_open)
        count_paired_members(plan, entry, counts);
    else
        count_members(plan, entry, counts);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const uint32_t count = counts[order[i]];
        if (count > 0 && out->size == 0)
            buffer_printf(out, "%" PRIu32 " %s%s %s", count, noun, text_plural(count),
                          verbs[order[i]]);
        else if (count > 0)
            buffer_printf(out, ", %" PRIu32 " %s", count, verbs[order[i]]);
    }
    if (out->size == 0)
        buffer_printf(out, "the same %ss, but other bytes around them", noun);
}

/* Appends nothing where the content differs. */
static void summarise_sameness(const Plan *plan, EntryId entry, Buffer *out)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->kind == NODE_FOLDER)
        buffer_append_text(out, found->child_count > 0 ? "a folder" : "an empty folder");
    else if (found->partner != NO_ENTRY || plan_shown_change(plan, entry) == CHANGE_NONE)
        buffer_append_text(out, "the same content");
    else if (plan_shown_change(plan, entry) == CHANGE_MODE)
        buffer_printf(out, "%s executable",
                      plan_node(plan, entry, SIDE_NEW)->executable ? "now" : "no longer");
}

bool summary_write(const Plan *plan, EntryId entry, const Explanation *explanation, Buffer *out,
                   Work *work, Error *error)
{
    const OpenChange *change = &explanation->change;
    const Counterpart other = plan_counterpart(plan, entry);
    summarise_sameness(plan, entry, out);
    if (out->size > 0)
        return true;
    if (explanation->cosmetic == COSMETIC_REPACKED)
        buffer_append_text(out, cosmetic_describe(COSMETIC_REPACKED));
    else if (plan_entry(plan, entry)->child_count > 0 && (other.entry == NO_ENTRY || other.is_open))
        summarise_package(plan, entry, out);
    else if (change->missing || (!change->sides[SIDE_OLD] && !change->sides[SIDE_NEW]))
        buffer_append_text(out, "cannot be compared");
    else
        summarise_content(explanation, out);
    return work_advance(work, 0, 0, error);
}
