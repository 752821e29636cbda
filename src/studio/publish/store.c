#include "studio/publish/store.h"

#include "studio/publish/store_draft.h"
#include "studio/tree/feed_files.h"

typedef struct {
    FeedFiles *files;
    Work *work;
} Proof;

static bool prove_file(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Proof *proof = context;
    const ListingEntry *entry = &feed_files_listing(proof->files)->entries.items[index];
    if (entry->kind != LISTED_FILE)
        return true;
    Digest found;
    Source *content = feed_files_open(proof->files, index, entry->path);
    const bool ok = digest_of_source(DIGEST_SHA256, content, &found, proof->work, error);
    source_release(content);
    return ok && work_advance(proof->work, 1, 0, error) &&
           (digest_equal(&found, &entry->sha256) ||
            error_set(error, "%s: reads back from the feed with other content", entry->path));
}

/* This also finds a damaged pack of an earlier version, before a new one comes to depend on it. */
bool store_prove(const char *feed, const ObjectRef *object, Work *work, Error *error)
{
    Listing listing = {0};
    if (!feed_files_read_listing(feed, object, &listing, error)) {
        listing_free(&listing);
        return false;
    }
    const ListingTotals totals = listing_totals(&listing);
    const size_t count = listing.entries.count;
    Proof proof = {feed_files_new(feed, &listing), work};
    work_begin(work, "reading the version back", totals.files, totals.bytes);
    const bool ok = work_each(work, count, prove_file, &proof, error);
    feed_files_release(proof.files);
    return ok;
}

bool store_target(const char *feed, const Plan *plan, StoreHistory history, Listing *listing,
                  ObjectRef *object, Work *work, Error *error)
{
    ListingDraft draft = {.feed = feed, .plan = plan, .history = history, .work = work};
    bool ok = store_list_target(&draft, error);
    for (size_t i = 0; ok && i < history.reusable_count; i++)
        ok = feed_files_complete_listing(feed, &history.reusable[i], error);
    ok = ok && store_reuse(&draft, history.reusable, history.reusable_count, error) &&
         store_pack(&draft, error);
    if (ok)
        store_drop_unused(&draft);
    ok = ok && store_choose_tiny_files(&draft.listing, error);
    array_free(&draft.origins);
    array_free(&draft.distinct);
    *listing = draft.listing;
    return ok && store_write_listing(feed, listing, object, error) &&
           store_prove(feed, object, work, error);
}
