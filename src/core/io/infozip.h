/*
 * A compressor that makes the same bytes as Info-ZIP's Zip 3.0, or as GNU gzip 1.12. They choose
 * matches as zlib does, but end their blocks elsewhere. Patches depend on its every byte.
 *
 * The format is RFC 1951. Every choice that it leaves open is derived from those programs, whose
 * deflate.c and trees.c are by Jean-loup Gailly: which matches are taken (matcher.c), which of
 * equally good codes (huffman.c), and where a block ends and of what kind it is (here, and in
 * deflate_block.c). These files state those rules in their own terms, but were written with
 * knowledge of that source, not in a clean room. The tests hold them to the programs' output.
 */
#ifndef SHIPDIFF_CORE_IO_INFOZIP_H
#define SHIPDIFF_CORE_IO_INFOZIP_H

#include "core/io/deflate.h"

/* For the flavours other than zlib. A trial can be cancelled, but its bytes are no progress. */
MUST_CHECK bool infozip_write(Source *content, DeflateSettings settings, bool is_trial, Sink sink,
                              Work *work, Error *error);

/*
 * Sets bit N of `*levels` if level N is worth a trial, judging by where the first matches in
 * `compressed` lie. That costs less than one trial.
 */
MUST_CHECK bool infozip_likely_levels(Source *content, Source *compressed, unsigned *levels,
                                      Error *error);

#endif
