/*
 * libshipdiff updates an install with a patch or from a feed. libshipdiff(3) is the reference.
 *
 * One thread at a time may use a shipdiff_install, except for shipdiff_cancel. Different ones are
 * independent. Paths are UTF-8 on Windows, and every text that the library gives is UTF-8.
 */
#ifndef SHIPDIFF_H
#define SHIPDIFF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shipdiff_install shipdiff_install;

typedef enum {
    SHIPDIFF_UPDATED = 0,   /* the call changed the install */
    SHIPDIFF_CURRENT = 1,   /* there was nothing to change */
    SHIPDIFF_AVAILABLE = 2, /* a dry run or a check found something to change */
    SHIPDIFF_REFUSED = 3,   /* the install is not as required */
    SHIPDIFF_ERROR = 4      /* the call returned 2 */
} shipdiff_result;

typedef enum {
    SHIPDIFF_DOWNLOAD = 0,
    SHIPDIFF_CHECK = 1,
    SHIPDIFF_STAGE = 2,
    SHIPDIFF_COMMIT = 3
} shipdiff_phase;

/* Runs on the thread that made the call. `total` is 0 while it is not known. */
typedef void shipdiff_progress(void *context, shipdiff_phase phase, uint64_t done, uint64_t total);

/* Looks at nothing yet. Gives NULL only for lack of memory, or of a `folder`. */
shipdiff_install *shipdiff_open(const char *folder);
/* Accepts NULL. No call may be running. */
void shipdiff_close(shipdiff_install *install);

/*
 * Refuse a patch that this minisign public key did not sign: a file, or what such a file holds.
 * NULL asks for no signature. They give 0, or 2 for lack of memory; then no patch is accepted.
 */
int shipdiff_set_key_file(shipdiff_install *install, const char *path);
int shipdiff_set_key(shipdiff_install *install, const char *text);

/* These are --dry-run, --keep-backup and --jobs. All start as 0, and hold for every later call. */
void shipdiff_set_dry_run(shipdiff_install *install, int enabled);
void shipdiff_set_keep_backup(shipdiff_install *install, int enabled);
void shipdiff_set_jobs(shipdiff_install *install, unsigned threads);
void shipdiff_set_progress(shipdiff_install *install, shipdiff_progress *callback, void *context);

/*
 * For shipdiff_update: --channel, --header, --ca-file, --limit-rate and --repair. NULL or 0
 * restores what holds at first; for shipdiff_add_header, that is no header. An int is 0, or 2 for
 * lack of memory; then every update fails.
 */
int shipdiff_set_channel(shipdiff_install *install, const char *name);
int shipdiff_add_header(shipdiff_install *install, const char *header);
int shipdiff_set_ca_file(shipdiff_install *install, const char *path);
void shipdiff_set_limit_rate(shipdiff_install *install, uint64_t bytes_per_second);
void shipdiff_set_repair(shipdiff_install *install, int enabled);

/* Each gives its command's exit code: 0 when done, 1 for a refusal, 2 for trouble. */
int shipdiff_apply(shipdiff_install *install, const char *patch);
/* It needs a key. As a dry run it is --check, and gives 1 if there is an update. */
int shipdiff_update(shipdiff_install *install, const char *feed);
int shipdiff_recover(shipdiff_install *install);
int shipdiff_rollback(shipdiff_install *install);

/*
 * Stops the call that is running, if there is one and it has not begun to commit; it then gives 2.
 * Any thread may call it, and so may the progress callback and a signal handler.
 */
void shipdiff_cancel(shipdiff_install *install);

/* These tell of the last of those four calls. A text lasts until the next, and is not NULL. */
shipdiff_result shipdiff_last_result(const shipdiff_install *install);
/* Why it did not return 0, then a line for each path that is wrong; else "". */
const char *shipdiff_message(const shipdiff_install *install);
/* What it did if it returned 0, then a line for each note; else "". */
const char *shipdiff_summary(const shipdiff_install *install);

/* The library's, such as "0.2.0". */
const char *shipdiff_version(void);

#ifdef __cplusplus
}
#endif

#endif
