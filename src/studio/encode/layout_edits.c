#include "studio/encode/layout_edits.h"

#include "studio/encode/batch.h"

/* What became known of one member of the target. */
typedef struct {
    uint32_t old_member;
    bool same;
} Match;

static bool contents_equal(const Batch *batch, uint32_t old_member, uint32_t new_member,
                           bool *equal, Error *error)
{
    const Stored *before = &batch->old->members.items[old_member].stored;
    const Stored *after = &batch->target->members.items[new_member].stored;
    *equal = false;
    if (before->size != after->size)
        return true;
    if (!batch_stored_equal(batch, old_member, new_member, equal, error))
        return false;
    /* Different CRCs prove a difference; equal ones prove nothing. */
    if (*equal || (before->has_crc && after->has_crc && before->crc != after->crc))
        return true;
    Source *left = package_open_member_through(batch->old, old_member, batch->old_window);
    Source *right = package_open_member_through(batch->target, new_member, batch->target_window);
    const bool ok = source_equal(left, right, equal, batch->work, error);
    source_release(left);
    source_release(right);
    return ok;
}

static bool match_batch(void *context, const Batch *batch, Error *error)
{
    Match *matches = context;
    for (size_t place = batch->first; place < batch->stop; place++) {
        const uint32_t member = batch->target->by_offset[place];
        Match *match = &matches[member];
        match->old_member = package_find(batch->old, batch->target->members.items[member].name);
        if (match->old_member != NO_MEMBER &&
            !contents_equal(batch, match->old_member, member, &match->same, error))
            return false;
    }
    return true;
}

static void list_edits(const Package *old, const Package *target, const Match *matches,
                       MemberEdits *edits)
{
    for (size_t rank = 0; rank < target->members.count; rank++) {
        const uint32_t member = target->by_name[rank];
        if (matches[member].old_member == NO_MEMBER)
            array_push(edits, (MemberEdit){NO_MEMBER, member});
    }
    for (size_t rank = 0; rank < old->members.count; rank++) {
        const uint32_t member = old->by_name[rank];
        if (package_find(target, old->members.items[member].name) == NO_MEMBER)
            array_push(edits, (MemberEdit){member, NO_MEMBER});
    }
    for (size_t rank = 0; rank < target->members.count; rank++) {
        const uint32_t member = target->by_name[rank];
        if (matches[member].old_member != NO_MEMBER && !matches[member].same)
            array_push(edits, (MemberEdit){matches[member].old_member, member});
    }
}

bool layout_find_edits(const Package *old, const Package *target, MemberEdits *edits, Work *work,
                       Error *error)
{
    Match *matches = memory_zeroed(target->members.count, sizeof *matches);
    const bool ok = batch_each(old, target, match_batch, matches, work, error);
    if (ok)
        list_edits(old, target, matches, edits);
    free(matches);
    return ok;
}
