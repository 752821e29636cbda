/*
 * libshipdiff updates an install with a patch. libshipdiff(3) is the reference.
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
    SHIPDIFF_AVAILABLE = 2, /* a dry run found something to change */
    SHIPDIFF_REFUSED = 3,   /* the call returned 1 */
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

/* Each gives its command's exit code: 0 when done, 1 for a refusal, 2 for trouble. */
int shipdiff_apply(shipdiff_install *install, const char *patch);
int shipdiff_recover(shipdiff_install *install);
int shipdiff_rollback(shipdiff_install *install);

/*
 * Stops the call that is running, if there is one and it has not begun to commit; it then gives 2.
 * Any thread may call it, and so may the progress callback and a signal handler.
 */
void shipdiff_cancel(shipdiff_install *install);

/* These tell of the last apply, recover or rollback. A text lasts until the next, and is not NULL.
 */
shipdiff_result shipdiff_last_result(const shipdiff_install *install);
/* Why it did not return 0, then a line for each path that is wrong; else "". */
const char *shipdiff_message(const shipdiff_install *install);
/* What it did if it returned 0, then a line for each note; else "". */
const char *shipdiff_summary(const shipdiff_install *install);

/* The library's, such as "0.1.0". */
const char *shipdiff_version(void);

#ifdef __cplusplus
}
#endif

#endif
