/* Java classes (JVMS 4.1). */
#include <inttypes.h>
#include <string.h>

#include "core/base/binary.h"
#include "studio/view/managed/bytecode.h"
#include "studio/view/managed/class_attributes.h"

enum {
    MAGIC_BYTES = 4,
    MAJOR_VERSION_AT = 6,
    /* A universal Mach-O file begins alike, and has its small count of programs there. */
    FIRST_MAJOR_VERSION = 45,
    MEMBER_HEADER_BYTES = 6
};

typedef struct {
    ClassPool pool;
    Members *members;
    Buffer place;
    Fingerprint line_numbers;
} Class;

static const FlagWord type_words[] = {{0x01, 0x01, "public"},
                                      {0x10, 0x10, "final"},
                                      {0x20, 0x20, ""},
                                      {0x200, 0x200, "interface"},
                                      {0x400, 0x400, "abstract"},
                                      {0x4000, 0x4000, "enum"},
                                      {0}};
static const FlagWord member_words[] = {{0x01, 0x01, "public"},        {0x02, 0x02, "private"},
                                        {0x04, 0x04, "protected"},     {0x08, 0x08, "static"},
                                        {0x10, 0x10, "final"},         {0x20, 0x20, "synchronized"},
                                        {0x100, 0x100, "native"},      {0x400, 0x400, "abstract"},
                                        {0x1000, 0x1000, "synthetic"}, {0}};

static bool recognise(const Subject *subject)
{
    return memcmp(subject->head, "\xca\xfe\xba\xbe", MAGIC_BYTES) == 0 &&
           binary_load_be(subject->head + MAJOR_VERSION_AT, 2) >= FIRST_MAJOR_VERSION;
}

static void add(Class *class, MemberKind kind, const char *name, const char *signature,
                const Buffer *value)
{
    members_add(class->members, (Member){kind, buffer_text(&class->place), name, signature,
                                         value ? buffer_text(value) : NULL});
}

/* Leaves out the offsets, which a renumbered pool may move. */
static void read_line_numbers(Class *class, Span rest)
{
    Buffer name = {0};
    for (uint32_t left = class_take(&rest, 2); left > 0 && span_ok(rest); left--) {
        const Span table = class_attribute_take(&class->pool, &rest, &name);
        if (strcmp(buffer_text(&name), "LineNumberTable") != 0)
            continue;
        for (uint64_t at = 4; at + 2 <= table.size && span_ok(table); at += 4)
            class->line_numbers =
                fingerprint_number(class->line_numbers, span_number(table, at, 2));
    }
    buffer_free(&name);
}

/* A method's code is appended to `value`; the other attributes become members. */
static void list_attributes(Class *class, Span *rest, const char *owner, const char *signature,
                            Buffer *value)
{
    Buffer name = {0};
    for (uint32_t left = class_take(rest, 2); left > 0 && span_ok(*rest); left--) {
        Span content = class_attribute_take(&class->pool, rest, &name);
        const char *word = buffer_text(&name);
        Buffer label = {0}, described = {0};
        if (strcmp(word, "Code") == 0) {
            bytecode_describe(&class->pool, &content, value);
            read_line_numbers(class, content);
        } else if (strcmp(word, "BootstrapMethods") != 0) {
            const bool is_constant = strcmp(word, "ConstantValue") == 0;
            class_attribute_describe(&class->pool, word, content, &described);
            if (!is_constant)
                buffer_printf(&label, "%s [%s]", signature, word);
            add(class, is_constant ? MEMBER_CONSTANT : MEMBER_ATTRIBUTE, owner, buffer_text(&label),
                &described);
        }
        buffer_free(&label);
        buffer_free(&described);
    }
    buffer_free(&name);
}

static void list_members(Class *class, Span *rest, MemberKind kind)
{
    for (uint32_t left = class_take(rest, 2); left > 0 && span_ok(*rest); left--) {
        Buffer name = {0}, signature = {0}, value = {0};
        member_flags_describe(class_take(rest, 2), member_words, &value);
        class_pool_describe(&class->pool, class_take(rest, 2), &name);
        class_pool_describe_type(&class->pool, class_take(rest, 2),
                                 kind == MEMBER_METHOD ? &signature : &value);
        list_attributes(class, rest, buffer_text(&name), buffer_text(&signature), &value);
        add(class, kind, buffer_text(&name), buffer_text(&signature), &value);
        buffer_free(&name);
        buffer_free(&signature);
        buffer_free(&value);
    }
}

