#include "studio/explain/cosmetic.h"

#include <string.h>

#include "studio/explain/repacked.h"

static bool changes_mode(const Node *old, const Node *new)
{
    return !old->mode_unknown && !new->mode_unknown && old->executable != new->executable;
}

/* A pair is never cosmetic: its name has changed, and whatever refers to it must follow. */
bool cosmetic_is_possible(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->kind == NODE_FILE && found->change == CHANGE_REPLACE &&
           (found->child_count == 0 || found->opened.repacked) &&
           plan_has_bytes(plan, entry, SIDE_OLD) && plan_has_bytes(plan, entry, SIDE_NEW) &&
           !changes_mode(plan_node(plan, entry, SIDE_OLD), plan_node(plan, entry, SIDE_NEW));
}

/* A shell takes neither a CR nor a mark in its first line, so there they matter. */
static bool is_script(const Text *text)
{
    return strncmp(buffer_text(&text->bytes), "#!", 2) == 0;
}

static bool ends_alike(const Text *old, const Text *new)
{
    const uint32_t count = text_line_count(old);
    return count == 0 || (text_line(old, count - 1).end == LINE_END_NONE) ==
                             (text_line(new, count - 1).end == LINE_END_NONE);
}

/* Two byte strings may decode alike within one encoding, and that is no change of encoding. */
static Cosmetic prove_of_texts(const Text *old, const Text *new)
{
    if (is_script(old) || !text_equal_but_for_ends(old, new) || !ends_alike(old, new))
        return COSMETIC_NONE;
    if (old->encoding != new->encoding)
        return COSMETIC_ENCODING;
    return strcmp(buffer_text(&old->bytes), buffer_text(&new->bytes)) != 0 ? COSMETIC_LINE_ENDS
                                                                           : COSMETIC_NONE;
}

static bool viewer_can_prove(const OpenChange *change)
{
    const Viewer *viewer = change->viewer;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!viewer || !viewer->prove_cosmetic || !change->subjects[side].content ||
            !viewer->recognise(&change->subjects[side]))
            return false;
    return true;
}

bool cosmetic_ask_viewer(OpenChange *change, Cosmetic *cosmetic, Work *work, Error *error)
{
    if (!viewer_can_prove(change) ||
        (change_ready_subjects(change, work, error) &&
         change->viewer->prove_cosmetic(change->subjects, cosmetic, work, error)))
        return true;
    *cosmetic = COSMETIC_NONE;
    return error->kind == ERROR_FORMAT;
}

static bool prove_repacked(const Plan *plan, EntryId entry, const OpenChange *change,
                           Cosmetic *cosmetic, Work *work, Error *error)
{
    bool proved = false;
    const bool ok = plan_entry(plan, entry)->opened.repacked
                        ? repacked_prove_package(change->sides, plan->tree[SIDE_NEW]->reading,
                                                 &proved, work, error)
                        : repacked_prove_gzip(change->sides, &proved, work, error);
    if (proved)
        *cosmetic = COSMETIC_REPACKED;
    return ok || error->kind == ERROR_FORMAT;
}

bool cosmetic_prove_open(const Plan *plan, EntryId entry, OpenChange *change, Cosmetic *cosmetic,
                         Work *work, Error *error)
{
    *cosmetic = COSMETIC_NONE;
    if (!cosmetic_is_possible(plan, entry))
        return true;
    if (change->kind == CONTENT_TEXT)
        *cosmetic = prove_of_texts(&change->texts[SIDE_OLD], &change->texts[SIDE_NEW]);
    else if (!prove_repacked(plan, entry, change, cosmetic, work, error))
        return false;
    return *cosmetic != COSMETIC_NONE || cosmetic_ask_viewer(change, cosmetic, work, error);
}

bool cosmetic_prove(const Explainer *explainer, EntryId entry, Cosmetic *cosmetic, Work *work,
                    Error *error)
{
    *cosmetic = COSMETIC_NONE;
    if (!cosmetic_is_possible(explainer->plan, entry))
        return true;
    OpenChange change = {0};
    const bool ok = change_open(explainer, entry, &change, work, error) &&
                    cosmetic_prove_open(explainer->plan, entry, &change, cosmetic, work, error);
    change_close(&change);
    return ok || error->kind == ERROR_FORMAT;
}

const char *cosmetic_describe(Cosmetic cosmetic)
{
    static const char *const words[] = {
        [COSMETIC_NONE] = "",
        [COSMETIC_LINE_ENDS] = "only line ends differ",
        [COSMETIC_ENCODING] = "only the encoding differs",
        [COSMETIC_FORMATTING] = "only white space differs",
        [COSMETIC_PIXELS] = "the same pixels",
        [COSMETIC_REPACKED] = "the same members, repacked",
        [COSMETIC_STAMP] = "only its build stamp differs",
    };
    return words[cosmetic];
}
