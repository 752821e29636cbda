#include "studio/publish/patches.h"

#include "studio/files/drafts.h"
#include "studio/publish/objects.h"

bool patches_build(const char *feed, FeedPatch *patch, const Plan *plan, BuildOptions build,
                   Notes *notes, Work *work, Error *error)
{
    char *beside = string_format("%s/" FEED_OBJECTS, feed);
    DraftClaim draft = {0};
    bool ok = drafts_claim(&draft, beside, DRAFT_FOLDER, feed, error);
    char *output = ok ? string_format("%s/patch", draft.path) : NULL;
    build.output = output;
    build.old_version = patch->from.text;
    build.new_version = patch->to.text;
    build.form = build.form == FORM_FOLDER ? FORM_COMPACT : build.form;
    build.shipped = NULL;
    build.signer = NULL;
    build.for_feed = true;
    BuildReport report = {0};
    ok = ok && build_patch(plan, &build, &report, work, error) &&
         objects_adopt(feed, output, &patch->object, work, error);
    for (size_t i = 0; i < report.notes.count; i++)
        notes_add(notes, "%s", report.notes.items[i]);
    notes_free(&report.notes);
    drafts_release(&draft);
    free(output);
    free(beside);
    return ok;
}

bool patches_add(FeedChange *change, FeedPatch *patch, const Plan *plan, BuildOptions build,
                 Notes *notes, Work *work, Error *error)
{
    const char *feed = change->feed.path;
    if (change->feed.catalog.patches.count >= CATALOG_VERSIONS)
        return error_set(error, "%s: has reached the limit of %d patches; prune it", feed,
                         CATALOG_VERSIONS);
    if (!patches_build(feed, patch, plan, build, notes, work, error))
        return false;
    array_push(&change->feed.catalog.patches, *patch);
    return true;
}
