/* The objects of a SerializedFile as the members of a package. */
#ifndef SHIPDIFF_CORE_PACKAGE_UNITY_H
#define SHIPDIFF_CORE_PACKAGE_UNITY_H

#include "core/package/package.h"

/* Names a class that neither the file nor unity_class does, or gives NULL. */
typedef const char *UnityClassNamer(int32_t class_id);

/* Gives package_add each object of `package->source`, which is one SerializedFile. */
MUST_CHECK bool unity_add_objects(Package *package, UnityClassNamer *namer, PackageBudget *budget,
                                  Work *work, Error *error);

#endif
