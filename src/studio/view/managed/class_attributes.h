/* The attributes of a Java class, field or method (JVMS 4.7). */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_CLASS_ATTRIBUTES_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_CLASS_ATTRIBUTES_H

#include "studio/view/managed/class_pool.h"

/* Takes one off `rest`, and yields its content. `name` is emptied first. */
Span class_attribute_take(ClassPool *pool, Span *rest, Buffer *name);
/* Appends its content with constants resolved, or only its size if its layout is not known. */
void class_attribute_describe(ClassPool *pool, const char *name, Span content, Buffer *out);

#endif
