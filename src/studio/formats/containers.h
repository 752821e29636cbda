/* The spans in every kind of file that the studio can look into, for a patch of format 2. */
#ifndef SHIPDIFF_STUDIO_FORMATS_CONTAINERS_H
#define SHIPDIFF_STUDIO_FORMATS_CONTAINERS_H

#include "core/expand/span_map.h"

/* Fills a zeroed map. A file that is plain, damaged or odd gets no rows. */
MUST_CHECK bool container_map(Source *file, SpanMap *map, Work *work, Error *error);

/* An OutlineSplitter. A container whose frame would be too large does without one. */
MUST_CHECK bool container_split(Source *file, unsigned depth, Split *split, Work *work,
                                Error *error);

#endif
