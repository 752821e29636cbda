#include "studio/tree/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/path.h"

#define UNPROVED "unknown"

static const char *root_name(LedgerKind kind)
{
    return kind == LEDGER_MD5 ? LEDGER_MD5_ROOT_ELEMENT : "VersionNum";
}

static LedgerElement keep_element(Ledger *ledger, const XmlElement *element)
{
    const LedgerElement kept = {.name = arena_copy(&ledger->strings, element->name),
                                .first_attribute = (uint32_t)ledger->attributes.count,
                                .attribute_count = (uint32_t)element->attribute_count};
    for (size_t i = 0; i < element->attribute_count; i++)
        array_push(&ledger->attributes,
                   (XmlAttribute){arena_copy(&ledger->strings, element->attributes[i].name),
                                  arena_copy(&ledger->strings, element->attributes[i].value)});
    return kept;
}

static const char *name_as_path(Arena *strings, const char *typed)
{
    typed += strspn(typed, " ");
    size_t size = strlen(typed);
    while (size > 0 && typed[size - 1] == ' ')
        size--;
    char *name = arena_copy_bytes(strings, typed, size);
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    return strncmp(name, "./", 2) == 0 ? name + 2 : name;
}

static bool parse_md5(const char *text, Digest *md5)
{
    char digits[2 * DIGEST_MD5_BYTES + 2] = "";
    for (size_t size = 0; *text && size + 1 < sizeof digits; text++)
        if (*text != '-' && *text != ' ')
            digits[size++] = *text;
    return digest_parse(DIGEST_MD5, digits, md5);
}

static bool read_md5(LedgerKind kind, const XmlElement *element, LedgerRow *row, Error *error)
{
    const char *md5 = xml_attribute(element, "MD5");
    if (!md5)
        return kind == LEDGER_NUMBERS || error_format(error, "%s has no MD5", row->name);
    row->unproved = kind == LEDGER_NUMBERS && strcasecmp(md5, UNPROVED) == 0;
    return row->unproved || parse_md5(md5, &row->md5) ||
           error_format(error, "the MD5 of %s is not 16 pairs of hex digits", row->name);
}

static bool read_number(const XmlElement *element, LedgerRow *row, Error *error)
{
    uint64_t number = UINT64_MAX;
    if (!xml_number(element, "Num", &number, error))
        return false;
    row->number = (uint32_t)number;
    return number <= INT32_MAX ||
           error_format(error, "%s has no Num, or one too large for a client", row->name);
}

static bool read_row(Ledger *ledger, const XmlElement *element, Error *error)
{
    const char *typed = xml_attribute(element, "FileName");
    if (!typed)
        typed = xml_attribute(element, "FilePath");
    if (element->depth > 1 || !xml_is(element, "File"))
        return error_format(error, "unknown element <%s>", element->name);
    if (!typed)
        return error_format(error, "<%s> lacks FileName", element->name);
    if (ledger->rows.count == LIMIT_SCRIPT_ACTIONS)
        return error_format(error, "more than the limit of %d bundles", LIMIT_SCRIPT_ACTIONS);
    LedgerRow row = {.name = name_as_path(&ledger->strings, typed),
                     .element = keep_element(ledger, element)};
    if (!path_check(row.name, strlen(row.name), error))
        return false;
    if (path_is_within(row.name, PATH_STATE_FOLDER))
        return error_format(error, "the path \"%.200s\" is shipdiff's own folder", row.name);
    if (!read_md5(ledger->kind, element, &row, error) ||
        (ledger->kind == LEDGER_NUMBERS && !read_number(element, &row, error)))
        return false;
    array_push(&ledger->rows, row);
    return true;
}

static bool read_element(void *context, const XmlElement *element, Error *error)
{
    Ledger *ledger = context;
    unsigned format = 0;
    if (element->depth > 0)
        return read_row(ledger, element, error);
    if (!xml_is(element, root_name(ledger->kind)))
        return error_format(error, "its root is <%s>, not <%s>", element->name,
                            root_name(ledger->kind));
    ledger->root = keep_element(ledger, element);
    return xml_format(element, LEDGER_FORMAT, &format, error);
}

static const char *name_at(const Ledger *ledger, size_t place)
{
    return ledger->rows.items[ledger->by_name.items[place]].name;
}

bool ledger_read(Source *source, Ledger *ledger, Error *error)
{
    if (!xml_read(source, read_element, ledger, error))
        return false;
    ledger_index(ledger);
    for (size_t i = 1; i < ledger->by_name.count; i++)
        if (strcmp(name_at(ledger, i - 1), name_at(ledger, i)) == 0)
            return error_format(error, "%s: %s is listed twice", source->name, name_at(ledger, i));
    return true;
}

static int order_rows(const void *left, const void *right, void *rows)
{
    const LedgerRow *all = rows;
    return strcmp(all[*(const uint32_t *)left].name, all[*(const uint32_t *)right].name);
}

