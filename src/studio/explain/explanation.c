#include "studio/explain/explanation.h"

#include <string.h>

#include "studio/explain/cosmetic.h"
#include "studio/explain/summary.h"

enum {
    CONTEXT_LINES = 3,
    /* A longer line was not laid out for reading. */
    READABLE_LINE_BYTES = 300,
    /* One line that is laid out by hand may hold a few that a viewer would part. */
    MOST_OWN_LINES_EACH = 2
};

static const Viewer command_viewer = {.name = "file"};

static void remark(Explanation *explanation, const char *text)
{
    if (!explanation->remark)
        explanation->remark = string_copy(text);
}

static bool render_side(Explanation *explanation, Side side, Work *work, Error *error)
{
    const OpenChange *change = &explanation->change;
    const Subject *subject = &change->subjects[side];
    const Viewer *viewer = explanation->viewer;
    Rendering *rendering = &explanation->view.sides[side];
    if (!subject->content)
        return true;
    bool ok;
    if (change->command)
        ok = user_viewer_render(change->command, subject, rendering, work, error);
    else if (viewer->recognise(subject))
        ok = viewer->render(subject, rendering, work, error);
    else
        ok = error_format(error, "it is damaged, or of another kind");
    if (ok && rendering->overflowed)
        ok = error_format(error, "its view is past the limit of %d MiB", RENDERING_LIMIT_MIB);
    return ok || (error->kind == ERROR_FORMAT &&
                  error_prefix(error, "The %s %s is not shown", side_name(side), viewer->name));
}

static bool compare_renderings(Explanation *explanation, Work *work, Error *error)
{
    ViewDiff *view = &explanation->view;
    Rendering *old = &view->sides[SIDE_OLD], *new = &view->sides[SIDE_NEW];
    const Viewer *viewer = explanation->viewer;
    return (!viewer->relate || viewer->relate(view->sides, work, error)) &&
           text_diff_compare(&old->text, &new->text, &view->lines, work, error) &&
           ((old->picture.width == 0 && new->picture.width == 0) ||
            picture_diff_compare(&old->picture, &new->picture, &view->picture, work, error));
}

/* What the viewer cannot read is left to the file's own lines or bytes. */
static bool view(Explanation *explanation, Work *work, Error *error)
{
    OpenChange *change = &explanation->change;
    explanation->viewer = change->command ? &command_viewer : change->viewer;
    if (!explanation->viewer)
        return true;
    bool ok = change_ready_subjects(change, work, error) ||
              (error->kind == ERROR_FORMAT &&
               error_prefix(error, "The %s is not shown", explanation->viewer->name));
    ok = ok && render_side(explanation, SIDE_OLD, work, error) &&
         render_side(explanation, SIDE_NEW, work, error) &&
         compare_renderings(explanation, work, error);
    if (ok || error->kind != ERROR_FORMAT)
        return ok;
    remark(explanation, error->message);
    view_diff_free(&explanation->view);
    explanation->viewer = NULL;
    return true;
}

static bool label(Explanation *explanation, Work *work, Error *error)
{
    const Subject *subjects = explanation->change.subjects;
    const Subject *subject = &subjects[subjects[SIDE_NEW].content ? SIDE_NEW : SIDE_OLD];
    const Viewer *viewer = explanation->viewer;
    if (!viewer || !viewer->label || !subject->content || subject->name[0] != '#')
        return true;
    Buffer text = {0};
    const bool ok = viewer->label(subject, &text, work, error);
    if (ok && text.size > 0)
        explanation->label = buffer_take_text(&text);
    buffer_free(&text);
    return ok;
}

static bool has_long_line(const Text *text)
{
    for (uint32_t i = 0; i < text_line_count(text); i++)
        if (text_line(text, i).size > READABLE_LINE_BYTES)
            return true;
    return false;
}

static bool changes_long_line(const TextDiff *diff)
{
    for (size_t i = 0; i < diff->rows.count; i++)
        for (Side side = 0; diff->rows.items[i].changed && side < SIDE_COUNT; side++) {
            const uint32_t line = diff->rows.items[i].line[side];
            if (line != NO_LINE && text_diff_line(diff, side, line).size > READABLE_LINE_BYTES)
                return true;
        }
    return false;
}

static uint64_t count_changed(const TextDiff *diff)
{
    return (uint64_t)diff->changed_lines[SIDE_OLD] + diff->changed_lines[SIDE_NEW];
}

static bool is_one_line(const Explanation *explanation, Side side)
{
    return text_line_count(&explanation->change.texts[side]) == 1 &&
           text_line_count(&explanation->view.sides[side].text) > 1;
}

/* Not where the file is minified, nor where new indentation would drown an edit. */
static bool own_lines_tell_as_much(const Explanation *explanation)
{
    const TextDiff *own = &explanation->own_lines, *viewed = &explanation->view.lines;
    const Text *texts = explanation->change.texts;
    if (text_line_count(&texts[SIDE_OLD]) == 0 || text_line_count(&texts[SIDE_NEW]) == 0)
        return !has_long_line(&texts[SIDE_OLD]) && !has_long_line(&texts[SIDE_NEW]);
    if (changes_long_line(own))
        return false;
    return viewed->hunks.count == 0 ||
           (!is_one_line(explanation, SIDE_OLD) && !is_one_line(explanation, SIDE_NEW) &&
            count_changed(own) <= MOST_OWN_LINES_EACH * count_changed(viewed));
}

