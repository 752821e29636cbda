/* Unity's common classes, which are known even in a bundle that has no type trees. */
#ifndef SHIPDIFF_CORE_PACKAGE_UNITY_CLASSES_H
#define SHIPDIFF_CORE_PACKAGE_UNITY_CLASSES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t id;
    bool name_first;  /* its first field is m_Name */
    const char *name; /* NULL if it is not known */
} UnityClass;

UnityClass unity_class(int32_t id);

#endif
