#include <string.h>

#include "core/base/text.h"
#include "player/install/install.h"
#include "studio/bundles/attributes.h"
#include "studio/bundles/numbers.h"
#include "studio/bundles/origin.h"
#include "studio/bundles/pack.h"
#include "studio/files/paths.h"

typedef struct {
    size_t added, changed, removed;
    const char *first; /* the name of one that differs, or NULL */
} Difference;

static void note_difference(Difference *difference, size_t *count, const char *verb,
                            const char *name, Notes *report)
{
    ++*count;
    if (!difference->first)
        difference->first = name;
    if (report)
        notes_add(report, "md5: %s %s", verb, name);
}

/* How the bundles differ from the MD5 list. `report` may be NULL. */
static Difference compare_with_list(const BundleFolder *folder, Notes *report)
{
    Difference difference = {0};
    for (size_t i = 0; i < folder->present.rows.count; i++) {
        const LedgerRow *bundle = &folder->present.rows.items[i],
                        *row = ledger_find(&folder->listed, bundle->name);
        if (!row)
            note_difference(&difference, &difference.added, "added", bundle->name, report);
        else if (!digest_equal(&row->md5, &bundle->md5))
            note_difference(&difference, &difference.changed, "changed", bundle->name, report);
    }
    for (size_t i = 0; i < folder->listed.rows.count; i++)
        if (!ledger_find(&folder->present, folder->listed.rows.items[i].name))
            note_difference(&difference, &difference.removed, "removed",
                            folder->listed.rows.items[i].name, report);
    return difference;
}

/* Rows that stay keep their other attributes. */
static void relist(BundleFolder *folder)
{
    Ledger *listed = &folder->listed;
    const size_t count = folder->present.rows.count;
    const LedgerElement usual = ledger_usual_row(listed);
    LedgerRow *rows = memory_zeroed(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i] = folder->present.rows.items[i];
        const LedgerRow *earlier = ledger_find(listed, rows[i].name);
        rows[i].element =
            earlier ? earlier->element : attributes_for_new_row(listed, usual, folder->sizes[i]);
    }
    free(listed->rows.items);
    listed->rows.items = rows;
    listed->rows.count = listed->rows.capacity = count;
    ledger_index(listed);
}

static bool keep_earlier_list(const BundleFolder *folder, Error *error)
{
    Buffer text = {0};
    const bool ok =
        !folder->has_list || (bundle_folder_read_file(folder, LEDGER_MD5_PATH, &text, error) &&
                              bundle_folder_write_file(folder, LEDGER_OLD_MD5_PATH, &text, error));
    buffer_free(&text);
    return ok;
}

static bool step_md5(BundleFolder *folder, Notes *report, Error *error)
{
    const Difference difference = compare_with_list(folder, NULL);
    const bool refreshed = attributes_refresh(&folder->listed, folder, "md5", report);
    if (difference.first || !folder->has_list) {
        if ((numbers_adopt(folder) &&
             !bundle_folder_write_ledger(folder, LEDGER_NUMBERS_PATH, &folder->numbers, error)) ||
            !keep_earlier_list(folder, error))
            return false;
        compare_with_list(folder, report);
        relist(folder);
        if (!bundle_folder_write_ledger(folder, LEDGER_MD5_PATH, &folder->listed, error))
            return false;
        folder->has_list = true;
    } else if (refreshed) {
        if (!bundle_folder_write_ledger(folder, LEDGER_MD5_PATH, &folder->listed, error))
            return false;
        notes_add(report, "md5: corrected the sizes in the list");
    }
    const size_t count = folder->present.rows.count;
    notes_add(report, "md5: %zu bundle%s: %zu added, %zu changed, %zu removed", count,
              text_plural(count), difference.added, difference.changed, difference.removed);
    return true;
}

static bool check_list(const BundleFolder *folder, Error *error)
{
    const Difference difference = compare_with_list(folder, NULL);
    if (!folder->has_list)
        return error_set(error, "%s/" LEDGER_MD5_PATH ": is missing; run `bundles md5` first",
                         folder->path);
    return !difference.first ||
           error_set(error,
                     "%s/" LEDGER_MD5_PATH
                     ": no longer matches the bundles, such as %s; run `bundles md5` first",
                     folder->path, difference.first);
}

static size_t count_manifests(const BundleFolder *folder)
{
    size_t count = 0;
    for (size_t i = 0; i < folder->present.rows.count; i++)
        count += text_ends_with(folder->present.rows.items[i].name, ".manifest");
    return count;
}

