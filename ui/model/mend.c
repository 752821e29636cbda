#include "ui/model/mend.h"

#include "ui/model/walk.h"

static bool is_at_top(const Mend *mend, EntryId entry)
{
    return walk_is_within(mend->plan, entry, mend->top) ||
           walk_line_is_within(mend->plan, walk_line_of(mend->plan, entry), mend->top);
}

static void add_once(EntryList *list, EntryId entry)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == entry)
            return;
    array_push(list, entry);
}

bool mend_find_missing(void *context, Work *work, Error *error)
{
    Mend *mend = context;
    BrokenReferences broken = {0};
    const bool ok = references_find_broken(mend->plan, &broken, work, error);
    mend->missing.count = 0;
    for (size_t i = 0; ok && i < broken.count; i++) {
        const BrokenReference *reference = &broken.items[i];
        if (mend->rounds == 0 && !is_at_top(mend, reference->user) &&
            !is_at_top(mend, reference->needed))
            array_push(&mend->others, *reference);
        else if (!references_contain(&mend->others, reference))
            add_once(&mend->missing, reference_held_end(mend->plan, reference));
    }
    mend->rounds++;
    array_free(&broken);
    return ok;
}

void mend_free(Mend *mend)
{
    array_free(&mend->others);
    array_free(&mend->missing);
}
