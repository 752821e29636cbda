/* Scratch space: nameless files in $TMPDIR or, during an update, in the install's own folder. */
#ifndef SHIPDIFF_CORE_IO_SCRATCH_H
#define SHIPDIFF_CORE_IO_SCRATCH_H

#include "core/io/file.h"

#include "core/base/scope.h"

/* Its name in PATH_STATE_FOLDER. */
#define SCRATCH_FOLDER "scratch"

/* The scratch space of one install. Any thread may use it. */
struct Scratch {
    Handle root;           /* borrowed */
    const char *root_name; /* likewise, for messages */
    Lock lock;             /* of all that follows */
    Handle folder;         /* NO_HANDLE until it is needed */
    uint64_t files_made;
    uint64_t available, claimed; /* bytes of the disk */
};

/* Writes nothing yet. At most `available` bytes can be claimed. */
void scratch_start(Scratch *scratch, Handle root, const char *root_name, uint64_t available);
/* The folder, which is made at the first call. It stays the scratch's own. */
MUST_CHECK bool scratch_folder(Scratch *scratch, Handle *folder, Error *error);
/* Removes the folder, and PATH_STATE_FOLDER if nothing else is in it. It can be used again. */
void scratch_clear(Scratch *scratch);
void scratch_end(Scratch *scratch);

/* For the rest, a NULL `scratch` is $TMPDIR, where nothing is counted. */
Scratch *scratch_of(const Work *work);

/* Counts bytes that are about to be written to the disk, and refuses more than it has room for. */
MUST_CHECK bool scratch_claim(Scratch *scratch, uint64_t bytes, Error *error);
void scratch_release(Scratch *scratch, uint64_t bytes);

/* Creates a nameless file, which can also be read. */
MUST_CHECK bool scratch_create_file(Scratch *scratch, FileWriter *writer, Error *error);

/* Runs `produce` into memory or, past a few megabytes, into the scratch space of `work`. */
MUST_CHECK bool scratch_spool(const char *name, FileProducer *produce, void *context,
                              Source **source, Work *work, Error *error);
/* A new reference to `source`, or to a spooled copy if it is sequential. */
MUST_CHECK bool scratch_make_seekable(Source *source, Source **seekable, Work *work, Error *error);

#endif
