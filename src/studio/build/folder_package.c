/* A package in the folder form: member actions with a Layout, or the whole file. */
#include "core/io/scratch.h"
#include "core/package/format.h"
#include "core/package/layout.h"
#include "studio/build/clearing.h"
#include "studio/build/folder_form.h"
#include "studio/build/target.h"
#include "studio/encode/layout_edits.h"
#include "studio/encode/layout_write.h"
#include "studio/formats/formats.h"

typedef struct {
    PatchBuilder *builder;
    EntryId entry;
    Work *work;
    Package *old, *target;
    MemberEdits edits;
    bool *forced[SIDE_COUNT]; /* by member of the old package, and of the target */
    Source *layout;           /* NULL if the package is to ship whole */
} Patching;

/* A forced member is listed even if it is unchanged. */
static void mark_forced_members(Patching *patching, Package *const named[SIDE_COUNT])
{
    const Plan *plan = patching->builder->plan;
    bool *edited = memory_zeroed(patching->target->members.count, sizeof(bool));
    for (size_t i = 0; i < patching->edits.count; i++)
        if (patching->edits.items[i].new_member != NO_MEMBER)
            edited[patching->edits.items[i].new_member] = true;
    for (EntryId id = patching->entry;
         (id = target_next_member(plan, patching->entry, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        if (!entry->decided.listed || plan_tally(plan, id).forced == 0)
            continue;
        const uint32_t old = target_find_member(plan, id, SIDE_OLD, named[SIDE_OLD]);
        const uint32_t new = target_find_member(plan, id, SIDE_NEW, named[SIDE_NEW]);
        if (new == NO_MEMBER && old != NO_MEMBER)
            patching->forced[SIDE_OLD][old] = true;
        if (new == NO_MEMBER)
            continue;
        patching->forced[SIDE_NEW][new] = true;
        if (!edited[new] && old != NO_MEMBER)
            array_push(&patching->edits, (MemberEdit){old, new});
    }
    free(edited);
}

/* The plan may name a zip's members otherwise than the patch does, but it numbers them alike. */
static bool list_forced_members(Patching *patching, Error *error)
{
    const Plan *plan = patching->builder->plan;
    if (plan_tally(plan, patching->entry).forced == 0)
        return true;
    Package *named[SIDE_COUNT] = {patching->old, patching->target};
    Package *reopened[SIDE_COUNT] = {NULL, NULL};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        if (named[side]->format != &zip_format)
            continue;
        ok = formats_open_in_tree(named[side]->source, plan->tree[side]->reading, NULL,
                                  &reopened[side], patching->work, error);
        if (ok && reopened[side]->format == &zip_format)
            named[side] = reopened[side];
    }
    if (ok)
        mark_forced_members(patching, named);
    package_free(reopened[SIDE_OLD]);
    package_free(reopened[SIDE_NEW]);
    return ok;
}

/* An updater that unpacks the package meets the same obstacles as one that works on a folder. */
static void put_clearing_deletes_first(Patching *patching)
{
    Additions additions = {0};
    MemberEdits *edits = &patching->edits, first = {0}, rest = {0};
    for (size_t i = 0; i < edits->count; i++)
        if (edits->items[i].old_member == NO_MEMBER)
            additions_add(&additions,
                          patching->target->members.items[edits->items[i].new_member].name);
    additions_finish(&additions);
    for (size_t i = 0; i < edits->count; i++) {
        const MemberEdit edit = edits->items[i];
        const bool clears =
            edit.new_member == NO_MEMBER &&
            additions_blocked_by(&additions, patching->old->members.items[edit.old_member].name);
        MemberEdits *list = clears ? &first : &rest;
        array_push(list, edit);
    }
    for (size_t i = 0; i < rest.count; i++)
        array_push(&first, rest.items[i]);
    array_free(&rest);
    array_free(edits);
    *edits = first;
    additions_free(&additions);
}

static bool is_mapped(const Patching *patching)
{
    return patching->old->reading != &format_1_reading;
}

static bool produce_layout(void *context, Sink sink, Error *error)
{
    const Patching *patching = context;
    return (!is_mapped(patching) || layout_write_map(patching->old, sink, error)) &&
           layout_write(patching->old, patching->target, &patching->edits,
                        !patching->builder->options->no_recompress, sink, patching->work, error);
}

static bool whole_is_better(const Patching *patching)
{
    uint64_t by_members = patching->layout ? patching->layout->size : 0;
    for (size_t i = 0; i < patching->edits.count; i++)
        if (patching->edits.items[i].new_member != NO_MEMBER)
            by_members +=
                patching->target->members.items[patching->edits.items[i].new_member].stored.size;
    return !patching->builder->options->members &&
           patching->target->source->size + PLAN_WHOLE_PACKAGE_SAVING <= by_members;
}

static bool open_both(Patching *patching, Source *old, Source *target,
                      const PackageReading *reading, Error *error)
{
    package_free(patching->old);
    patching->old = NULL;
    return package_open(old, reading, NULL, &patching->old, patching->work, error) &&
           package_open(target, reading, NULL, &patching->target, patching->work, error);
}

/* What format 1 does not open needs a newer updater, so only --members asks for that. */
static bool prepare_members(Patching *patching, Source *target, Error *error)
{
    Source *old = NULL;
    const bool ok =
        plan_open_content(patching->builder->plan, patching->entry, SIDE_OLD, &old, error) &&
        (open_both(patching, old, target, &format_1_reading, error) ||
         (error->kind == ERROR_FORMAT && patching->builder->options->members &&
          open_both(patching, old, target, patching->builder->plan->tree[SIDE_NEW]->reading,
                    error))) &&
        layout_find_edits(patching->old, patching->target, &patching->edits, patching->work, error);
    source_release(old);
    if (!ok)
        return false;
    patching->forced[SIDE_OLD] = memory_zeroed(patching->old->members.count, sizeof(bool));
    patching->forced[SIDE_NEW] = memory_zeroed(patching->target->members.count, sizeof(bool));
    if (!list_forced_members(patching, error))
        return false;
    put_clearing_deletes_first(patching);
    return whole_is_better(patching) ||
           scratch_spool("Layout", produce_layout, patching, &patching->layout, NULL, error);
}

static bool add_member_action(Patching *patching, MemberEdit edit, Payloads *payloads, Error *error)
{
    Script *script = &patching->builder->script;
    const Member *old =
        edit.old_member == NO_MEMBER ? NULL : &patching->old->members.items[edit.old_member];
    Action action = action_new(ACTION_DELETE, NULL);
    bool ok = true;
    if (old) {
        action.path = arena_copy(&script->strings, old->name);
        action.forced = patching->forced[SIDE_OLD][edit.old_member];
    }
    if (edit.new_member != NO_MEMBER) {
        Source *content = package_open_member(patching->target, edit.new_member);
        action.kind = old ? ACTION_REPLACE : ACTION_ADD;
        action.path =
            arena_copy(&script->strings, patching->target->members.items[edit.new_member].name);
        action.forced = patching->forced[SIDE_NEW][edit.new_member];
        ok = payloads_add(payloads, content, &action.payload, &action.new_hash, patching->work,
                          error);
        source_release(content);
    }
    array_push(&script->members, action);
    return ok && work_advance(patching->work, 1, 0, error);
}

static bool ship_members(Patching *patching, Action *action, Payloads *payloads, Error *error)
{
    PatchBuilder *builder = patching->builder;
    const size_t number = (size_t)(action - builder->script.actions.items);
    if (is_mapped(patching))
        array_push(&builder->mapped, number);
    else if (patching->target->format != &zip_format)
        array_push(&builder->beyond_zip, number);
    action->kind = ACTION_PACKAGE;
    action->first_member = (uint32_t)builder->script.members.count;
    action->member_count = (uint32_t)patching->edits.count;
    for (size_t i = 0; i < patching->edits.count; i++)
        if (!add_member_action(patching, patching->edits.items[i], payloads, error))
            return false;
    return payloads_add(payloads, patching->layout, &action->payload, &action->layout_hash,
                        patching->work, error) &&
           (action->new_hash.kind != DIGEST_NONE ||
            digest_of_source(DIGEST_SHA256, patching->target->source, &action->new_hash,
                             patching->work, error));
}

/* Leaves `*format` NULL for what is a plain file to the patch's reader. */
static bool find_format(const Plan *plan, EntryId entry, Side side, const PackageFormat **format,
                        Work *work, Error *error)
{
    Source *content = NULL;
    Package *package = NULL;
    const bool ok = plan_open_content(plan, entry, side, &content, error) &&
                    package_open(content, &format_1_reading, NULL, &package, work, error);
    *format = ok ? package->format : NULL;
    package_free(package);
    source_release(content);
    return ok || error->kind == ERROR_FORMAT;
}

bool folder_form_find_packages(const PatchBuilder *builder, bool *found, Work *work, Error *error)
{
    for (size_t i = 0; i < builder->script.actions.count; i++) {
        const Action *action = &builder->script.actions.items[i];
        const EntryId id = builder->entry_of[i];
        const Entry *entry = plan_entry(builder->plan, id);
        const bool may_patch = !entry->decided.composed && action->kind == ACTION_REPLACE &&
                               !action->forced && entry->opened.both_open &&
                               !entry->opened.indivisible;
        const PackageFormat *formats[SIDE_COUNT] = {NULL, NULL};
        for (Side side = 0; may_patch && side < SIDE_COUNT; side++)
            if (!find_format(builder->plan, id, side, &formats[side], work, error))
                return false;
        found[i] = entry->decided.composed || (may_patch && builder->options->members) ||
                   (formats[SIDE_OLD] && formats[SIDE_OLD] == formats[SIDE_NEW]);
    }
    return true;
}

bool folder_form_add_package(PatchBuilder *builder, size_t index, Payloads *payloads, Work *work,
                             Error *error)
{
    Action *action = &builder->script.actions.items[index];
    Patching patching = {.builder = builder, .entry = builder->entry_of[index], .work = work};
    Source *target = NULL;
    if (!target_open(builder->plan, patching.entry, &target, work, error))
        return false;
    action->new_size = target->size;
    const bool may_patch =
        !action->forced && plan_entry(builder->plan, patching.entry)->opened.both_open;
    /* What cannot be taken apart after all still ships exactly as a whole. */
    bool ok =
        !may_patch || prepare_members(&patching, target, error) || error->kind == ERROR_FORMAT;
    if (ok && patching.layout && !whole_is_better(&patching))
        ok = ship_members(&patching, action, payloads, error);
    else if (ok)
        ok = payloads_add(payloads, target, &action->payload, &action->new_hash, work, error);
    source_release(patching.layout);
    free(patching.forced[SIDE_OLD]);
    free(patching.forced[SIDE_NEW]);
    array_free(&patching.edits);
    package_free(patching.old);
    package_free(patching.target);
    source_release(target);
    return ok;
}