void ledger_index(Ledger *ledger)
{
    ledger->by_name.count = 0;
    for (uint32_t row = 0; row < ledger->rows.count; row++)
        array_push(&ledger->by_name, row);
    if (ledger->rows.count > 1)
        qsort_r(ledger->by_name.items, ledger->by_name.count, sizeof(uint32_t), order_rows,
                ledger->rows.items);
}

LedgerRow *ledger_find(const Ledger *ledger, const char *name)
{
    for (size_t low = 0, high = ledger->by_name.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = strcmp(name_at(ledger, middle), name);
        if (order == 0)
            return &ledger->rows.items[ledger->by_name.items[middle]];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* The attribute of this name in any letter case, or NULL. */
static const XmlAttribute *kept_attribute(const Ledger *ledger, LedgerElement element,
                                          const char *name)
{
    for (uint32_t i = 0; i < element.attribute_count; i++)
        if (strcasecmp(ledger->attributes.items[element.first_attribute + i].name, name) == 0)
            return &ledger->attributes.items[element.first_attribute + i];
    return NULL;
}

/* Writes `ours` as `model` spells them, skipping NULL values, then the others that `own` has. */
static void open_element(XmlWriter *xml, const Ledger *ledger, LedgerElement model,
                         LedgerElement own, const XmlAttribute *ours, size_t count)
{
    xml_open(xml, model.name);
    for (size_t i = 0; i < count; i++) {
        const XmlAttribute *spelled = kept_attribute(ledger, model, ours[i].name);
        if (ours[i].value)
            xml_put(xml, spelled ? spelled->name : ours[i].name, ours[i].value);
    }
    for (uint32_t at = 0; at < own.attribute_count; at++) {
        const XmlAttribute *attribute = &ledger->attributes.items[own.first_attribute + at];
        bool is_ours = false;
        for (size_t i = 0; i < count; i++)
            is_ours |= strcasecmp(attribute->name, ours[i].name) == 0;
        if (!is_ours)
            xml_put(xml, attribute->name, attribute->value);
    }
}

static void write_row(XmlWriter *xml, const Ledger *ledger, const LedgerRow *row,
                      LedgerElement model, Arena *scratch)
{
    char md5[3 * DIGEST_MD5_BYTES + 1] = UNPROVED, number[12];
    for (size_t i = 0; row->md5.kind != DIGEST_NONE && i < DIGEST_MD5_BYTES; i++)
        snprintf(md5 + 3 * i, 4, i + 1 < DIGEST_MD5_BYTES ? "%02X-" : "%02X", row->md5.bytes[i]);
    snprintf(number, sizeof number, "%" PRIu32, row->number);
    /* Clients look a name up as it stands, backslashes and all. */
    const bool is_path =
        !kept_attribute(ledger, model, "FileName") && kept_attribute(ledger, model, "FilePath");
    const char *key = is_path ? "FilePath" : "FileName";
    const XmlAttribute *typed = kept_attribute(ledger, row->element, key);
    const bool as_typed = typed && strcmp(name_as_path(scratch, typed->value), row->name) == 0;
    const XmlAttribute name = {key, as_typed ? typed->value : row->name};
    const XmlAttribute hash = {"MD5", row->md5.kind != DIGEST_NONE || row->unproved ? md5 : NULL};
    if (ledger->kind == LEDGER_MD5)
        open_element(xml, ledger, model, row->element, (XmlAttribute[]){name, hash}, 2);
    else
        open_element(xml, ledger, model, row->element,
                     (XmlAttribute[]){name, {"Num", number}, hash}, 3);
    xml_close(xml);
}

LedgerElement ledger_usual_row(const Ledger *ledger)
{
    for (size_t i = 0; i < ledger->rows.count; i++)
        if (ledger->rows.items[i].element.name)
            return ledger->rows.items[i].element;
    return (LedgerElement){.name = "File"};
}

bool ledger_write(const Ledger *ledger, Sink sink, Error *error)
{
    const LedgerElement usual_root = {.name = root_name(ledger->kind)};
    const LedgerElement usual = ledger_usual_row(ledger);
    Arena scratch = {0};
    XmlWriter *xml = xml_start(sink);
    open_element(xml, ledger, ledger->root.name ? ledger->root : usual_root, ledger->root,
                 &(XmlAttribute){"Format", NULL}, 1);
    xml_put_number(xml, "Format", LEDGER_FORMAT);
    for (size_t i = 0; i < ledger->rows.count; i++) {
        const LedgerRow *row = &ledger->rows.items[i];
        write_row(xml, ledger, row, row->element.name ? row->element : usual, &scratch);
    }
    arena_free(&scratch);
    return xml_finish(xml, error);
}

void ledger_free(Ledger *ledger)
{
    array_free(&ledger->rows);
    array_free(&ledger->by_name);
    array_free(&ledger->attributes);
    arena_free(&ledger->strings);
}

bool ledger_covers(const char *path)
{
    return !text_starts_with(path, LEDGER_FOLDER "/") && !text_ends_with(path, ".meta") &&
           !text_ends_with(path, ".xml");
}