/* The methods need them, but they lie after the fields and methods, which `rest` begins with. */
static void find_bootstraps(ClassPool *pool, Span rest)
{
    Buffer name = {0};
    for (int list = 0; list < 2; list++)
        for (uint32_t members = class_take(&rest, 2); members > 0 && span_ok(rest); members--) {
            class_take_bytes(&rest, MEMBER_HEADER_BYTES);
            for (uint32_t left = class_take(&rest, 2); left > 0 && span_ok(rest); left--)
                class_attribute_take(pool, &rest, &name);
        }
    for (uint32_t left = class_take(&rest, 2); left > 0 && span_ok(rest); left--) {
        const Span content = class_attribute_take(pool, &rest, &name);
        if (strcmp(buffer_text(&name), "BootstrapMethods") == 0)
            class_pool_read_bootstraps(pool, content);
    }
    buffer_free(&name);
}

static void list_type(Class *class, Span *rest)
{
    Buffer value = {0};
    member_flags_describe(class_take(rest, 2), type_words, &value);
    class_pool_describe(&class->pool, class_take(rest, 2), &class->place);
    const uint32_t parent = class_take(rest, 2), interfaces = class_take(rest, 2);
    if (parent > 0) {
        buffer_append_text(&value, "extends ");
        class_pool_describe(&class->pool, parent, &value);
    }
    for (uint32_t i = 0; i < interfaces && span_ok(*rest); i++) {
        buffer_append_text(&value, i == 0 ? " implements " : ", ");
        class_pool_describe(&class->pool, class_take(rest, 2), &value);
    }
    const char *name = buffer_text(&class->place), *dot = strrchr(name, '.');
    find_bootstraps(&class->pool, *rest);
    list_members(class, rest, MEMBER_FIELD);
    list_members(class, rest, MEMBER_METHOD);
    list_attributes(class, rest, dot ? dot + 1 : name, "", &value);
    add(class, MEMBER_TYPE, name, NULL, &value);
    buffer_free(&value);
}

static void list_strings_and_references(Class *class)
{
    for (uint32_t i = 0; i < class->pool.items.count; i++) {
        const uint8_t tag = class->pool.items.items[i].tag;
        if (tag != POOL_STRING && tag != POOL_CLASS)
            continue;
        Buffer text = {0};
        class_pool_describe(&class->pool, i, &text);
        if (strcmp(buffer_text(&text), buffer_text(&class->place)) != 0)
            add(class, tag == POOL_STRING ? MEMBER_STRING : MEMBER_REFERENCE, buffer_text(&text),
                NULL, NULL);
        buffer_free(&text);
    }
}

static void list(Span file, Members *members)
{
    Class class = {.members = members};
    Buffer version = {0}, lines = {0};
    file.big_endian = true;
    Span rest = span_from(file, MAGIC_BYTES);
    const uint32_t minor = class_take(&rest, 2), major = class_take(&rest, 2);
    class_pool_read(&class.pool, &rest);
    list_type(&class, &rest);
    list_strings_and_references(&class);
    if (rest.size > 0)
        span_refuse(rest, "other bytes follow its end");
    buffer_printf(&version, "%" PRIu32 ".%" PRIu32, major, minor);
    add(&class, MEMBER_VERSION, "class version", NULL, &version);
    fingerprint_describe(class.line_numbers, &lines);
    add(&class, MEMBER_NOTE, "line numbers", NULL, &lines);
    buffer_free(&version);
    buffer_free(&lines);
    buffer_free(&class.place);
    class_pool_free(&class.pool);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    return members_render(subject, list, rendering, work, error);
}

const Viewer class_viewer = {.name = "Java class",
                             .style = LINES_LISTING,
                             .recognise = recognise,
                             .render = render,
                             .summarise = members_summarise};
