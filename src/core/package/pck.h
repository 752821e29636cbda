/* Godot's PCK, for a format that finds one inside another file. */
#ifndef SHIPDIFF_CORE_PACKAGE_PCK_H
#define SHIPDIFF_CORE_PACKAGE_PCK_H

#include "core/package/raw_members.h"

#define PCK_SIGNATURE "GDPC"

/* Where a pack lies in its file. */
typedef struct {
    uint64_t start, end;
} PckPlace;

/* Writes all that precedes a composed pack, which will end at `end`. */
typedef struct {
    bool (*write)(void *context, uint64_t end, Sink sink, Error *error);
    void *context;
} PckPrelude;

/* As their namesakes in PackageFormat. */
MUST_CHECK bool pck_read_directory(Package *package, PckPlace place, PackageBudget *budget,
                                   Work *work, Error *error);
MUST_CHECK bool pck_list_names(Source *source, PckPlace place, const PackageReading *reading,
                               NameVisitor visitor, Error *error);

/* The pack starts where that of `model` does. A zeroed `prelude` writes nothing. */
MUST_CHECK bool pck_compose(const Package *model, PckPlace place, const RawPicks *picks,
                            PckPrelude prelude, Sink sink, Error *error);

#endif