static bool choose_lines(Explanation *explanation, Work *work, Error *error)
{
    const OpenChange *change = &explanation->change;
    const Viewer *viewer = explanation->viewer;
    if (viewer && explanation->view.lines.rows.count > 0)
        explanation->lines = &explanation->view.lines;
    if (change->kind == CONTENT_TOO_LARGE && !viewer)
        remark(explanation, "Too large to compare line by line.");
    const bool has_view = explanation->lines || explanation_has_picture(explanation);
    if (change->kind != CONTENT_TEXT || (has_view && viewer && viewer->style != LINES_REFORMATTED))
        return true;
    if (!text_is_utf8(&change->texts[SIDE_OLD]) || !text_is_utf8(&change->texts[SIDE_NEW]))
        remark(explanation, "The text is not UTF-8. --encoding says what it is, such as GBK.");
    if (!text_diff_compare(&change->texts[SIDE_OLD], &change->texts[SIDE_NEW],
                           &explanation->own_lines, work, error))
        return false;
    if (!has_view || own_lines_tell_as_much(explanation))
        explanation->lines = &explanation->own_lines;
    return true;
}

static bool sketch_bytes(Explanation *explanation, Work *work, Error *error)
{
    return !explanation->differs || !explanation_needs_bytes(explanation) ||
           explanation->cosmetic != COSMETIC_NONE ||
           byte_sketch_make(explanation->change.sides, &explanation->bytes, work, error);
}

static bool explain_content(const Explainer *explainer, EntryId entry, Explanation *explanation,
                            Work *work, Error *error)
{
    OpenChange *change = &explanation->change;
    if (!change_open(explainer, entry, change, work, error))
        return false;
    if (change->missing)
        remark(explanation, change->missing);
    const bool is_paired = plan_counterpart(explainer->plan, entry).entry != NO_ENTRY;
    explanation->differs =
        !change->missing && plan_shown_change(explainer->plan, entry) == CHANGE_REPLACE;
    return view(explanation, work, error) && label(explanation, work, error) &&
           choose_lines(explanation, work, error) &&
           cosmetic_prove_open(explainer->plan, entry, change, &explanation->cosmetic, work,
                               error) &&
           (!is_paired || !explanation->differs || !explanation->viewer ||
            cosmetic_ask_viewer(change, &explanation->likeness, work, error)) &&
           sketch_bytes(explanation, work, error);
}

/* Damaged content leaves nothing to show, and does not stop a report. */
static bool give_up(Explanation *explanation, const Error *error)
{
    if (error->kind != ERROR_FORMAT)
        return false;
    explanation_free(explanation);
    explanation->remark = string_copy(error->message);
    return true;
}

bool explanation_make(const Explainer *explainer, EntryId entry, Explanation *explanation,
                      Work *work, Error *error)
{
    /* Both ends of a pair are explained alike. */
    if (plan_counterpart(explainer->plan, entry).entry != NO_ENTRY)
        entry = change_end(explainer->plan, entry, SIDE_NEW);
    const Entry *found = plan_entry(explainer->plan, entry);
    bool ok = found->kind == NODE_FOLDER || found->child_count > 0
                  ? cosmetic_prove(explainer, entry, &explanation->cosmetic, work, error)
                  : explain_content(explainer, entry, explanation, work, error) ||
                        give_up(explanation, error);
    Buffer summary = {0};
    ok = ok && summary_write(explainer->plan, entry, explanation, &summary, work, error);
    explanation->summary = buffer_take_text(&summary);
    for (Side side = 0; side < SIDE_COUNT; side++)
        picture_free(&explanation->view.sides[side].picture);
    return ok;
}

void explanation_free(Explanation *explanation)
{
    text_diff_free(&explanation->own_lines);
    byte_sketch_free(&explanation->bytes);
    view_diff_free(&explanation->view);
    change_close(&explanation->change);
    free(explanation->summary);
    free(explanation->remark);
    free(explanation->label);
    *explanation = (Explanation){0};
}

bool explanation_needs_bytes(const Explanation *explanation)
{
    const TextDiff *lines = explanation->lines;
    if (explanation_has_picture(explanation))
        return false;
    return !lines || lines->rows.count == 0 ||
           (lines->hunks.count == 0 && explanation->differs &&
            explanation->change.kind != CONTENT_TEXT);
}

/* The last of the rendered lines that began at or before one of the file's own. */
static const char *place_of_own_line(const Rendering *rendering, uint32_t line)
{
    uint32_t low = 0, high = text_line_count(&rendering->text);
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (rendering->sites.items[middle].origin < line)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < text_line_count(&rendering->text) && rendering->sites.items[low].origin == line)
        return rendering_place_of(rendering, low);
    return low > 0 ? rendering_place_of(rendering, low - 1) : "";
}

const char *explanation_place(const Explanation *explanation, const TextRow *row)
{
    const Side side = row->line[SIDE_NEW] != NO_LINE ? SIDE_NEW : SIDE_OLD;
    const Rendering *rendering = &explanation->view.sides[side];
    return explanation_shows_own_lines(explanation)
               ? place_of_own_line(rendering, row->line[side])
               : rendering_place_of(rendering, row->line[side]);
}

uint32_t explanation_context(const Explanation *explanation)
{
    const bool lists =
        !explanation_shows_own_lines(explanation) && explanation->viewer->style == LINES_LISTING;
    return lists ? 0 : CONTEXT_LINES;
}
