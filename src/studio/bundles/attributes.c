#include "studio/bundles/attributes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "studio/bundles/numbers.h"

/* Given this CRC, Unity loads a bundle without checking it. */
#define UNCHECKED_CRC "0"

typedef enum {
    MEANS_OTHER,
    MEANS_OURS, /* the ledger writes its value */
    MEANS_SIZE,
    MEANS_CRC,
    MEANS_HASH
} Meaning;

static Meaning meaning_of(const char *name)
{
    static const struct {
        const char *name;
        Meaning meaning;
    } known[] = {
        {"FileName", MEANS_OURS}, {"MD5", MEANS_OURS},        {"Num", MEANS_OURS},
        {"Size", MEANS_SIZE},     {"FileSize", MEANS_SIZE},   {"BundleSize", MEANS_SIZE},
        {"Length", MEANS_SIZE},   {"FileLength", MEANS_SIZE}, {"Len", MEANS_SIZE},
        {"Bytes", MEANS_SIZE},    {"CRC", MEANS_CRC},         {"CRC32", MEANS_HASH},
        {"Hash", MEANS_HASH},     {"FileHash", MEANS_HASH},   {"Hash128", MEANS_HASH},
        {"Checksum", MEANS_HASH}, {"SHA1", MEANS_HASH},       {"SHA256", MEANS_HASH},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcasecmp(name, known[i].name) == 0)
            return known[i].meaning;
    return MEANS_OTHER;
}

static const char *size_text(Ledger *ledger, uint64_t size)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, size);
    return arena_copy(&ledger->strings, digits);
}

/* NULL for a value that is outdated and cannot be worked out. */
static const char *fresh_value(Ledger *ledger, XmlAttribute attribute, uint64_t size, bool is_same)
{
    const Meaning meaning = meaning_of(attribute.name);
    if (meaning == MEANS_SIZE)
        return size_text(ledger, size);
    if (is_same || meaning == MEANS_OTHER || meaning == MEANS_OURS)
        return attribute.value;
    return meaning == MEANS_CRC ? UNCHECKED_CRC : NULL;
}

typedef struct {
    Ledger *ledger;
    const char *step;
    Notes *report;
    bool changed;
} Refresh;

static void refresh_row(Refresh *refresh, LedgerRow *row, const Digest *md5, uint64_t size)
{
    const bool is_same = digest_equal(&row->md5, md5);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < row->element.attribute_count; i++) {
        XmlAttribute *all = &refresh->ledger->attributes.items[row->element.first_attribute];
        const XmlAttribute old = all[i];
        const char *value = fresh_value(refresh->ledger, old, size, is_same);
        const bool differs = !value || strcmp(value, old.value) != 0;
        if (differs && refresh->report && meaning_of(old.name) != MEANS_SIZE)
            notes_add(refresh->report, "%s: %s the outdated %s of %s", refresh->step,
                      value ? "zeroed" : "dropped", old.name, row->name);
        refresh->changed |= differs;
        if (value)
            all[kept++] = (XmlAttribute){old.name, value};
    }
    row->element.attribute_count = kept;
}

bool attributes_refresh(Ledger *ledger, const BundleFolder *folder, const char *step, Notes *report)
{
    Refresh refresh = {.ledger = ledger, .step = step, .report = report};
    Finder finder = finder_new(ledger, &folder->present);
    for (size_t i = 0; i < folder->present.rows.count; i++) {
        const LedgerRow *bundle = &folder->present.rows.items[i];
        LedgerRow *row = finder_find(&finder, bundle->name);
        if (row)
            refresh_row(&refresh, row, &bundle->md5, folder->sizes[i]);
    }
    ledger_free(&finder.folded);
    return refresh.changed;
}

LedgerElement attributes_for_new_row(Ledger *ledger, LedgerElement model, uint64_t size)
{
    LedgerElement element = {.name = model.name,
                             .first_attribute = (uint32_t)ledger->attributes.count};
    bool has_name = false;
    for (uint32_t i = 0; i < model.attribute_count; i++)
        has_name |=
            strcasecmp(ledger->attributes.items[model.first_attribute + i].name, "FileName") == 0;
    for (uint32_t i = 0; i < model.attribute_count; i++) {
        XmlAttribute attribute = ledger->attributes.items[model.first_attribute + i];
        const bool is_name = !has_name && strcasecmp(attribute.name, "FilePath") == 0;
        const bool is_foreign_number =
            ledger->kind == LEDGER_MD5 && strcasecmp(attribute.name, "Num") == 0;
        attribute.value = fresh_value(ledger, attribute, size, false);
        if (attribute.value && !is_foreign_number &&
            (is_name || meaning_of(attribute.name) != MEANS_OTHER)) {
            array_push(&ledger->attributes, attribute);
            element.attribute_count++;
        }
    }
    return element;
}
