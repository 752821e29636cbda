#include "studio/bundles/fetch_seal.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/package/unity_objects.h"
#include "studio/formats/formats.h"

#define OPENING "<VersionNum"
#define CLOSING "</VersionNum>"

/* A bundle's decoded stream, or the bytes of what is no bundle that can be opened. */
static bool read_contents(Source *seal, Buffer *contents)
{
    Error unread;
    UnityArchive archive;
    Source *stream = NULL;
    const PackageBudget budget = package_budget(&current_reading, seal->size);
    Source *source =
        unity_archive_open(seal, &current_reading, &budget, &archive, &stream, NULL, &unread)
            ? stream
            : seal;
    const bool ok = source->size <= MIB(LIMIT_FETCHED_LIST_MIB) &&
                    source_append(source, 0, (size_t)source->size, contents, &unread);
    unity_archive_free(&archive);
    source_release(stream);
    return ok;
}

/* A text asset holds its bytes as they are, whichever editor wrote the objects around it. */
static bool read_sealed(const Buffer *contents, Ledger *sealed)
{
    const char *text = buffer_text(contents);
    const char *start = memmem(text, contents->size, OPENING, strlen(OPENING));
    const char *end =
        start ? memmem(start, contents->size - (size_t)(start - text), CLOSING, strlen(CLOSING))
              : NULL;
    if (!end)
        return false;
    Error unread;
    Source *list = source_from_copy(start, (size_t)(end - start) + strlen(CLOSING), "the seal");
    const bool ok = ledger_read(list, sealed, &unread);
    source_release(list);
    return ok;
}

static bool same_numbers(const Ledger *left, const Ledger *right)
{
    for (size_t i = 0; i < left->rows.count; i++) {
        const LedgerRow *row = &left->rows.items[i], *other = ledger_find(right, row->name);
        if (!other || other->number != row->number)
            return false;
    }
    return left->rows.count == right->rows.count;
}

bool seal_contradicts(Source *seal, const Ledger *numbers)
{
    Buffer contents = {0};
    Ledger sealed = {.kind = LEDGER_NUMBERS};
    const bool contradicts = read_contents(seal, &contents) && read_sealed(&contents, &sealed) &&
                             !same_numbers(&sealed, numbers);
    ledger_free(&sealed);
    buffer_free(&contents);
    return contradicts;
}
