/* A run of bytes in memory, packed by whichever general compressor suits it. */
#ifndef SHIPDIFF_CORE_DELTA_STREAM_H
#define SHIPDIFF_CORE_DELTA_STREAM_H

#include "core/base/binary.h"
#include "core/base/work.h"

/* Appends the stream with its sizes. The same input gives the same bytes. */
void stream_pack(const Buffer *plain, Buffer *out);
bool stream_is_worth_halving(const Buffer *plain);
/* For such a stream, on two threads. The bytes do not depend on how many `work` allows. */
MUST_CHECK bool stream_pack_in_halves(const Buffer *plain, Buffer *out, Work *work, Error *error);

/* Reads one stream into the empty `plain`. False for damage, or more than `limit` bytes. */
MUST_CHECK bool stream_unpack(Cursor *cursor, size_t limit, Buffer *plain);

/* Quickly, about the most that stream_pack would write. */
size_t stream_estimate(const Buffer *plain);

#endif
