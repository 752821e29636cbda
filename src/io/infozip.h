/*
 * A compressor that makes the same bytes as Info-ZIP's zip, or as GNU gzip. They choose matches as
 * zlib does, but end their blocks elsewhere. Patches depend on its every byte.
 */
#ifndef SHIPDIFF_IO_INFOZIP_H
#define SHIPDIFF_IO_INFOZIP_H

#include "io/deflate.h"

/* For the flavours other than zlib. A trial can be cancelled, but its bytes are no progress. */
MUST_CHECK bool infozip_write(Source *content, DeflateRecipe recipe, bool is_trial, Sink sink,
                              Work *work, Error *error);

/*
 * Sets bit N of `*levels` if level N is worth a trial, judging by where the first matches in
 * `compressed` lie. That costs less than one trial.
 */
MUST_CHECK bool infozip_likely_levels(Source *content, Source *compressed, unsigned *levels,
                                      Error *error);

#endif
