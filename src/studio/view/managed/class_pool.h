/* The constant pool of a Java class (JVMS 4.4). Failures are left in the file's image. */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_CLASS_POOL_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_CLASS_POOL_H

#include "studio/view/managed/members.h"

typedef enum {
    POOL_TEXT = 1,
    POOL_INTEGER = 3,
    POOL_FLOAT = 4,
    POOL_LONG = 5,
    POOL_DOUBLE = 6,
    POOL_CLASS = 7,
    POOL_STRING = 8,
    POOL_HANDLE = 15,
    POOL_DYNAMIC = 17,
    POOL_CALL_SITE = 18
} PoolTag;

typedef struct {
    uint8_t tag; /* a PoolTag, or another; 0 where there is no constant */
    bool is_known;
    Fingerprint fingerprint;
    Span content;
} PoolItem;

/* Starts zeroed. */
typedef struct {
    Span file;
    ARRAY(PoolItem) items;
    ARRAY(Span) bootstraps; /* each begins with a method, a count and that many arguments */
    unsigned depth;
} ClassPool;

/* These take a number, or bytes, off the front of `rest`. */
uint32_t class_take(Span *rest, size_t width);
Span class_take_bytes(Span *rest, uint64_t size);

void class_pool_read(ClassPool *pool, Span *rest);
/* Takes the content of the attribute BootstrapMethods, before any fingerprint is asked for. */
void class_pool_read_bootstraps(ClassPool *pool, Span rest);
void class_pool_free(ClassPool *pool);

/* Of what the constant means, wherever it and those that it names lie. Index 0 is none. */
Fingerprint class_pool_fingerprint(ClassPool *pool, uint32_t index);
/* Appends a text, a class's name, a number or a quoted string; for others, a fingerprint. */
void class_pool_describe(ClassPool *pool, uint32_t index, Buffer *out);
/* Appends a descriptor as "(int, String) void". */
void class_pool_describe_type(ClassPool *pool, uint32_t index, Buffer *out);

#endif
