/* This runs on the host's threads, outside any scope, so it takes its memory from malloc. */
#include "player/api/shipdiff.h"

#include <string.h>

#include "config.h"
#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/io/libraries.h"
#include "core/os/threads.h"
#include "player/api/call.h"
#include "player/api/phases.h"

struct shipdiff_install {
    char *folder;
    char *key;
    bool key_is_text, key_was_lost;
    bool dry_run, keep_backup;
    char *channel, *ca_file;
    char **headers;
    size_t header_count;
    uint64_t bytes_per_second;
    bool repair, setting_was_lost;
    ExitStatus status; /* of the last call */
    shipdiff_progress *callback;
    void *callback_context;
    Work work;
    Outcome outcome;
};

typedef struct {
    shipdiff_install *install;
    const Call *call;
} Errand;

shipdiff_install *shipdiff_open(const char *folder)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, libraries_start);
    shipdiff_install *install = folder ? calloc(1, sizeof *install) : NULL;
    if (!install)
        return NULL;
    install->outcome.result = SHIPDIFF_CURRENT;
    install->folder = strdup(folder);
    if (install->folder)
        return install;
    free(install);
    return NULL;
}

void shipdiff_close(shipdiff_install *install)
{
    if (!install)
        return;
    outcome_free(&install->outcome);
    shipdiff_add_header(install, NULL);
    free(install->channel);
    free(install->ca_file);
    free(install->key);
    free(install->folder);
    free(install);
}

static int set_key(shipdiff_install *install, const char *key, bool is_text)
{
    free(install->key);
    install->key = key ? strdup(key) : NULL;
    install->key_is_text = is_text;
    install->key_was_lost = key && !install->key;
    return install->key_was_lost ? STATUS_TROUBLE : STATUS_DONE;
}

int shipdiff_set_key_file(shipdiff_install *install, const char *path)
{
    return set_key(install, path, false);
}

int shipdiff_set_key(shipdiff_install *install, const char *text)
{
    return set_key(install, text, true);
}

void shipdiff_set_dry_run(shipdiff_install *install, int enabled)
{
    install->dry_run = enabled != 0;
}

void shipdiff_set_keep_backup(shipdiff_install *install, int enabled)
{
    install->keep_backup = enabled != 0;
}

void shipdiff_set_jobs(shipdiff_install *install, unsigned threads)
{
    install->work.jobs = MIN(threads, LIMIT_JOBS);
}

void shipdiff_set_progress(shipdiff_install *install, shipdiff_progress *callback, void *context)
{
    install->callback = callback;
    install->callback_context = context;
}

static int lose_setting(shipdiff_install *install)
{
    install->setting_was_lost = true;
    return STATUS_TROUBLE;
}

static int set_text(shipdiff_install *install, char **field, const char *text)
{
    free(*field);
    *field = text ? strdup(text) : NULL;
    return text && !*field ? lose_setting(install) : STATUS_DONE;
}

int shipdiff_set_channel(shipdiff_install *install, const char *name)
{
    return set_text(install, &install->channel, name);
}

int shipdiff_set_ca_file(shipdiff_install *install, const char *path)
{
    return set_text(install, &install->ca_file, path);
}

int shipdiff_add_header(shipdiff_install *install, const char *header)
{
    if (!header) {
        while (install->header_count > 0)
            free(install->headers[--install->header_count]);
        free(install->headers);
        install->headers = NULL;
        return STATUS_DONE;
    }
    char **headers = realloc(install->headers, (install->header_count + 1) * sizeof *headers);
    if (!headers)
        return lose_setting(install);
    install->headers = headers;
    headers[install->header_count] = NULL;
    return set_text(install, &headers[install->header_count++], header);
}

void shipdiff_set_limit_rate(shipdiff_install *install, uint64_t bytes_per_second)
{
    install->bytes_per_second = bytes_per_second;
}

void shipdiff_set_repair(shipdiff_install *install, int enabled)
{
    install->repair = enabled != 0;
}