static void report_numbers(const BundleFolder *folder, const BundlePreview *outcome, bool changed,
                           Notes *report)
{
    size_t count[BUNDLE_REMOVED + 1] = {0};
    for (size_t i = 0; i < outcome->bundles.count; i++) {
        const BundleState *state = &outcome->bundles.items[i];
        count[state->change]++;
        if (state->change == BUNDLE_ADDED)
            notes_add(report, "number: added %s as %u", state->name, state->next_number);
        else if (state->change == BUNDLE_BUMPED)
            notes_add(report, "number: bumped %s from %u to %u", state->name, state->number,
                      state->next_number);
        else if (state->change == BUNDLE_REMOVED && changed &&
                 ledger_find(&folder->earlier, state->name))
            notes_add(report, "number: removed %s keeps its line, at %u", state->name,
                      state->number);
    }
    notes_add(report, "number: %zu added, %zu bumped, %zu unchanged", count[BUNDLE_ADDED],
              count[BUNDLE_BUMPED], count[BUNDLE_SAME]);
    const size_t manifests = count_manifests(folder);
    if (manifests > 0)
        notes_add(
            report,
            "note: players download %zu .manifest file%s of the editor's; to leave such files "
            "out from now on, run md5 with --exclude '*.manifest'",
            manifests, text_plural(manifests));
}

static bool step_number(BundleFolder *folder, Notes *report, Error *error)
{
    BundlePreview outcome = {0};
    bool changed = numbers_adopt(folder) || !folder->has_numbers;
    if (!check_list(folder, error))
        return false;
    changed |= attributes_refresh(&folder->numbers, folder, "number", report);
    const bool ok = numbers_advance(folder, &outcome, &changed, error) &&
                    (!changed || bundle_folder_write_ledger(folder, LEDGER_NUMBERS_PATH,
                                                            &folder->numbers, error));
    if (ok)
        report_numbers(folder, &outcome, changed, report);
    folder->has_numbers |= ok;
    bundle_preview_free(&outcome);
    return ok;
}

/* Leaves `bundle` empty if the seal on disk is the same. */
static bool make_seal(const BundleJob *job, const BundleFolder *folder, Buffer *bundle,
                      Error *error)
{
    Buffer numbers = {0}, sealed = {0};
    bool ok = bundle_folder_read_file(folder, LEDGER_NUMBERS_PATH, &numbers, error);
    Source *source = source_from_buffer(&numbers, LEDGER_NUMBERS_PATH);
    ok = ok && pack_seal(job, source, bundle, error) &&
         (!bundle_folder_has(folder, LEDGER_SEAL_PATH) ||
          bundle_folder_read_file(folder, LEDGER_SEAL_PATH, &sealed, error));
    if (sealed.size == bundle->size &&
        memcmp(buffer_text(&sealed), buffer_text(bundle), sealed.size) == 0)
        buffer_free(bundle);
    source_release(source);
    buffer_free(&sealed);
    return ok;
}

static bool step_seal(const BundleJob *job, BundleFolder *folder, Notes *report, Error *error)
{
    BundlePreview outcome = {0};
    Buffer bundle = {0};
    bool behind = !folder->has_numbers;
    numbers_adopt(folder);
    const bool ok =
        check_list(folder, error) && numbers_advance(folder, &outcome, &behind, error) &&
        (!behind || error_set(error,
                              "%s/" LEDGER_NUMBERS_PATH
                              ": does not match the MD5 list; run `bundles number` first",
                              folder->path)) &&
        make_seal(job, folder, &bundle, error) &&
        (bundle.size == 0 || bundle_folder_write_file(folder, LEDGER_SEAL_PATH, &bundle, error));
    if (ok)
        notes_add(report, bundle.size > 0 ? "seal: wrote %s" : "seal: %s is unchanged",
                  LEDGER_SEAL_PATH);
    buffer_free(&bundle);
    bundle_preview_free(&outcome);
    return ok;
}

/* A job, with what it leaves open filled in from the folder. It must stay in place. */
typedef struct {
    BundleJob job;
    Platform platform;
    bool excludes_more; /* than the ledger records */
} Settled;

/* A ledger that records no Unity version has the one that its bundles were packed for. */
static bool settle(const BundleJob *asked, BundleFolder *folder, bool writes_bundles,
                   Settled *settled, Work *work, Error *error)
{
    BundleSettings *settings = &folder->settings;
    const size_t recorded = settings->unlisted.list.count;
    *settled = (Settled){.job = *asked, .platform = *asked->platform};
    settled->job.platform = &settled->platform;
    for (size_t i = 0; asked->unlisted && i < asked->unlisted->list.count; i++)
        if (!settings_exclude(settings, asked->unlisted->list.items[i]->text, error))
            return false;
    settled->excludes_more = settings->unlisted.list.count > recorded;
    if (!asked->unity)
        settled->job.unity = settings->unity;
    if (writes_bundles && settled->platform.build_target == BUILD_TARGET_NONE)
        settled->platform.build_target = origin_build_target(folder->path);
    return !writes_bundles || settled->job.unity ||
           pack_find_version(asked, folder->path, &settings->unlisted.strings, &settled->job.unity,
                             work, error);
}

/* The default needs no record, so a folder that never had another gets no file. */
static bool record_unity(const BundleJob *job, BundleFolder *folder, Notes *report, Error *error)
{
    const char *before = folder->settings.unity;
    if (unity_versions_agree(before, job->unity))
        return true;
    folder->settings.unity = job->unity;
    if (!bundle_folder_write_settings(folder, error))
        return false;
    if (before)
        notes_add(report, "note: Unity %s takes the place of %s, which bumps every packed bundle",
                  job->unity, before);
    else
        notes_add(report, "note: later runs remember Unity %s", job->unity);
    return true;
}

