#include "studio/bundles/numbers.h"

#include <string.h>

#include "core/base/text.h"
#include "studio/bundles/attributes.h"

Finder finder_new(const Ledger *ledger, const Ledger *skipped)
{
    Finder finder = {.ledger = ledger};
    for (uint32_t i = 0; i < ledger->rows.count; i++) {
        Buffer name = {0};
        text_fold(&name, ledger->rows.items[i].name);
        if (!skipped || !ledger_find(skipped, ledger->rows.items[i].name))
            array_push(&finder.folded.rows,
                       (LedgerRow){.name = arena_copy(&finder.folded.strings, buffer_text(&name)),
                                   .number = i});
        buffer_free(&name);
    }
    ledger_index(&finder.folded);
    return finder;
}

LedgerRow *finder_find(const Finder *finder, const char *name)
{
    LedgerRow *exact = ledger_find(finder->ledger, name);
    if (exact)
        return exact;
    Buffer folded = {0};
    text_fold(&folded, name);
    const LedgerRow *alike = ledger_find(&finder->folded, buffer_text(&folded));
    buffer_free(&folded);
    return alike ? &finder->ledger->rows.items[alike->number] : NULL;
}

bool numbers_adopt(BundleFolder *folder)
{
    Finder listed = finder_new(&folder->listed, NULL), earlier = finder_new(&folder->earlier, NULL);
    bool adopted = false;
    for (size_t i = 0; i < folder->numbers.rows.count; i++) {
        LedgerRow *row = &folder->numbers.rows.items[i];
        if (row->md5.kind != DIGEST_NONE || row->unproved)
            continue;
        const LedgerRow *now = finder_find(&listed, row->name),
                        *before = finder_find(&earlier, row->name);
        /* If the two lists differ, nothing shows whether the script's bump was ever made. */
        row->unproved = !now || (before && !digest_equal(&before->md5, &now->md5));
        if (now && !row->unproved)
            row->md5 = now->md5;
        adopted = true;
    }
    ledger_free(&listed.folded);
    ledger_free(&earlier.folded);
    return adopted;
}

/* Refuses bundles that clients on Windows and macOS could not tell apart. */
static bool check_distinct(const BundleFolder *folder, Error *error)
{
    Finder finder = finder_new(&folder->present, NULL);
    const Ledger *folded = &finder.folded;
    bool ok = true;
    for (size_t i = 1; ok && i < folded->by_name.count; i++) {
        const LedgerRow *one = &folded->rows.items[folded->by_name.items[i - 1]],
                        *other = &folded->rows.items[folded->by_name.items[i]];
        if (strcmp(one->name, other->name) == 0)
            ok = error_set(
                error,
                "%s: %s and %s differ only in letter case, and would share a number; remove one",
                folder->path, folder->present.rows.items[one->number].name,
                folder->present.rows.items[other->number].name);
    }
    ledger_free(&finder.folded);
    return ok;
}

static void add_state(BundlePreview *outcome, const char *name, BundleState state)
{
    state.name = arena_copy(&outcome->names, name);
    array_push(&outcome->bundles, state);
}

static int order_states(const void *left, const void *right)
{
    return strcmp(((const BundleState *)left)->name, ((const BundleState *)right)->name);
}

static bool advance_row(const BundleFolder *folder, size_t bundle, LedgerRow *row,
                        BundlePreview *outcome, Error *error)
{
    const LedgerRow *present = &folder->present.rows.items[bundle];
    const bool same = digest_equal(&row->md5, &present->md5);
    if (!same && row->number == INT32_MAX)
        return error_set(error, "%s: its number cannot go higher in a client", present->name);
    add_state(outcome, present->name,
              (BundleState){.change = same ? BUNDLE_SAME : BUNDLE_BUMPED,
                            .number = row->number,
                            .next_number = row->number + !same,
                            .size = folder->sizes[bundle]});
    row->number += !same;
    row->md5 = present->md5;
    row->unproved = false;
    return true;
}

bool numbers_advance(BundleFolder *folder, BundlePreview *outcome, bool *changed, Error *error)
{
    Ledger *numbers = &folder->numbers;
    const size_t known = numbers->rows.count;
    Finder finder = finder_new(numbers, &folder->present);
    const LedgerElement usual = ledger_usual_row(numbers);
    const char **live_name = memory_zeroed(known, sizeof *live_name);
    bool ok = check_distinct(folder, error);
    for (size_t i = 0; ok && i < folder->present.rows.count; i++) {
        const LedgerRow *bundle = &folder->present.rows.items[i];
        LedgerRow *row = finder_find(&finder, bundle->name);
        *changed |=
            !row || !digest_equal(&row->md5, &bundle->md5) || strcmp(row->name, bundle->name) != 0;
        if (row) {
            live_name[row - numbers->rows.items] = bundle->name;
            ok = advance_row(folder, i, row, outcome, error);
        } else {
            const LedgerElement element = attributes_for_new_row(numbers, usual, folder->sizes[i]);
            array_push(&numbers->rows, (LedgerRow){.name = bundle->name,
                                                   .md5 = bundle->md5,
                                                   .number = 1,
                                                   .element = element});
            add_state(
                outcome, bundle->name,
                (BundleState){.change = BUNDLE_ADDED, .next_number = 1, .size = folder->sizes[i]});
        }
    }
    for (size_t i = 0; i < known; i++) {
        LedgerRow *row = &numbers->rows.items[i];
        if (live_name[i])
            row->name = live_name[i];
        else
            add_state(outcome, row->name,
                      (BundleState){.change = BUNDLE_REMOVED,
                                    .number = row->number,
                                    .next_number = row->number});
    }
    ledger_index(numbers);
    array_sort(&outcome->bundles, order_states);
    ledger_free(&finder.folded);
    free(live_name);
    return ok;
}
