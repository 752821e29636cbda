/* Opening packages in a plan, and comparing their members by content. */
#include <stdatomic.h>

#include "core/base/limits.h"
#include "core/io/buffered.h"
#include "studio/formats/formats.h"
#include "studio/plan/stages.h"
#include "studio/tree/graft.h"

/* A system call for each small member would take longer than all the rest. */
enum {
    SMALL_MEMBER_BYTES = 1024,
    WINDOW_BYTES = 8192
};

typedef struct {
    Plan *plan;
    Work *work;
    PackageBudget budget[SIDE_COUNT];
} Opening;

typedef struct {
    const Opening *opening;
    EntryList members; /* as they lie in the package */
    Containers containers;
    Containers *windows;            /* on those, for each thread */
    bool verify;                    /* decode the members that differ, to find damage */
    _Atomic uint64_t *recompressed; /* bytes of equal members that are compressed anew */
} MemberComparison;

bool members_open_side(Tree *tree, Source *file, Work *work, Error *error)
{
    tree->package = source_retain(file);
    Package *package = NULL;
    const bool ok = package_open(tree->package, tree->reading, NULL, &package, work, error) &&
                    package_graft_side(package, tree, error);
    package_free(package);
    return ok || (error->kind == ERROR_FORMAT &&
                  error_prefix(error, "%s: cannot be unpacked", file->name));
}

static const Stored *stored_of(const Plan *plan, EntryId entry, Side side)
{
    return &plan->tree[side]->stored.items[plan_node(plan, entry, side)->stored];
}

static Source *open_member(const Plan *plan, EntryId entry, const Containers *containers, Side side)
{
    const NodeId node = plan_entry(plan, entry)->node[side];
    return node == NO_NODE ? NULL
                           : tree_open_member(plan->tree[side], node, containers->side[side]);
}

static const Containers *windows_of(const MemberComparison *comparison, unsigned thread)
{
    Containers *windows = &comparison->windows[thread];
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!windows->side[side])
            windows->side[side] = window_open_of(comparison->containers.side[side], WINDOW_BYTES);
    return windows;
}

static bool members_equal(const MemberComparison *comparison, EntryId id, unsigned thread,
                          bool *equal, Error *error)
{
    const Plan *plan = comparison->opening->plan;
    Work *work = comparison->opening->work;
    const Containers *containers = &comparison->containers;
    const Stored *old = stored_of(plan, id, SIDE_OLD), *new = stored_of(plan, id, SIDE_NEW);
    *equal = false;
    if (old->size != new->size || (old->has_crc && new->has_crc && old->crc != new->crc))
        return true;
    const Containers *stored =
        new->stored_size <= SMALL_MEMBER_BYTES ? windows_of(comparison, thread) : containers;
    if (old->codec == new->codec && old->decoder == new->decoder &&
        old->stored_size == new->stored_size &&
        !source_ranges_equal(stored->side[SIDE_OLD], old->offset, stored->side[SIDE_NEW],
                             new->offset, new->stored_size, equal, work, error))
        return false;
    if (*equal)
        return true;
    Source *old_content = open_member(plan, id, containers, SIDE_OLD);
    Source *new_content = open_member(plan, id, containers, SIDE_NEW);
    const bool ok = source_equal(old_content, new_content, equal, work, error);
    if (*equal && new->codec != CODEC_NONE)
        *comparison->recompressed += new->stored_size;
    source_release(old_content);
    source_release(new_content);
    return ok;
}

static bool inspect_changed_member(const MemberComparison *comparison, EntryId id, Error *error)
{
    Plan *plan = comparison->opening->plan;
    for (Side side = 0; comparison->verify && side < SIDE_COUNT; side++)
        if (plan_node(plan, id, side) &&
            !stored_verify(comparison->containers.side[side], stored_of(plan, id, side),
                           plan_name(plan, id), comparison->opening->work, error))
            return false;
    if (plan_entry(plan, id)->compared.object)
        return true;
    const PackageFormat *format = NULL;
    Source *content = open_member(plan, id, &comparison->containers, SIDE_NEW);
    const bool ok = plan_entry(plan, id)->kind != NODE_FILE ||
                    package_recognise(content, &current_reading, &format, error);
    plan_edit(plan, id)->package = format ? PACKAGE_CLOSED : PACKAGE_NO;
    source_release(content);
    return ok;
}

