/* The code of a Java method (JVMS 4.7.3 and 6.5). */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_BYTECODE_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_BYTECODE_H

#include "studio/view/managed/class_pool.h"

/*
 * Takes a Code attribute up to its own attributes off `rest`, and appends the count and the
 * fingerprint of its instructions. Neither depends on how the pool is numbered.
 */
void bytecode_describe(ClassPool *pool, Span *rest, Buffer *out);

#endif