static void run_errand(void *context)
{
    const Errand *errand = context;
    Work *work = &errand->install->work;
    call_run(errand->call, work, &errand->install->outcome);
    watch_tell(work->watch, WATCH_OVER);
}

/* The host's thread may have a small stack, any locale, and handlers of its own in libxml2. */
static int run_call(shipdiff_install *install, const Call *call)
{
    outcome_free(&install->outcome);
    Watch watch;
    watch_init(&watch);
    install->work.watch = &watch;
    install->work.progress.phase = NULL;
    install->work.progress.cancelled = false;
    PhaseMeter meter = {.progress = &install->work.progress,
                        .report = install->callback,
                        .context = install->callback_context};
    Errand errand = {install, call};
    OsThread thread;
    if (os_thread_start(&thread, run_errand, &errand) == 0) {
        watch_run(&watch, phase_meter_look, &meter);
        os_thread_join(&thread);
    } else {
        outcome_fail(&install->outcome, "out of memory or threads");
    }
    install->work.watch = NULL;
    watch_destroy(&watch);
    install->status = call_status(call, &install->outcome);
    return (int)install->status;
}

static int refuse_call(shipdiff_install *install, const char *why)
{
    outcome_free(&install->outcome);
    outcome_fail(&install->outcome, why);
    install->status = STATUS_TROUBLE;
    return STATUS_TROUBLE;
}

static ApplyOptions apply_options(const shipdiff_install *install)
{
    return (ApplyOptions){.dry_run = install->dry_run,
                          .keep_backup = install->keep_backup,
                          .key_path = install->key_is_text ? NULL : install->key,
                          .key_text = install->key_is_text ? install->key : NULL};
}

int shipdiff_apply(shipdiff_install *install, const char *patch)
{
    if (!patch || !*patch)
        return refuse_call(install, "no patch was given");
    if (install->key_was_lost)
        return refuse_call(install, "out of memory: the key could not be set");
    return run_call(install, &(Call){.kind = CALL_APPLY,
                                     .install = install->folder,
                                     .patch = patch,
                                     .options = apply_options(install)});
}

int shipdiff_update(shipdiff_install *install, const char *feed)
{
    if (!feed || !*feed)
        return refuse_call(install, "no feed was given");
    if (install->key_was_lost || install->setting_was_lost)
        return refuse_call(install, "out of memory: a setting was lost");
    if (!install->key)
        return refuse_call(install, "an update needs the key that signs the feed");
    FollowOptions follow = {install->channel, install->repair, DOWNLOAD_USUAL};
    follow.download.bytes_per_second = install->bytes_per_second;
    follow.download.ca_file = install->ca_file;
    follow.download.headers = (const char *const *)install->headers;
    follow.download.header_count = install->header_count;
    return run_call(install, &(Call){.kind = CALL_UPDATE,
                                     .install = install->folder,
                                     .options = apply_options(install),
                                     .feed = feed,
                                     .follow = follow});
}

/* A dry run changes nothing, and these two cannot do without. */
static int settle(shipdiff_install *install, CallKind kind)
{
    if (install->dry_run)
        return refuse_call(install, "only an apply can be a dry run");
    return run_call(install, &(Call){.kind = kind, .install = install->folder});
}

int shipdiff_recover(shipdiff_install *install)
{
    return settle(install, CALL_RECOVER);
}

int shipdiff_rollback(shipdiff_install *install)
{
    return settle(install, CALL_ROLLBACK);
}

void shipdiff_cancel(shipdiff_install *install)
{
    install->work.progress.cancelled = true;
}

shipdiff_result shipdiff_last_result(const shipdiff_install *install)
{
    return install->outcome.result;
}

const char *shipdiff_message(const shipdiff_install *install)
{
    return install->status == STATUS_DONE ? "" : outcome_text(&install->outcome);
}

const char *shipdiff_summary(const shipdiff_install *install)
{
    return install->status == STATUS_DONE ? outcome_text(&install->outcome) : "";
}

const char *shipdiff_version(void)
{
    return PACKAGE_VERSION;
}
