#include "player/install/apply.h"

#include <string.h>

#include "core/base/memory.h"
#include "player/install/patch_input.h"
#include "player/install/transaction.h"

void apply_report_versions(ApplyReport *report, const char *old_version, const char *new_version)
{
    memory_free(report->old_version);
    memory_free(report->new_version);
    report->old_version = string_copy(old_version);
    report->new_version = string_copy(new_version);
}

void apply_report_free(ApplyReport *report)
{
    memory_free(report->old_version);
    memory_free(report->new_version);
    notes_free(&report->notes);
}

static bool check_settled(const Install *install, Error *error)
{
    bool pending = false;
    return transaction_is_pending(install, &pending, error) &&
           (!pending ||
            error_set(error, "%s: an update was interrupted; run `recover` before a dry run",
                      install->path));
}

bool apply_load_key(const ApplyOptions *options, PublicKey *key, Error *error)
{
    const char *text = options->key_text;
    if (options->key_path)
        return public_key_load(options->key_path, key, error);
    return minisign_parse_public_key((const uint8_t *)text, strlen(text), key, error) ||
           error_prefix(error, "the key");
}

static bool open_patch(const char *path, const ApplyOptions *options, Patch **patch, Work *work,
                       Error *error)
{
    PublicKey key;
    const bool has_key = options->key_path || options->key_text;
    return (!has_key || apply_load_key(options, &key, error)) &&
           patch_open(path, has_key ? &key : NULL, patch, work, error);
}

bool apply_patch(const char *patch_path, const char *install_path, const ApplyOptions *options,
                 ApplyReport *report, Work *work, Error *error)
{
    Install install;
    Patch *patch = NULL;
    const bool ok = install_lock(install_path, &install, error) &&
                    (options->dry_run ? check_settled(&install, error)
                                      : transaction_settle(&install, false, report, error)) &&
                    open_patch(patch_path, options, &patch, work, error) &&
                    patch_input_run(patch, &install, options, report, work, error);
    patch_free(patch);
    install_unlock(&install);
    return ok;
}

bool apply_recover(const char *install_path, ApplyReport *report, Error *error)
{
    Install install;
    const bool ok = install_lock(install_path, &install, error) &&
                    transaction_settle(&install, false, report, error);
    install_unlock(&install);
    return ok;
}
