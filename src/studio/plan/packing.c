/* What rebuilding a changed package may cost in the folder form, besides its changed members. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/formats/formats.h"
#include "studio/plan/stages.h"

enum {
    SAMPLED_MEMBERS = 16,
    /* The most that a Layout takes for a member with another header, or in another place. */
    NEW_HEADER_BYTES = 16,
    NEW_PLACE_BYTES = 24,
    /* What a directory holds for a member, besides what its header has too. */
    RECORD_BYTES = 64,
};

static const Member *member_at(const Package *package, size_t place)
{
    return &package->members.items[package->by_offset[place]];
}

static uint64_t header_size(const Member *member)
{
    return member->stored.offset - member->start;
}

static bool sample_member(const Package *old, const Package *new, size_t place, uint64_t *bytes,
                          Error *error)
{
    const Member *after = member_at(new, place);
    const uint32_t index = package_find(old, after->name);
    if (index == NO_MEMBER)
        return true;
    const Member *before = &old->members.items[index];
    const uint32_t neighbour =
        place > 0 ? package_find(old, member_at(new, place - 1)->name) : NO_MEMBER;
    if (neighbour != NO_MEMBER && old->members.items[neighbour].start > before->start)
        *bytes += 2 * (uint64_t)NEW_PLACE_BYTES; /* a shuffle turns only every other pair */
    bool same = header_size(before) == header_size(after);
    if (same && !source_ranges_equal(old->source, before->start, new->source, after->start,
                                     header_size(after), &same, NULL, error))
        return false;
    *bytes += same ? 0 : NEW_HEADER_BYTES;
    return true;
}

/* Such as a program in front of the members, or a signature behind them. */
static uint64_t loose_bytes(const Package *package)
{
    uint64_t explained = 0;
    for (size_t i = 0; i < package->members.count; i++) {
        const Member *member = &package->members.items[i];
        explained +=
            member->stored.stored_size + header_size(member) + RECORD_BYTES + strlen(member->name);
    }
    return package->source->size - MIN(explained, package->source->size);
}

static bool find_frame_doubt(const Package *old, const Package *new, uint64_t *doubt, Error *error)
{
    const size_t count = new->members.count, samples = MIN(count, (size_t)SAMPLED_MEMBERS);
    uint64_t sampled = 0;
    for (size_t i = 0; i < samples; i++)
        if (!sample_member(old, new, (2 * i + 1) * count / (2 * samples), &sampled, error))
            return false;
    *doubt = loose_bytes(new) + (samples > 0 ? sampled * count / samples : 0);
    return true;
}

static bool may_ship_by_members(const Entry *entry)
{
    return !entry->compared.member && entry->change == CHANGE_REPLACE;
}

/* What the first release took as a plain file ships whole. */
bool packing_find_whole(Plan *plan, EntryId id, const Containers *files, Work *work, Error *error)
{
    if (!may_ship_by_members(plan_entry(plan, id)) || !files->side[SIDE_OLD])
        return true;
    bool opens = true;
    for (Side side = 0; opens && side < SIDE_COUNT; side++) {
        Package *package = NULL;
        opens = package_open(files->side[side], &format_1_reading, NULL, &package, work, error);
        package_free(package);
    }
    plan_edit(plan, id)->opened.ships_whole = !opens;
    return opens || error->kind == ERROR_FORMAT;
}

bool packing_assess(Plan *plan, EntryId id, const Package *old, const Package *new,
                    uint64_t recompressed, Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    if (!may_ship_by_members(entry) || entry->opened.indivisible || entry->child_count == 0)
        return true;
    uint64_t frame = 0;
    if (!entry->opened.ships_whole && !find_frame_doubt(old, new, &frame, error))
        return false;
    while (plan->packing_doubts.count <= entry->tally)
        array_push(&plan->packing_doubts, 0);
    plan->packing_doubts.items[entry->tally] = frame + recompressed;
    return true;
}
