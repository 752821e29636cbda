/* The table of package formats that the studio opens. */
#ifndef SHIPDIFF_STUDIO_FORMATS_FORMATS_H
#define SHIPDIFF_STUDIO_FORMATS_FORMATS_H

#include "core/package/format.h"

extern const PackageFormat asar_format;
extern const PackageFormat godot_executable_format;
extern const PackageFormat tar_format;
extern const PackageFormat unity_file_format;
extern const PackageFormat unity_prefixed_format;
extern const PackageFormat unreal_format;

/* Opens the Unity bundle in the seekable `file`: all of it, if there is no prefix. */
MUST_CHECK bool unity_skip_prefix(Source *file, Source **bundle, Error *error);

/* All that this release understands. No patch may depend on it. */
extern const PackageReading current_reading;

/*
 * As package_open, for a file in a tree. A zip whose names clash or are unsafe only once they are
 * unzipped opens under its stored names, as patches of format 1 go on changing it by members.
 */
MUST_CHECK bool formats_open_in_tree(Source *source, const PackageReading *reading,
                                     PackageBudget *budget, Package **package, Work *work,
                                     Error *error);

#endif
