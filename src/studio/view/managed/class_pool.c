#include "studio/view/managed/class_pool.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEEPEST_CONSTANT = 64
};

uint32_t class_take(Span *rest, size_t width)
{
    return (uint32_t)span_number(class_take_bytes(rest, width), 0, width);
}

Span class_take_bytes(Span *rest, uint64_t size)
{
    const Span taken = span_part(*rest, 0, size);
    *rest = span_from(*rest, taken.size);
    return taken;
}

void class_pool_read(ClassPool *pool, Span *rest)
{
    static const uint8_t sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    const uint32_t count = class_take(rest, 2);
    const PoolItem none = {.content = span_part(*rest, 0, 0)};
    pool->file = *rest;
    array_push(&pool->items, none);
    while (pool->items.count < count && span_ok(*rest)) {
        const uint8_t tag = (uint8_t)class_take(rest, 1);
        uint32_t size = tag < COUNT_OF(sizes) ? sizes[tag] : 0;
        if (tag == POOL_TEXT)
            size = class_take(rest, 2);
        else if (size == 0)
            span_refuse(*rest, "it has a constant of an unknown kind");
        array_push(&pool->items, (PoolItem){.tag = tag, .content = class_take_bytes(rest, size)});
        if (tag == POOL_LONG || tag == POOL_DOUBLE)
            array_push(&pool->items, none);
    }
}

void class_pool_read_bootstraps(ClassPool *pool, Span rest)
{
    for (uint32_t left = class_take(&rest, 2); left > 0 && span_ok(rest); left--)
        array_push(&pool->bootstraps, class_take_bytes(&rest, 4 + 2 * span_number(rest, 2, 2)));
}

void class_pool_free(ClassPool *pool)
{
    array_free(&pool->items);
    array_free(&pool->bootstraps);
}

static PoolItem *find(ClassPool *pool, uint32_t index)
{
    if (index >= pool->items.count)
        span_refuse(pool->file, "it refers to a constant that it lacks");
    return &pool->items.items[span_ok(pool->file) ? index : 0];
}

static Fingerprint mix_indices(ClassPool *pool, Fingerprint mixed, Span rest)
{
    while (rest.size > 0 && span_ok(rest))
        mixed = fingerprint_number(mixed, class_pool_fingerprint(pool, class_take(&rest, 2)));
    return mixed;
}

static Fingerprint mix_bootstrap(ClassPool *pool, Fingerprint mixed, uint32_t index)
{
    if (index >= pool->bootstraps.count) {
        span_refuse(pool->file, "it refers to a bootstrap method that it lacks");
        return 0;
    }
    Span rest = pool->bootstraps.items[index];
    mixed = mix_indices(pool, mixed, class_take_bytes(&rest, 2));
    return mix_indices(pool, mixed, span_from(rest, 2));
}

static Fingerprint fingerprint_item(ClassPool *pool, const PoolItem *item)
{
    Span rest = item->content;
    Fingerprint mixed = item->tag;
    if (item->tag <= POOL_DOUBLE)
        return fingerprint_bytes(mixed, rest.bytes, rest.size);
    if (item->tag == POOL_HANDLE)
        mixed = fingerprint_number(mixed, class_take(&rest, 1));
    if (item->tag == POOL_DYNAMIC || item->tag == POOL_CALL_SITE)
        mixed = mix_bootstrap(pool, mixed, class_take(&rest, 2));
    return mix_indices(pool, mixed, rest);
}

Fingerprint class_pool_fingerprint(ClassPool *pool, uint32_t index)
{
    if (++pool->depth > DEEPEST_CONSTANT)
        span_refuse(pool->file, "its constants refer to each other without end");
    PoolItem *item = find(pool, index);
    if (!item->is_known)
        item->fingerprint = fingerprint_item(pool, item);
    item->is_known = true;
    pool->depth--;
    return item->fingerprint;
}

static void append_text(ClassPool *pool, uint32_t index, Buffer *out)
{
    const PoolItem *item = find(pool, index);
    const Span text = item->content;
    if (item->tag != POOL_TEXT || memchr(text.bytes, '\0', text.size))
        span_refuse(text, "a name or string in it is damaged");
    if (span_spend(text, text.size))
        buffer_append(out, text.bytes, text.size);
}

static void append_class(ClassPool *pool, uint32_t index, Buffer *out)
{
    const size_t start = out->size;
    append_text(pool, index, out);
    for (size_t i = start; i < out->size; i++)
        if (out->bytes[i] == '/')
            out->bytes[i] = '.';
}

void class_pool_describe(ClassPool *pool, uint32_t index, Buffer *out)
{
    const PoolItem *item = find(pool, index);
    Span content = item->content;
    switch (item->tag) {
    case POOL_TEXT:
        append_text(pool, index, out);
        break;
    case POOL_CLASS:
        append_class(pool, class_take(&content, 2), out);
        break;
    case POOL_STRING:
        buffer_append_byte(out, '"');
        append_text(pool, class_take(&content, 2), out);
        buffer_append_byte(out, '"');
        break;
    case POOL_INTEGER:
        buffer_printf(out, "%" PRId32, (int32_t)class_take(&content, 4));
        break;
    case POOL_LONG:
        buffer_printf(out, "%" PRId64, (int64_t)span_number(content, 0, 8));
        break;
    case POOL_FLOAT:
    case POOL_DOUBLE:
        member_real_describe(span_number(content, 0, content.size), content.size, out);
        break;
    default:
        fingerprint_describe(class_pool_fingerprint(pool, index), out);
    }
    member_text_shorten(out);
}

/* Yields what follows the one type. */
static const char *describe_one_type(const char *at, Buffer *out)
{
    static const char *const plain['Z' + 1] = {
        ['B'] = "byte", ['C'] = "char",  ['D'] = "double", ['F'] = "float",   ['I'] = "int",
        ['J'] = "long", ['S'] = "short", ['V'] = "void",   ['Z'] = "boolean",
    };
    const size_t dimensions = strspn(at, "[");
    at += dimensions;
    const size_t size = *at == 'L' ? strcspn(at, ";") : 0;
    if (*at == 'L')
        buffer_append(out, at + 1, size - 1);
    else if ((uint8_t)*at <= 'Z' && plain[(uint8_t)*at])
        buffer_append_text(out, plain[(uint8_t)*at]);
    else
        buffer_append(out, at, *at != '\0');
    for (size_t i = 0; i < dimensions; i++)
        buffer_append_text(out, "[]");
    return at + size + (at[size] != '\0');
}

void class_pool_describe_type(ClassPool *pool, uint32_t index, Buffer *out)
{
    Buffer descriptor = {0};
    append_class(pool, index, &descriptor);
    for (const char *at = buffer_text(&descriptor); *at;) {
        if (*at == '(' || *at == ')') {
            buffer_append_text(out, *at++ == '(' ? "(" : ") ");
            continue;
        }
        at = describe_one_type(at, out);
        buffer_append_text(out, *at && *at != ')' ? ", " : "");
    }
    member_text_shorten(out);
    buffer_free(&descriptor);
}
