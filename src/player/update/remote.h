/*
 * A feed at a URL or in a folder, as a player reads it. Nothing is read past its stated size, and
 * no object's bytes are handed out before their hash is checked.
 *
 * A file that the feed lacks, and wrong bytes, are an ERROR_FORMAT. Messages name the cause.
 */
#ifndef SHIPDIFF_PLAYER_UPDATE_REMOTE_H
#define SHIPDIFF_PLAYER_UPDATE_REMOTE_H

#include "core/feed/object.h"
#include "core/io/source.h"
#include "player/net/download.h"

typedef struct Remote Remote;

/* A range of an object that has a hash of its own, or all of an object. */
typedef struct {
    ObjectRef object;
    uint64_t offset, size;
    Digest sha256; /* of the range */
} RemotePart;

/* Does not connect yet. It borrows `work`, and the strings of `options`. */
MUST_CHECK bool remote_open(const char *location, DownloadOptions options, Work *work,
                            Remote **remote, Error *error);
/* Downloads stay for the next run, and no empty folder does. Call it before `root` is closed. */
void remote_close(Remote *remote);
/* For messages: without a password or query, and with a slash at its end. */
const char *remote_name(const Remote *remote);
/* The bytes of all replies so far, or of all that was read from a folder. */
uint64_t remote_received(const Remote *remote);

/*
 * Downloads go to PATH_STATE_FOLDER/downloads in `root`, which the caller has locked, and a later
 * run resumes them. Both arguments are borrowed. Until this is called nothing is written, and only
 * remote_channel, remote_object and remote_get_part work.
 */
void remote_keep_in(Remote *remote, Handle root, const char *root_name);

/* Appends a channel's file of at most `limit` bytes, asking caches for the newest. Unchecked. */
MUST_CHECK bool remote_channel(Remote *remote, const char *channel, size_t limit, Buffer *contents,
                               Error *error);

/*
 * A cache may have kept a channel's file that is missing, damaged or old. After this call
 * remote_channel asks past all caches. False if that could not change the answer.
 */
bool remote_avoid_caches(Remote *remote);

/* A whole object, checked. It counts no progress. Before remote_keep_in it is held in memory. */
MUST_CHECK bool remote_object(Remote *remote, const ObjectRef *object, Source **source,
                              Error *error);

RemotePart remote_whole(const ObjectRef *object);
/* Gets a small part, checked, into the empty buffer `bytes`. It is not kept for a later run. */
MUST_CHECK bool remote_get_part(Remote *remote, const RemotePart *part, Buffer *bytes,
                                Error *error);

/*
 * Gets and checks the parts, several objects at a time. They may come in any order and repeat, but
 * not overlap. Neighbours share a request. It counts their bytes into the work's current phase,
 * which the caller begins, and refuses at once what the disk has no room for.
 */
MUST_CHECK bool remote_fetch(Remote *remote, const RemotePart *parts, size_t count, Error *error);
/* Opens a part that remote_fetch got. Any thread may call it. */
MUST_CHECK bool remote_open_part(Remote *remote, const RemotePart *part, Source **source,
                                 Error *error);

/* How many bytes of the parts an earlier run left on the disk. */
uint64_t remote_kept_bytes(Remote *remote, const RemotePart *parts, size_t count);
/* Removes a part that remote_fetch got, and all with its hash. Any thread may call it. */
MUST_CHECK bool remote_drop_part(Remote *remote, const Digest *sha256, Error *error);

/* The parts of a feed in a folder need no remote_fetch before remote_read_part. */
bool remote_is_folder(const Remote *remote);
/* Puts a small part, checked, into the empty buffer `bytes`. Any thread may call it. */
MUST_CHECK bool remote_read_part(Remote *remote, const RemotePart *part, Buffer *bytes,
                                 Error *error);

/* Removes all downloads, also those of earlier runs. Release their sources first. */
void remote_discard(Remote *remote);

#endif
