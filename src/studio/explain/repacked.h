/* The proof of COSMETIC_REPACKED. frame.h names the bytes that it ignores. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_REPACKED_H
#define SHIPDIFF_STUDIO_EXPLAIN_REPACKED_H

#include "studio/plan/plan.h"

/* Both leave `*proved` false for a format that they do not know. Damage is an ERROR_FORMAT. */
MUST_CHECK bool repacked_prove_package(Source *const sides[SIDE_COUNT],
                                       const PackageReading *reading, bool *proved, Work *work,
                                       Error *error);
/* Two gzip files of one member each, which differ only in their time and their compression. */
MUST_CHECK bool repacked_prove_gzip(Source *const sides[SIDE_COUNT], bool *proved, Work *work,
                                    Error *error);

#endif
