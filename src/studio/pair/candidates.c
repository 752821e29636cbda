#include "studio/pair/candidates.h"

#include <string.h>

#include "core/base/arithmetic.h"

enum {
    /* Many files share the features between them, so that memory stays bounded. */
    ALL_FEATURES = 2000000,
    LEAST_FEATURES = 16,
    MOST_FEATURES = 1024,
    MOST_BYSTANDERS = 64,
    BYSTANDERS_EACH = 3,
    BYSTANDER_REACH = 64, /* in entries */
    /* Bystanders are sought for no more deletes and adds: more than that tell on each other. */
    MOST_ACCOMPANIED = 1024
};

typedef struct {
    Pairing *pairing;
    const Plan *plan;
    Work *work;
} Reading;

void pairing_add(Pairing *pairing, const Plan *plan, EntryId entry)
{
    const Side side = plan_node(plan, entry, SIDE_NEW) ? SIDE_NEW : SIDE_OLD;
    array_push(&pairing->candidates,
               (Candidate){.entry = entry, .side = side, .match = NO_CANDIDATE});
}

static bool needs_sketch(const Plan *plan, const Candidate *candidate)
{
    return candidate->match == NO_CANDIDATE &&
           plan_has_bytes(plan, candidate->entry, candidate->side);
}

static const char *extension_of(const Plan *plan, EntryId entry)
{
    const char *dot = strrchr(plan_name(plan, entry), '.');
    return dot ? dot : "";
}

/* A member of a pair of packages stays if the other end has its path. */
static bool can_stand_by(const Plan *plan, EntryId entry, EntryId beside)
{
    return plan_entry(plan, entry)->kind == NODE_FILE && plan_has_bytes(plan, entry, SIDE_NEW) &&
           (plan_node(plan, entry, SIDE_OLD) || plan_counterpart(plan, entry).by_path) &&
           strcmp(extension_of(plan, entry), extension_of(plan, beside)) == 0 &&
           plan_container(plan, entry) == plan_container(plan, beside);
}

static void add_bystander(Pairing *pairing, const Plan *plan, EntryId entry, size_t first)
{
    for (size_t i = first; i < pairing->candidates.count; i++)
        if (pairing->candidates.items[i].entry == entry)
            return;
    array_push(&pairing->candidates, (Candidate){.entry = entry,
                                                 .side = SIDE_NEW,
                                                 .is_bystander = true,
                                                 .match = NO_CANDIDATE,
                                                 .shape = pairing_shape_of(plan, entry)});
}

static void add_bystanders(Pairing *pairing, const Plan *plan)
{
    const size_t first = pairing->candidates.count;
    for (size_t i = 0; i < MIN(first, MOST_ACCOMPANIED); i++) {
        const EntryId beside = pairing->candidates.items[i].entry;
        size_t wanted = needs_sketch(plan, &pairing->candidates.items[i]) ? BYSTANDERS_EACH : 0;
        for (EntryId step = 2; wanted > 0 && step < 2 * BYSTANDER_REACH &&
                               pairing->candidates.count - first < MOST_BYSTANDERS;
             step++) {
            const EntryId near = step % 2 ? beside + step / 2 : beside - step / 2;
            if (near < plan->entries.count && can_stand_by(plan, near, beside)) {
                add_bystander(pairing, plan, near, first);
                wanted--;
            }
        }
    }
}

static bool settle_names(Pairing *pairing, const Plan *plan, Work *work, Error *error)
{
    if (!pairing_match_names(pairing, plan, work, error))
        return false;
    bool is_left[SIDE_COUNT] = {false, false};
    for (size_t i = 0; i < pairing->candidates.count; i++)
        is_left[pairing->candidates.items[i].side] |=
            needs_sketch(plan, &pairing->candidates.items[i]);
    pairing->reads = is_left[SIDE_OLD] && is_left[SIDE_NEW];
    if (pairing->reads)
        add_bystanders(pairing, plan);
    return true;
}

static bool sketch_candidate(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Reading *reading = context;
    Candidate *candidate = &reading->pairing->candidates.items[index];
    const size_t share = ALL_FEATURES / reading->pairing->candidates.count;
    if (candidate->is_sketched || !needs_sketch(reading->plan, candidate))
        return true;
    candidate->is_sketched = work_advance(reading->work, 1, 0, error) &&
                             sketch_make(reading->plan, candidate->entry, candidate->side,
                                         MIN(MAX(share, LEAST_FEATURES), MOST_FEATURES),
                                         &candidate->sketch, reading->work, error);
    return candidate->is_sketched;
}

bool pairing_compare(const Plan *plan, EntryId deleted, EntryId added, Change *change, Work *work,
                     Error *error)
{
    const Node *old = plan_node(plan, deleted, SIDE_OLD), *new = plan_node(plan, added, SIDE_NEW);
    *change = CHANGE_REPLACE;
    /* Outside packages, equal content would have been a move, unless it is empty. */
    if (old->size != new->size || (old->size > 0 && !plan_entry(plan, added)->compared.member) ||
        !plan_has_bytes(plan, deleted, SIDE_OLD) || !plan_has_bytes(plan, added, SIDE_NEW))
        return true;
    Source *old_content = NULL, *new_content = NULL;
    bool equal = false;
    const bool ok = plan_open_content(plan, deleted, SIDE_OLD, &old_content, error) &&
                    plan_open_content(plan, added, SIDE_NEW, &new_content, error) &&
                    source_equal(old_content, new_content, &equal, work, error);
    source_release(old_content);
    source_release(new_content);
    if (ok && equal)
        *change = !old->mode_unknown && !new->mode_unknown && old->executable != new->executable
                      ? CHANGE_MODE
                      : CHANGE_NONE;
    return ok || error->kind != ERROR_CANCELLED;
}

static bool compare_match(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Reading *reading = context;
    Candidate *candidates = reading->pairing->candidates.items, *added = &candidates[index];
    return added->side == SIDE_OLD || added->match == NO_CANDIDATE ||
           pairing_compare(reading->plan, candidates[added->match].entry, added->entry,
                           &added->change, reading->work, error);
}

static void free_sketches(Pairing *pairing)
{
    for (size_t i = 0; i < pairing->candidates.count; i++)
        array_free(&pairing->candidates.items[i].sketch.features);
}

bool pairing_run(Pairing *pairing, const Plan *plan, PairingStage until, Work *work, Error *error)
{
    if (pairing->stage == STAGE_NAMES) {
        if (!settle_names(pairing, plan, work, error))
            return false;
        pairing->stage = STAGE_CONTENTS;
    }
    if (pairing->stage >= until)
        return true;
    Reading reading = {pairing, plan, work};
    const size_t count = pairing->candidates.count;
    if (pairing->reads && !(work_each(work, count, sketch_candidate, &reading, error) &&
                            pairing_match_sketches(pairing, plan, work, error)))
        return false;
    pairing->reads = false;
    free_sketches(pairing);
    if (!work_each(work, count, compare_match, &reading, error))
        return false;
    pairing->stage = STAGE_DONE;
    return true;
}

void pairing_apply(const Pairing *pairing, Plan *plan)
{
    const Candidate *candidates = pairing->candidates.items;
    for (size_t i = 0; i < pairing->candidates.count; i++)
        if (candidates[i].side == SIDE_NEW && candidates[i].match != NO_CANDIDATE)
            plan_set_counterpart(plan, candidates[i].entry,
                                 (Counterpart){.entry = candidates[candidates[i].match].entry,
                                               .change = (uint8_t)candidates[i].change});
}

void pairing_free(Pairing *pairing)
{
    free_sketches(pairing);
    array_free(&pairing->candidates);
}