static bool compare_member(void *context, size_t index, unsigned thread, Error *error)
{
    const MemberComparison *comparison = context;
    Plan *plan = comparison->opening->plan;
    const EntryId id = comparison->members.items[index];
    Entry *entry = plan_edit(plan, id);
    const Node *old = plan_node(plan, id, SIDE_OLD), *new = plan_node(plan, id, SIDE_NEW);
    if (old && new) {
        bool equal = false;
        if (!members_equal(comparison, id, thread, &equal, error))
            return false;
        if (!equal)
            entry->change = CHANGE_REPLACE;
        else if (!old->mode_unknown && !new->mode_unknown && old->executable != new->executable)
            entry->change = CHANGE_MODE;
    }
    return (!entry_brings_content(entry) || inspect_changed_member(comparison, id, error)) &&
           work_advance(comparison->opening->work, 1, 0, error);
}

static bool compare_members(MemberComparison *comparison, Error *error)
{
    Work *work = comparison->opening->work;
    const unsigned threads = work_threads(work);
    comparison->windows = memory_zeroed(threads, sizeof *comparison->windows);
    const bool ok = work_each(work, comparison->members.count, compare_member, comparison, error);
    for (unsigned thread = 0; thread < threads; thread++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            source_release(comparison->windows[thread].side[side]);
    memory_free(comparison->windows);
    return ok;
}

static int order_as_stored(uint32_t left, uint32_t right, const void *context)
{
    const Plan *plan = context;
    const Side left_side = plan_node(plan, left, SIDE_OLD) ? SIDE_OLD : SIDE_NEW;
    const Side right_side = plan_node(plan, right, SIDE_OLD) ? SIDE_OLD : SIDE_NEW;
    return left_side != right_side ? ORDER_OF(left_side, right_side)
                                   : ORDER_OF(stored_of(plan, left, left_side)->offset,
                                              stored_of(plan, right, right_side)->offset);
}

/* In the order of names, a package in a feed would cost a whole block for each small member. */
static EntryList list_as_stored(const Plan *plan, EntryRange range)
{
    EntryList members = {0};
    for (EntryId id = range.first; id < range.end; id++)
        if (plan_entry(plan, id)->kind != NODE_FOLDER)
            array_push(&members, id);
    sort_indices(members.items, members.count, order_as_stored, plan);
    return members;
}

/* Turns an ERROR_FORMAT into a note on the entry. Any other error stands. */
static bool note_plain_file(Plan *plan, EntryId entry, const char *which, const Error *error)
{
    if (error->kind != ERROR_FORMAT)
        return false;
    array_push(&plan->notes, (EntryNote){entry, string_format("taken as a plain file: %s%s", which,
                                                              error->message)});
    return true;
}

/* Leaves `*package` NULL for a plain file. */
static bool read_package(Opening *opening, Source *content, Side side, Package **package,
                         Error *error)
{
    const PackageFormat *format = NULL;
    const PackageReading *reading = opening->plan->tree[side]->reading;
    return !content || (package_recognise(content, reading, &format, error) &&
                        (!format || formats_open_in_tree(content, reading, &opening->budget[side],
                                                         package, opening->work, error)));
}

static bool graft(Plan *plan, EntryId id, const Package *package, Side side, Error *error)
{
    return !package ||
           package_graft(package, plan->tree[side], plan_entry(plan, id)->node[side], error);
}

/* Of a new package whose old side cannot be read, members are known but cannot be decided. */
static bool open_old_side(Opening *opening, EntryId id, Source *content, const Package *new,
                          Package **old, Error *error)
{
    if (read_package(opening, content, SIDE_OLD, old, error) &&
        (!*old || !new || (*old)->format == new->format ||
         error_format(error, "it has another format")) &&
        graft(opening->plan, id, *old, SIDE_OLD, error))
        return true;
    package_free(*old);
    *old = NULL;
    plan_edit(opening->plan, id)->opened.indivisible = true;
    return note_plain_file(opening->plan, id, new ? "in the old tree, " : "", error);
}

static void forget_members(Plan *plan, EntryId id, size_t entries_before)
{
    plan->entries.count = entries_before;
    Entry *entry = plan_edit(plan, id);
    entry->child_count = 0;
    entry->opened.both_open = entry->opened.bundle = false;
    entry->package = PACKAGE_NO;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (entry->node[side] != NO_NODE)
            plan->tree[side]->nodes.items[entry->node[side]].child_count = 0;
}

static bool open_package(Opening *opening, EntryId id, const Containers *contents, Error *error);

static bool open_nested(Opening *opening, EntryRange range, const Containers *containers,
                        Error *error)
{
    bool ok = true;
    for (EntryId id = range.first; ok && id < range.end; id++) {
        if (plan_entry(opening->plan, id)->package != PACKAGE_CLOSED)
            continue;
        const Containers contents = {{open_member(opening->plan, id, containers, SIDE_OLD),
                                      open_member(opening->plan, id, containers, SIDE_NEW)}};
        ok = open_package(opening, id, &contents, error);
        source_release(contents.side[SIDE_OLD]);
        source_release(contents.side[SIDE_NEW]);
    }
    return ok;
}

static bool compare_packages(Opening *opening, EntryId id, const Package *old, const Package *new,
                             Error *error)
{
    Plan *plan = opening->plan;
    plan_edit(plan, id)->opened.bundle = (new ? new : old)->format->linked_members;
    const EntryRange range = merge_descendants(plan, id);
    Entry *entry = plan_edit(plan, id);
    entry->opened.indivisible |= entry->opened.bundle;
    entry->package = PACKAGE_OPEN;
    entry->opened.both_open = old && new;
    if (!entry_brings_content(entry))
        return true;
    _Atomic uint64_t recompressed = 0;
    MemberComparison comparison = {
        .recompressed = &recompressed,
        .opening = opening,
        .members = list_as_stored(plan, range),
        .containers = {{old ? old->source : NULL, new ? new->source : NULL}},
        .verify = entry->opened.both_open};
    const bool compared = compare_members(&comparison, error);
    array_free(&comparison.members);
    if (!compared)
        return false;
    entry->opened.repacked = entry->opened.both_open;
    for (EntryId member = range.first; member < range.end; member++)
        entry->opened.repacked &= plan_entry(plan, member)->change == CHANGE_NONE;
    if (entry->opened.bundle)
        return true;
    return (!old || !new || packing_assess(plan, id, old, new, recompressed, error)) &&
           moves_find_twins(plan, range, &comparison.containers, opening->work, error) &&
           open_nested(opening, range, &comparison.containers, error);
}

static bool check_nesting(const Plan *plan, EntryId id, Error *error)
{
    unsigned depth = 1;
    while ((id = plan_container(plan, id)) != NO_ENTRY)
        depth++;
    return depth <= LIMIT_PACKAGE_NESTING ||
           error_format(error, "packages are nested deeper than the limit of %d",
                        LIMIT_PACKAGE_NESTING);
}

static bool open_package(Opening *opening, EntryId id, const Containers *contents, Error *error)
{
    Plan *plan = opening->plan;
    const size_t entries_before = plan->entries.count;
    Package *old = NULL, *new = NULL;
    plan_edit(plan, id)->package = PACKAGE_NO;
    bool ok = read_package(opening, contents->side[SIDE_NEW], SIDE_NEW, &new, error);
    if (ok && (new || !contents->side[SIDE_NEW]))
        ok = (!new || check_nesting(plan, id, error)) &&
             (!new || new->format->linked_members ||
              packing_find_whole(plan, id, contents, opening->work, error)) &&
             graft(plan, id, new, SIDE_NEW, error) &&
             open_old_side(opening, id, contents->side[SIDE_OLD], new, &old, error) &&
             ((!old && !new) || compare_packages(opening, id, old, new, error));
    package_free(old);
    package_free(new);
    if (ok)
        return true;
    forget_members(plan, id, entries_before);
    plan_edit(plan, id)->opened.refused = error->kind == ERROR_FORMAT;
    return note_plain_file(plan, id, "", error);
}

/* Without one side's bytes, no member can be taken from it or compared with it. */
static void make_indivisible(Plan *plan, EntryId id)
{
    plan_edit(plan, id)->opened.indivisible = true;
    if (plan_entry(plan, id)->change == CHANGE_REPLACE)
        array_push(&plan->notes, (EntryNote){id, string_copy("ships whole: the old side has no "
                                                             "bytes to compare its members with")});
}

bool members_open(Plan *plan, EntryId entry, Work *work, Error *error)
{
    Opening opening = {.plan = plan, .work = work};
    Containers contents = {0};
    if (plan_node(plan, entry, SIDE_NEW) && !plan_has_bytes(plan, entry, SIDE_NEW)) {
        plan_edit(plan, entry)->package = PACKAGE_NO;
        return true;
    }
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        if (!plan_has_bytes(plan, entry, side))
            continue;
        opening.budget[side] = package_budget(&current_reading, plan_node(plan, entry, side)->size);
        ok = plan_open_content(plan, entry, side, &contents.side[side], error);
    }
    ok = ok && open_package(&opening, entry, &contents, error);
    const NodeId old = plan_entry(plan, entry)->node[SIDE_OLD];
    if (ok && plan_entry(plan, entry)->package == PACKAGE_OPEN && old != NO_NODE &&
        !tree_has_bytes(plan->tree[SIDE_OLD], old))
        make_indivisible(plan, entry);
    source_release(contents.side[SIDE_OLD]);
    source_release(contents.side[SIDE_NEW]);
    return ok;
}