static bool run_ledger_steps(const Settled *settled, BundleFolder *folder, BundleStep first,
                             BundleStep last, Notes *report, Work *work, Error *error)
{
    bool ok = bundle_folder_hash_bundles(folder, work, error);
    if (ok && first <= BUNDLES_MD5)
        ok = (!settled->excludes_more || bundle_folder_write_settings(folder, error)) &&
             step_md5(folder, report, error);
    if (ok && first <= BUNDLES_NUMBER && last >= BUNDLES_NUMBER)
        ok = step_number(folder, report, error);
    if (ok && last == BUNDLES_SEAL)
        ok = step_seal(&settled->job, folder, report, error) &&
             record_unity(&settled->job, folder, report, error);
    return ok;
}

/* The ledger is read first, so that a damaged one stops every step. */
static bool run_steps(const BundleJob *asked, BundleFolder *folder, BundleStep first,
                      BundleStep last, Notes *report, Work *work, Error *error)
{
    const bool writes_bundles = first == BUNDLES_PACK || last == BUNDLES_SEAL;
    BundleJob job = *asked;
    Settled settled;
    if (first > BUNDLES_MD5 || last < BUNDLES_MD5)
        job.unlisted = NULL;
    bundle_folder_clear_drafts(folder);
    if (!bundle_folder_read_ledger(folder, error) ||
        !settle(&job, folder, writes_bundles, &settled, work, error))
        return false;
    if (writes_bundles && settled.platform.build_target == BUILD_TARGET_NONE)
        notes_add(report, "note: neither this name nor a bundle here gives Unity's BuildTarget, so "
                          "what is written states none, and a game may refuse it");
    if (first == BUNDLES_PACK &&
        !(pack_resources(&settled.job, folder->path, report, work, error) &&
          record_unity(&settled.job, folder, report, error)))
        return false;
    return last == BUNDLES_PACK ||
           run_ledger_steps(&settled, folder, first, last, report, work, error);
}

static char *platform_folder(const BundleJob *job)
{
    return string_format("%s%s%s", job->root, *path_leaf(job->root) ? "/" : "",
                         job->platform->name);
}

bool bundles_run(const BundleJob *job, BundleStep first, BundleStep last, Notes *report, Work *work,
                 Error *error)
{
    char *path = platform_folder(job);
    BundleFolder folder = {.path = path};
    Install lock = INSTALL_UNLOCKED;
    const bool ok = pack_check_job(job, error) &&
                    (first != BUNDLES_PACK || path_make_folders(path, error)) &&
                    install_lock(path, &lock, error) &&
                    run_steps(job, &folder, first, last, report, work, error);
    install_unlock(&lock);
    bundle_folder_free(&folder);
    free(path);
    return ok;
}

static void preview_settings(const Settled *settled, const BundleFolder *folder,
                             BundlePreview *preview)
{
    const RuleList *rules = &folder->settings.unlisted.list;
    Buffer patterns = {0};
    for (size_t i = 0; i < rules->count; i++)
        buffer_printf(&patterns, "%s%s", i > 0 ? " " : "", rules->items[i]->text);
    if (rules->count > 0)
        preview->excluded = arena_copy(&preview->names, buffer_text(&patterns));
    if (!unity_versions_agree(settled->job.unity, NULL))
        preview->unity = arena_copy(&preview->names, settled->job.unity);
    preview->manifests = count_manifests(folder);
    buffer_free(&patterns);
}

bool bundles_preview(const BundleJob *job, BundlePreview *preview, Work *work, Error *error)
{
    char *path = platform_folder(job);
    BundleFolder folder = {.path = path};
    BundleJob without_pack = *job;
    Settled settled;
    Buffer seal = {0};
    without_pack.resources = NULL;
    bool ok = bundle_folder_read_ledger(&folder, error) &&
              settle(&without_pack, &folder, true, &settled, work, error) &&
              bundle_folder_hash_bundles(&folder, work, error);
    if (ok) {
        bool *due = preview->due;
        preview_settings(&settled, &folder, preview);
        due[BUNDLES_MD5] = !folder.has_list || settled.excludes_more ||
                           compare_with_list(&folder, NULL).first ||
                           attributes_refresh(&folder.listed, &folder, NULL, NULL);
        due[BUNDLES_NUMBER] = numbers_adopt(&folder) || !folder.has_numbers ||
                              attributes_refresh(&folder.numbers, &folder, NULL, NULL);
        ok = numbers_advance(&folder, preview, &due[BUNDLES_NUMBER], error) &&
             (due[BUNDLES_NUMBER] || make_seal(&settled.job, &folder, &seal, error));
        due[BUNDLES_SEAL] = due[BUNDLES_NUMBER] || seal.size > 0;
    }
    buffer_free(&seal);
    bundle_folder_free(&folder);
    free(path);
    return ok;
}

void bundle_preview_free(BundlePreview *preview)
{
    array_free(&preview->bundles);
    arena_free(&preview->names);
}
