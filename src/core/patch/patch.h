/* A patch that is open for reading, and decoding the files that it brings. */
#ifndef SHIPDIFF_CORE_PATCH_PATCH_H
#define SHIPDIFF_CORE_PATCH_PATCH_H

#include "core/io/file.h"
#include "core/patch/script.h"
#include "core/patch/signature.h"

#define PATCH_SCRIPT_NAME "update.xml"

typedef struct Compact Compact;

typedef struct {
    Script script; /* with `new_size` known wherever there is a payload */
    char *script_path;
    char *resources_path; /* for messages */
    Handle resources;     /* the payloads' folder, or NO_HANDLE if there is none */
    Compact *compact;     /* NULL in the folder form */
} Patch;

/*
 * Opens a patch folder, a script by its own path, or a compact patch, and finds every payload.
 * Unless `key` is NULL, it refuses a patch that is not, in every byte of its script and payloads,
 * what that key signed.
 */
MUST_CHECK bool patch_open(const char *path, const PublicKey *key, Patch **patch, Work *work,
                           Error *error);
/* Opens a compact patch that something other than a signature vouches for. It retains `file`. */
MUST_CHECK bool patch_open_source(Source *file, Patch **patch, Work *work, Error *error);
void patch_free(Patch *patch);

/* Checks each payload's hash, and gives the size of the patch with its signature. */
MUST_CHECK bool patch_measure(const Patch *patch, uint64_t *bytes, Work *work, Error *error);

/* Fails, saying that `origin` does not give the hash that the script has for the action. */
bool patch_refuse_hash(const char *origin, const Action *action, Error *error);

/* A file that the patch brings, ready to be decoded once. */
typedef struct {
    const Action *action;
    const char *origin; /* what a wrong hash is blamed on */
    FileProducer *produce;
    void *context;
} Output;

/* Decodes into `sink`, and fails unless the bytes have the action's new hash, if it has one. */
MUST_CHECK bool output_write(const Output *output, Sink sink, Digest *digest, Error *error);

/* The callbacks run on several threads at once; `thread` is as for work_each. */
typedef struct {
    const bool *wanted; /* by action; NULL for all that have an output */
    bool (*open_base)(void *context, const char *path, unsigned thread, Source **base,
                      Error *error);
    bool (*store)(void *context, size_t action, const Output *output, Error *error);
    void *context;
    /* By member action, or NULL: set where a package that has no Layout lacks that member. */
    bool *absent_members;
    /*
     * By action, or NULL: the old files to do without, where compact_may_lack_bases. An output
     * that is made from one then fails as a damaged one does.
     */
    const bool *absent_bases;
} Decoding;

MUST_CHECK bool patch_decode(const Patch *patch, const Decoding *decoding, Work *work,
                             Error *error);

#endif
