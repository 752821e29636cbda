/* Which outputs are copies, and of what; the rest go into a delta. */
#include "studio/build/compact_form.h"

/* A smaller file is not worth making the patch depend on one that it otherwise leaves alone. */
enum {
    UNCHANGED_LEAST_BYTES = 64
};

/* Among files with one content, the first in this order supplies the others. */
typedef enum {
    HOLDER_OLD_FILE,
    HOLDER_UNCHANGED_FILE,
    HOLDER_BASELESS_OUTPUT,
    HOLDER_OUTPUT,
} HolderKind;

typedef struct {
    Digest digest;
    HolderKind kind;
    uint32_t id; /* an unchanged file's entry, else an action */
} Holder;

typedef ARRAY(Holder) Holders;
typedef ARRAY(uint64_t) Sizes;

static int order_holders(const void *left_item, const void *right_item)
{
    const Holder *left = left_item, *right = right_item;
    const int order = digest_order(&left->digest, &right->digest);
    if (order != 0)
        return order;
    return left->kind != right->kind ? ORDER_OF(left->kind, right->kind)
                                     : ORDER_OF(left->id, right->id);
}

static int order_sizes(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

bool compact_form_may_rely_on(const Entry *entry)
{
    return entry->kind == NODE_FILE && !entry->compared.member &&
           entry->decision == DECISION_INCLUDE && entry->change == CHANGE_NONE &&
           !entry->decided.listed;
}

static bool add_unchanged_files(const Plan *plan, Sizes *sizes, Holders *holders, Work *work,
                                Error *error)
{
    array_sort(sizes, order_sizes);
    for (EntryId id = ROOT_ENTRY; sizes->count > 0 && id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        const Node *old = compact_form_may_rely_on(entry) ? plan_node(plan, id, SIDE_OLD) : NULL;
        if (!old || !bsearch(&old->size, sizes->items, sizes->count, sizeof old->size, order_sizes))
            continue;
        Holder holder = {.kind = HOLDER_UNCHANGED_FILE, .id = id};
        if (!tree_digest(plan->tree[SIDE_OLD], entry->node[SIDE_OLD], &holder.digest, work, error))
            return false;
        array_push(holders, holder);
    }
    return true;
}

static bool gather_holders(const PatchBuilder *builder, CompactOrigin *origins, Holders *holders,
                           Work *work, Error *error)
{
    const bool has_bases = !tree_is_listed(builder->plan->tree[SIDE_OLD]);
    Sizes sizes = {0};
    for (uint32_t i = 0; i < builder->script.actions.count; i++) {
        const Action *action = &builder->script.actions.items[i];
        origins[i].from = FROM_NOWHERE;
        origins[i].is_base = has_bases && action->old_hash.kind == DIGEST_SHA256 &&
                             plan_node(builder->plan, builder->entry_of[i], SIDE_OLD)->size > 0;
        if (origins[i].is_base)
            array_push(holders, (Holder){action->old_hash, HOLDER_OLD_FILE, i});
        if (!action_has_output(action))
            continue;
        const bool baseless = !has_bases || compact_stands_alone(action);
        array_push(holders, (Holder){action->new_hash,
                                     baseless ? HOLDER_BASELESS_OUTPUT : HOLDER_OUTPUT, i});
        if (!baseless && action->new_size >= UNCHANGED_LEAST_BYTES)
            array_push(&sizes, action->new_size);
    }
    const bool ok = add_unchanged_files(builder->plan, &sizes, holders, work, error);
    array_free(&sizes);
    return ok;
}

static void supply_output(PatchBuilder *builder, const Holder *supplier, const Holder *output,
                          CompactOrigin *origin)
{
    if (supplier == output) {
        origin->from = output->kind == HOLDER_OUTPUT ? FROM_MAIN_DELTA : FROM_BASELESS_DELTA;
    } else if (supplier->kind == HOLDER_UNCHANGED_FILE) {
        char *path = plan_path_text(builder->plan, supplier->id);
        origin->from = FROM_UNCHANGED_FILE;
        origin->path = arena_copy(&builder->script.strings, path);
        free(path);
    } else {
        origin->from = supplier->kind == HOLDER_OLD_FILE ? FROM_OLD_FILE : FROM_TWIN;
        origin->action = supplier->id;
    }
}

bool compact_form_choose_origins(PatchBuilder *builder, CompactOrigin *origins, Work *work,
                                 Error *error)
{
    Holders holders = {0};
    work_begin(work, "looking for copies", 0, 0);
    const bool ok = gather_holders(builder, origins, &holders, work, error);
    array_sort(&holders, order_holders);
    const Holder *first = NULL, *first_baseless = NULL;
    for (size_t i = 0; ok && i < holders.count; i++) {
        const Holder *holder = &holders.items[i];
        if (!first || !digest_equal(&first->digest, &holder->digest)) {
            first = holder;
            first_baseless = NULL;
        }
        if (holder->kind == HOLDER_BASELESS_OUTPUT) {
            first_baseless = first_baseless ? first_baseless : holder;
            supply_output(builder, first_baseless, holder, &origins[holder->id]);
        } else if (holder->kind == HOLDER_OUTPUT) {
            supply_output(builder, first, holder, &origins[holder->id]);
        }
    }
    array_free(&holders);
    return ok;
}
