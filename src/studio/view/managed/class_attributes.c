#include "studio/view/managed/class_attributes.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEEPEST_ANNOTATION = 32
};

/*
 * A letter for each field: c is an index into the pool, n a number of two bytes, and a an
 * annotation. All after * or + is repeated, as often as a count of two bytes or of one says.
 */
static const struct {
    const char *name, *layout;
} layouts[] = {
    {"ConstantValue", "c"},
    {"EnclosingMethod", "cc"},
    {"Exceptions", "*c"},
    {"InnerClasses", "*cccn"},
    {"MethodParameters", "+cn"},
    {"NestHost", "c"},
    {"NestMembers", "*c"},
    {"PermittedSubclasses", "*c"},
    {"Signature", "c"},
    {"SourceFile", "c"},
    {"AnnotationDefault", "v"},
    {"RuntimeVisibleAnnotations", "*a"},
    {"RuntimeInvisibleAnnotations", "*a"},
    {"RuntimeVisibleParameterAnnotations", "+*a"},
    {"RuntimeInvisibleParameterAnnotations", "+*a"},
};

typedef struct {
    ClassPool *pool;
    Span rest;
    Buffer *out;
    unsigned depth;
} Reader;

/* Of an annotation's value, which the letter v stands for. */
static const char *value_layout(uint32_t tag)
{
    switch (tag) {
    case 'e':
        return "cc";
    case '@':
        return "a";
    case '[':
        return "*v";
    default:
        return "c";
    }
}

static void describe_constant(Reader *reader, uint32_t index)
{
    Buffer constant = {0};
    if (index > 0)
        class_pool_describe(reader->pool, index, &constant);
    buffer_printf(reader->out, "%s ", index > 0 ? buffer_text(&constant) : "-");
    buffer_free(&constant);
}

static void describe_fields(Reader *reader, const char *layout)
{
    Span *rest = &reader->rest;
    if (++reader->depth > DEEPEST_ANNOTATION)
        span_refuse(*rest, "its annotations are nested too deeply");
    for (; *layout && *layout != '*' && *layout != '+' && span_ok(*rest); layout++) {
        if (*layout == 'c')
            describe_constant(reader, class_take(rest, 2));
        else if (*layout == 'n')
            buffer_printf(reader->out, "0x%" PRIx32 " ", class_take(rest, 2));
        else
            describe_fields(reader, *layout == 'a' ? "c*cv" : value_layout(class_take(rest, 1)));
    }
    uint32_t count = *layout ? class_take(rest, *layout == '*' ? 2 : 1) : 0;
    if (*layout && count == 0)
        buffer_append_text(reader->out, "() ");
    for (; count > 0 && span_ok(*rest); count--)
        describe_fields(reader, layout + 1);
    reader->depth--;
}

Span class_attribute_take(ClassPool *pool, Span *rest, Buffer *name)
{
    buffer_truncate(name, 0);
    class_pool_describe(pool, class_take(rest, 2), name);
    return class_take_bytes(rest, class_take(rest, 4));
}

void class_attribute_describe(ClassPool *pool, const char *name, Span content, Buffer *out)
{
    Reader reader = {.pool = pool, .rest = content, .out = out};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (strcmp(name, layouts[i].name) == 0) {
            describe_fields(&reader, layouts[i].layout);
            member_text_shorten(out);
            return;
        }
    buffer_printf(out, "%" PRIu64 " B", content.size);
}
